"""kumite works for a user who has no home directory."""

import os
import sys

import pytest

from harness import TIMEOUT_SECONDS, get_refusal_code

NO_PASSWD_ENTRY_SOURCE = """
import pwd

def getpwuid(uid):
    raise KeyError(uid)

pwd.getpwuid = getpwuid
"""


@pytest.fixture
def fallback_directory(tmp_path, monkeypatch):
    """Hide the home directory from child processes, and return the directory that replaces it."""
    (site_directory := tmp_path / "site").mkdir()
    (site_directory / "sitecustomize.py").write_text(NO_PASSWD_ENTRY_SOURCE)
    monkeypatch.setenv("PYTHONPATH", str(site_directory))
    for variable in ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path / f"kumite-{os.getuid()}"


def test_play_succeeds_without_home_directory(cli, fallback_directory):
    (game,) = cli.play_match("machete", "idle", "--hp=1", "--rounds=1")["games"]
    assert (game["winner"], game["forfeit"]) == (1, None)


def test_library_works_without_home_directory(cli, fallback_directory):
    script = "import kumite; print(kumite.find_character('BEAR').name)"
    process = cli.spawn_process([sys.executable, "-c", script])
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert stdout == "BEAR\n", stderr


def test_world_writable_fallback_directory_is_refused(cli, fallback_directory):
    fallback_directory.mkdir()
    fallback_directory.chmod(0o777)
    process = cli.run("characters")
    assert get_refusal_code(process) == "io_error" and str(fallback_directory) in process.stderr
