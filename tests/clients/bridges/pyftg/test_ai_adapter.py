"""An unmodified pyftg AI plays in kumite."""

import re

import pytest

from entrants import TRUST_OPTIONS, run_game_job

pytest.importorskip("pyftg", reason="pip install --no-deps pyftg")

KICKER_SOURCE = """
from pyftg import AIInterface, CommandCenter, Key

class Kicker(AIInterface):
    def __init__(self, reach: int = 100):
        self.reach, self.command_center, self.key = reach, CommandCenter(), Key()
    def name(self): return "Kicker"
    def is_blind(self): return False
    def initialize(self, game_data, player_number): self.is_p1 = player_number
    def get_non_delay_frame_data(self, frame_data): raise AssertionError("got an undelayed frame")
    def get_information(self, frame_data, is_control):
        self.frame_data, self.has_control = frame_data, is_control
        self.command_center.set_frame_data(frame_data, self.is_p1)
    def get_screen_data(self, screen_data): self.screen_data = screen_data
    def get_audio_data(self, audio_data): self.audio_data = audio_data
    def processing(self):
        if not self.frame_data.empty_flag and self.has_control:
            fighter = self.frame_data.get_character(self.is_p1)
            opponent = self.frame_data.get_character(not self.is_p1)
            is_in_range = abs(fighter.x - opponent.x) < self.reach
            self.command_center.command_call("STAND_B" if is_in_range else "6")
        self.key = self.command_center.get_skill_key()
    def input(self): return self.key
    def round_end(self, result): print("round", result.current_round, result.remaining_hps)
    def game_end(self): pass
    def close(self): print("closed")
"""


def test_plays_both_sides_and_closes_once(cli):
    (cli.directory / "kicker.py").write_text(KICKER_SOURCE)
    options = ("--games=2", "--rounds=1", "--hp=20")
    output = cli.run("play", "kicker.py:reach=110", "idle", *options).stdout
    assert re.search(r"^kicker\S* +2 +0 +0 ", output, re.MULTILINE)  # Won, drawn and lost.
    assert "round 1 [20, 0]" in output and "round 1 [0, 20]" in output
    assert output.count("closed") == 1


def test_plays_in_sandbox(cli):
    (path := cli.directory / "kicker.py").write_text(KICKER_SOURCE)
    assert run_game_job(path, "idle", is_sandboxed=not TRUST_OPTIONS).result.winner == 1


@pytest.mark.parametrize(
    ("original_code", "replacement_code", "expected_reason"),
    [
        ("self.audio_data = audio_data", "audio_data.raw_data_bytes", "no sound data"),
        ("self.screen_data = screen_data", "screen_data.display_bytes", "no screen data"),
        ("is_blind(self): return False", "is_blind(self): return True", "no sound data"),
    ],
)
def test_using_sound_or_screen_data_forfeits(cli, original_code, replacement_code, expected_reason):
    (cli.directory / "kicker.py").write_text(KICKER_SOURCE.replace(original_code, replacement_code))
    assert expected_reason in cli.play_match("kicker.py", "idle")["games"][0]["forfeit"]["reason"]
