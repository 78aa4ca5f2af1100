"""What an AI can do from inside a client's container."""

import json
import re

import pytest

from harness import build_ai_source

MB = 1 << 20
REPORT_HOOK_SOURCE = "def game_start(self, game): print('REPORT', json.dumps(collect_report()))"
PRIVILEGE_PROBE_SOURCE = """
    import json
    def collect_report():
        fields = dict(line.split(":", 1) for line in open("/proc/self/status"))
        return {
            "ids": [*os.getresuid(), *os.getresgid(), *os.getgroups()],
            "capabilities": [int(fields[name], 16) for name in fields if name.startswith("Cap")],
        }
"""
FILE_PROBE_SOURCE = """
    import json
    COUNTERS = ("loadavg", "stat", "uptime", "softirqs", "interrupts", "self/net/softnet_stat")
    def read_counter(name):
        try:
            return open(f"/proc/{name}").read()
        except PermissionError:
            return ""
    def collect_report():
        mounts = [line.split() for line in open("/proc/self/mounts")]
        return {
            "writable": [
                path for _, path, kind, *_ in mounts
                if kind not in ("tmpfs", "mqueue", "devtmpfs") and os.access(path, os.W_OK)
            ],
            "readable": [name for name in os.listdir("/invite") if os.access(f"/invite/{name}", 4)],
            "counters": [read_counter(name) for name in COUNTERS],
        }
"""
LISTENING_PROBE_SOURCE = """
    import json, socket
    listener = socket.create_server(("", 7415))
    def collect_report():
        address = socket.gethostbyname(socket.gethostname())
        socket.create_connection((address, 7415), 5).close()
        return address
"""
CONNECT_SCRIPT = """
import json, socket, sys
def is_reachable(host):
    try:
        socket.create_connection((host, 7415), 2).close()
    except OSError:
        return False
    return True
print("REPORT", json.dumps([host for host in sys.argv[1:] if is_reachable(host)]))
"""


def parse_report(output):
    return json.loads(re.search(r"REPORT (.*)", output)[1])


def play_ai(clone, source, uid=1000, **variables):
    clone.write_file("p1/a.py", source)
    clone.set_owner(uid)
    return clone.play_match(KUMITE_P1="a.py", **variables)


@pytest.mark.parametrize("variables", [{}, {"KUMITE_USER": "0:0"}], ids=["default", "root"])
def test_ai_is_not_root_and_has_no_capability_in_a_clone_of_root(clone, variables):
    report = parse_report(
        play_ai(
            clone, build_ai_source(REPORT_HOOK_SOURCE, PRIVILEGE_PROBE_SOURCE), uid=0, **variables
        )
    )
    assert 0 not in report["ids"] and set(report["capabilities"]) == {0}


def test_ai_can_write_only_to_memory_even_if_its_directory_is_world_writable(clone):
    clone.write_file("p1/a.py", build_ai_source(REPORT_HOOK_SOURCE, FILE_PROBE_SOURCE))
    clone.set_owner(1000)
    (clone.directory / "p1").chmod(0o777)
    report = parse_report(clone.play_match(KUMITE_P1="a.py"))
    assert (report["writable"], report["readable"]) == ([], ["invite"])


def test_ai_cannot_read_the_load_of_the_host(clone):
    assert (
        parse_report(play_ai(clone, build_ai_source(REPORT_HOOK_SOURCE, FILE_PROBE_SOURCE)))[
            "counters"
        ]
        == [""] * 6
    )


@pytest.mark.parametrize(
    "statement",
    [
        f"(self.folder / 'large').write_bytes(bytes({60 * MB}))",
        "(self.folder / 'link').symlink_to('/etc/passwd')",
        "self.folder.rename('moved'); self.folder.symlink_to('/etc/default')",
    ],
    ids=["over 50 MB", "link", "replaced by a link"],
)
def test_invalid_saved_data_and_other_changes_do_not_reach_the_host(clone, statement):
    clone.write_file("p1/a.data/kept", "before")
    source = build_ai_source(
        f"def game_end(self, result): open('a.py', 'w'); {statement}; print('DONE')"
    )
    assert "DONE" in play_ai(clone, source)
    directory = clone.directory / "p1"
    files = {path.name: path.stat().st_size for path in directory.rglob("*") if path.is_file()}
    assert files == {"a.py": len(source), "kept": len("before")}


def test_client_reaches_the_server_and_not_the_other_client(clone):
    clone.write_file("p2/a.py", build_ai_source(REPORT_HOOK_SOURCE, LISTENING_PROBE_SOURCE))
    clone.set_owner(1000)
    match = clone.start("up", KUMITE_P1="idle", KUMITE_P2="a.py", KUMITE_GAMES="100")
    address = parse_report(next(line for line in match.stdout if "REPORT" in line))
    # `exec` would leave a Podman monitor process running for five minutes.
    run_in_p1 = ["run", "--rm", "--no-deps", "--entrypoint=python", "p1"]
    output = clone.run(*run_in_p1, "-c", CONNECT_SCRIPT, "server", address)
    assert parse_report(output) == ["server"]
