"""An entry that exceeds a limit forfeits, and an entry within the limits does not."""

import os
import sys

import pytest

from entrants import (
    assert_first_player_forfeits,
    get_running_pids,
    list_descendants,
    needs_sandbox,
    run_game_job,
    write_entry,
)
from kumite_protocol.constants import Clock
from kumite_protocol.entry.file_tree import read_archive
from kumite_protocol.limits import MB


def build_first_frame_source(*statements):
    """Return the source of an `act` method that runs `statements` on frame 0."""
    return "def act(self, observation):\n    if observation.frame == 0:\n" + "".join(
        f"        {statement}\n" for statement in statements
    )


def build_write_statement(path_expression, size_mb):
    return (
        f"with open({path_expression}, 'wb') as file: "
        f"[file.write(bytes(1 << 20)) for _ in range({size_mb})]"
    )


MEMORY_CHILD_SOURCE = "import time; buffer = b'x' * (150 << 20); time.sleep(9)"
#: The class body of each entry, and its acceptable fault codes.
LIMIT_VIOLATIONS = {
    "crash": (build_first_frame_source("1 / 0"), {"crashed"}),
    "infinite loop": (build_first_frame_source("while True: pass"), {"answer_timeout"}),
    "slow start": ("time.sleep(3)\ndef game_start(self, game): time.sleep(3)", {"prepare_timeout"}),
    "memory": (build_first_frame_source("self.buffer = b'x' * (600 << 20)"), {"memory_limit"}),
    "transient memory": (build_first_frame_source("b'x' * (420 << 20)"), {"memory_limit"}),
    "memory of children": (
        build_first_frame_source(
            f"command = [sys.executable, '-c', {MEMORY_CHILD_SOURCE!r}]",
            "[subprocess.Popen(command) for _ in range(3)]",
            "time.sleep(4)",
        ),
        {"memory_limit"},
    ),
    "shared memory": (
        build_first_frame_source(build_write_statement("'/dev/shm/x'", 450)),
        {"memory_limit"},
    ),
    "temporary file": (
        build_first_frame_source(build_write_statement("'/tmp/x'", 450)),
        {"memory_limit"},
    ),
    "deleted temporary file": (
        build_first_frame_source(
            "self.file = tempfile.TemporaryFile()",
            "[self.file.write(bytes(1 << 20)) for _ in range(450)]",
        ),
        {"memory_limit"},
    ),
    "memory after main thread exits": (
        build_first_frame_source(
            "allocate_memory = lambda: (time.sleep(0.2), b'x' * (600 << 20), time.sleep(9))",
            "threading.Thread(target=allocate_memory).start()",
            "import ctypes; ctypes.CDLL(None).pthread_exit(0)",
        ),
        {"memory_limit"},
    ),
    "threads": (
        build_first_frame_source(
            "[threading.Thread(target=time.sleep, args=[9]).start() for _ in range(200)]",
            "time.sleep(4)",
        ),
        {"thread_limit"},
    ),
    "processes": (
        build_first_frame_source(
            "[subprocess.Popen(['sleep', '9']) for _ in range(200)]", "time.sleep(4)"
        ),
        {"thread_limit", "busy_thread_limit"},
    ),
    "output size": (build_first_frame_source("while True: print('x' * 100_000)"), {"output_limit"}),
    "saved data size": (
        build_first_frame_source(build_write_statement("self.folder / 'x'", 1000)),
        {"saved_data_limit"},
    ),
    "saved data size in game_end": (
        "def game_end(self, result): (self.folder / 'x').write_bytes(bytes((50 << 20) + 1))",
        {"saved_data_limit"},
    ),
    "saved file count": (
        build_first_frame_source("[(self.folder / str(index)).touch() for index in range(10_100)]"),
        {"saved_data_limit"},
    ),
    "saved symlink": (
        build_first_frame_source("(self.folder / 'x').symlink_to('/')"),
        {"saved_data_limit"},
    ),
    "write to read-only path": (build_first_frame_source("open('x', 'w')"), {"read_only_path"}),
}


