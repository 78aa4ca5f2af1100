"""A sandbox isolates its entry. Each test creates the files and listeners that it probes."""

import json
import socket

import psutil

from entrants import needs_sandbox, run_game_job, write_entry
from kumite_protocol.constants import Clock

pytestmark = needs_sandbox

ISOLATION_PROBE_SOURCE = """
def game_start(self, game):
    def is_allowed(operation):
        try:
            operation()
        except OSError:
            return False
        return True

    def read_file(path):
        with contextlib.suppress(OSError):
            return Path(path).read_bytes()
        return b""

    subprocess.Popen(["setsid", "sh", "-c", "sleep 987.6 & exit"])
    own_token = os.environ["KUMITE_TOKEN"].encode()
    process_data = b"".join(map(read_file, glob.glob("/proc/[0-9]*/[ec][nm][vd]*")))
    print(json.dumps({
        "readable paths": [path for path in HIDDEN_PATHS if is_allowed(lambda: os.stat(path))],
        "writable paths": [path for path in ("/x", "/entry/x", "/dev/x", sys.prefix + "/lib/x")
                           if is_allowed(lambda: open(path, "x"))],
        "network": is_allowed(lambda: socket.create_connection(("127.0.0.1", HOST_PORT), 1)),
        "abstract socket": is_allowed(lambda: socket.socket(socket.AF_UNIX).connect(SOCKET_NAME)),
        "interfaces": [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))],
        "tokens": len(set(re.findall(b"TOKEN=([0-9a-f]+)", process_data)) - {own_token}),
        "processes": b"machete" in process_data or b"pytest" in process_data,
        "environment": "ORGANISERS_SECRET" in os.environ,
        "memfd": ctypes.CDLL(None).memfd_create(b"x", 0) >= 0,
        "shared anonymous memory": is_allowed(lambda: mmap.mmap(-1, 9)),
    }))
"""


def test_entry_cannot_access_host_files_tokens_processes_or_network(tmp_path, monkeypatch):
    monkeypatch.setenv("ORGANISERS_SECRET", "x")
    opponent = write_entry(tmp_path / "opponent", files={"saved/plan": "x"})
    (opponent / "kumite.toml").write_text('name = "opponent"\nai = "machete"')
    hidden_paths = [
        *(opponent / "saved" / "plan", "/entry/saved/plan"),
        *(tmp_path / "cache", tmp_path / "state"),
    ]
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp_listener,
        socket.socket(socket.AF_UNIX) as unix_listener,
    ):
        socket_name = f"\0{tmp_path.name}-{id(unix_listener)}"
        unix_listener.bind(socket_name)
        unix_listener.listen()
        preamble = (
            "import contextlib, ctypes, glob, json, mmap, re, socket\nfrom pathlib import Path\n"
            f"HIDDEN_PATHS = {list(map(str, hidden_paths))}\n"
            f"HOST_PORT, SOCKET_NAME = {tcp_listener.getsockname()[1]}, {socket_name!r}"
        )
        probe = write_entry(tmp_path / "probe", ISOLATION_PROBE_SOURCE, preamble)
        outcome = run_game_job(probe, opponent)

    assert outcome.result.forfeit is None, outcome.reports[0].log
    probe_results = json.loads(outcome.reports[0].log)
    assert {channel: leak for channel, leak in probe_results.items() if leak} == {}
    command_lines = (process.info["cmdline"] for process in psutil.process_iter(["cmdline"]))
    assert ["sleep", "987.6"] not in command_lines


def test_precompilation_is_sandboxed_and_memory_limited(tmp_path):
    host_path = tmp_path / "outside_sandbox"
    preamble = (
        f"import numba\nos.system('touch {host_path}')\nblock = b'x' * (600 << 20)\ntime.sleep(9)"
    )
    outcome = run_game_job(write_entry(tmp_path / "entry", "", preamble), clock=Clock.LOCKSTEP)
    assert [fault and fault.code for fault in outcome.result.faults] == ["memory_limit", None]
    assert outcome.replay is None
    assert not host_path.exists()
