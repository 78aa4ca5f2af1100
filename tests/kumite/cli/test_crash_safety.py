"""A full disk or a SIGKILL during any write leaves no incomplete file."""

import shutil
import signal
import sys
from itertools import count

import pytest

from harness import TIMEOUT_SECONDS
from kumite import play
from kumite_engine.characters.registry import BUILT_IN_DIRECTORY

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="Windows lacks SIGKILL and RLIMIT_FSIZE"),
]

GAME_OPTIONS = ["--hp=9", "--rounds=1", "--seed=0"]
TRAIN_OPTIONS = ["--total=2", "--against=idle", "--iterations=9", "--jobs=1", *GAME_OPTIONS]
#: The arguments of each command that writes files, and the number of files that it writes.
WRITING_COMMANDS = {
    "new": (["new", "out/alice"], 3),
    "pack": (["pack", "machete", "-o", "out/machete.zip"], 1),
    "record": (["play", "random", "idle", "--clock=lockstep", "--record=out", *GAME_OPTIONS], 1),
    "export": (["replay", "export", "game.kumite", "-o", "out/game.csv"], 1),
    "import": (["characters", "import", "PANDA"], 2),
    "train": (["train", *TRAIN_OPTIONS, "-o", "out"], 3),
}
KILL_AT_RENAME_SOURCE = """
import os, signal
remaining_renames = [{}]
def handle_audit_event(event, arguments):
    if event == "os.rename" and "out" in str(arguments[1]).split("/"):
        remaining_renames[0] -= 1
        if remaining_renames[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(handle_audit_event)
"""
FULL_DISK_SOURCE = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"


def run_with_preamble(cli, preamble, arguments):
    """Run the Python source `preamble` and then a command. Return its stderr and exit status."""
    source = f"import sys\n{preamble}\nfrom kumite.cli import main\nmain()"
    process = cli.spawn_process([sys.executable, "-Bc", source, *arguments])
    return process.communicate(timeout=TIMEOUT_SECONDS)[1], process.returncode


def list_visible_files(directory):
    return [
        path
        for path in directory.rglob("*")
        if path.is_file() and not any(name[0] == "." for name in path.relative_to(directory).parts)
    ]


@pytest.fixture
def output_directory(cli, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(cli.directory / "out"))
    shutil.copytree(BUILT_IN_DIRECTORY / "BEAR", cli.directory / "PANDA")
    play("random", "idle", hp=9, rounds=1, record=cli.directory)
    next(cli.directory.glob("*.kumite")).rename(cli.directory / "game.kumite")
    (cli.directory / "out").mkdir()
    return cli.directory / "out"


# The semaphores of the workers of "train" are files too, so it cannot start on a full disk.
@pytest.mark.parametrize("name", [name for name in WRITING_COMMANDS if name != "train"])
def test_full_disk_is_refused_and_leaves_no_file(cli, output_directory, name):
    stderr, exit_status = run_with_preamble(cli, FULL_DISK_SOURCE, WRITING_COMMANDS[name][0])
    assert exit_status == 2 and stderr.rstrip().endswith("[io_error]") and "Traceback" not in stderr
    assert list_visible_files(output_directory) == []


@pytest.mark.parametrize("name", WRITING_COMMANDS)
def test_kill_at_each_write_leaves_no_empty_file_and_a_rerun_finishes(cli, output_directory, name):
    arguments, expected_file_count = WRITING_COMMANDS[name]
    for rename_count in count():
        preamble = KILL_AT_RENAME_SOURCE.format(rename_count)
        stderr, exit_status = run_with_preamble(cli, preamble, arguments)
        if exit_status != -signal.SIGKILL:
            break
        assert all(path.stat().st_size for path in list_visible_files(output_directory))
    assert exit_status == 0 and rename_count > 0, stderr
    assert len(list_visible_files(output_directory)) == expected_file_count
