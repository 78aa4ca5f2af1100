"""The compiled code, restarts, output and saved data of a sandboxed AI in ``kumite play``."""

from contextlib import closing

from entrants import KICKER_SOURCE, needs_sandbox
from terminal import PtyTerminal
from untrusted_entries import (
    GAME_OPTIONS,
    IMPORT_MESSAGE,
    LOCKSTEP_OPTIONS,
    PLAY_ARGUMENTS,
    build_marker_source,
    get_marker_path,
    write_untrusted_entry,
)

pytestmark = needs_sandbox


def test_play_reuses_code_that_warm_compiled_in_sandbox(cli):
    hook_source = """
def game_start(self, game): print("hits", get_one() * len(get_one.stats.cache_hits))
"""
    preamble = "import numba\n@numba.njit\ndef get_one(): return 1"
    marker_path = write_untrusted_entry(cli, KICKER_SOURCE + hook_source, preamble)
    assert cli.run("warm", "untrusted.zip").returncode == 0
    assert not marker_path.exists()
    cache_files = set((cli.directory / "cache").rglob("*.nbc"))
    assert "hits 1" in cli.run(*PLAY_ARGUMENTS).stdout
    assert set((cli.directory / "cache").rglob("*.nbc")) == cache_files


def test_sandbox_option_isolates_trusted_file_and_restarts_it_after_forfeit(cli):
    class_body = KICKER_SOURCE + "def round_start(self, number): assert self.game.number != 1"
    ai_name = cli.write_ai(class_body, preamble=build_marker_source(cli))
    games = cli.play_match(ai_name, "idle", "--sandbox", "--games=2", *LOCKSTEP_OPTIONS)["games"]
    assert [game["winner"] for game in games] == [2, 1]
    assert not get_marker_path(cli).exists()


def test_viewer_shows_sandboxed_match(cli):
    marker_path = write_untrusted_entry(cli)
    arguments = ["play", "untrusted.zip", "idle", "--sandbox", *GAME_OPTIONS]
    with closing(PtyTerminal(cli, *arguments)) as terminal:
        terminal.wait_for_text(r"untrusted.*idle")
        terminal.wait_for_text("STAND_B")  # Only the viewer shows the fighters' actions.
        assert terminal.wait_for_exit() == 0
        assert f"untrusted: {IMPORT_MESSAGE}" in terminal.get_output_after_viewer()
    assert not marker_path.exists()


def test_control_characters_in_output_are_escaped(cli):
    write_untrusted_entry(cli, preamble="print('\\x1b[2J')")
    stdout = cli.run(*PLAY_ARGUMENTS).stdout
    assert "\\x1b[2J" in stdout and "\x1b" not in stdout


def test_saved_data_of_archive_persists_between_matches(cli):
    hook_source = """
def game_end(self, result):
    with open("saved/count", "a") as count_file: count_file.write("x")
"""
    write_untrusted_entry(cli, KICKER_SOURCE + hook_source)
    for _ in range(2):
        cli.run(*PLAY_ARGUMENTS)
    (count_path,) = cli.directory.glob("untrusted.played/*/saved/count")
    assert count_path.read_text() == "xx"