@needs_sandbox
@pytest.mark.parametrize("case_name", LIMIT_VIOLATIONS)
def test_limit_violation_forfeits_with_its_code(tmp_path, case_name):
    class_body, expected_codes = LIMIT_VIOLATIONS[case_name]
    entry = write_entry(tmp_path / "entry", class_body, "import tempfile, threading")
    assert_first_player_forfeits(run_game_job(entry), expected_codes)


NEAR_LIMITS_SOURCE = """
def game_start(self, game):
    self.buffer = b"x" * (250 << 20)
    if os.fork() == 0:  # The child shares its pages with the parent, so they count once.
        time.sleep(9)
    time.sleep(0.3)
def game_end(self, result):
    (self.folder / "large").write_bytes(bytes(49 << 20))
    os.remove("saved/obsolete")
"""


@needs_sandbox
def test_entry_within_limits_keeps_its_saved_data(tmp_path):
    saved_files = {"saved/obsolete": "x", "saved/a/b": "y"}
    outcome = run_game_job(write_entry(tmp_path / "entry", NEAR_LIMITS_SOURCE, files=saved_files))
    assert outcome.result.forfeit is None
    assert set(read_archive(outcome.reports[0].saved_archive, "")) == {"large", "a/b"}
    assert 250 * MB < outcome.reports[0].peaks.memory < 512 * MB


BUSY_THREADS_SOURCE = """
def game_start(self, game):
    os.sched_setaffinity(0, range(os.cpu_count()))
    buffer = bytes(1 << 24)
    def hash_forever():
        while True: hashlib.sha256(buffer)  # This call releases the GIL.
    for _ in range(4): threading.Thread(target=hash_forever, daemon=True).start()
    self.child = subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
    time.sleep(2.5)
    print(len(os.sched_getaffinity(0) | os.sched_getaffinity(self.child.pid)))
"""


@needs_sandbox
def test_sandboxed_threads_and_children_share_one_core(tmp_path):
    entry = write_entry(tmp_path / "entry", BUSY_THREADS_SOURCE, "import hashlib, threading")
    outcome = run_game_job(entry, hp=1)
    report = outcome.reports[0]
    assert outcome.result.forfeit is None
    assert report.log.split() == ["1"] and report.peaks.cores < 1.1
    assert get_running_pids(list_descendants()) == []


@needs_sandbox
def test_100_busy_children_forfeit_and_do_not_count_as_host_lag(tmp_path):
    class_body = build_first_frame_source(
        'script = "for n in $(seq 100); do while :; do :; done & done; wait"',
        "subprocess.Popen(script, shell=True)",
    )
    outcome = run_game_job(write_entry(tmp_path / "entry", class_body), clock=Clock.REALTIME, hp=60)
    assert outcome.result.forfeit is not None and not outcome.has_host_lag
    assert (outcome.result.forfeit.player, outcome.result.forfeit.code) == (1, "busy_thread_limit")


TWO_CORE_SOURCE = """
def game_start(self, game):
    for core in sorted(os.sched_getaffinity(os.getppid()))[:2]:
        script = f"import os; os.sched_setaffinity(0, [{core}]); os.nice(19)\\nwhile True: pass"
        subprocess.Popen([sys.executable, "-S", "-c", script])
def act(self, observation): time.sleep(0.5)
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="this machine has one core")
@pytest.mark.parametrize("busy_process_count", [0, 2])
def test_play_enforces_core_limit_under_any_host_load(cli, busy_process_count):
    for core in sorted(os.sched_getaffinity(0))[:busy_process_count]:
        script = f"import os; os.sched_setaffinity(0, [{core}])\nwhile True: pass"
        cli.spawn_process([sys.executable, "-S", "-c", script], start_new_session=True)
    (game,) = cli.play_match(cli.write_ai(TWO_CORE_SOURCE), "idle", "--clock", "lockstep")["games"]
    assert (game["winner"], game["forfeit"]["code"]) == (2, "core_limit")
