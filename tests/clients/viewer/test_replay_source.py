"""Navigation in a replay, mostly through a real terminal."""

import re

import pytest

from harness import REFERENCE_DIRECTORY, requires_reference
from kumite import load_replay, play
from kumite_clients.viewer.replay_source import ReplaySource
from terminal import HOME_KEY, LEFT_ARROW, RIGHT_ARROW, SAMPLE_REPLAY_PATH, PtyTerminal


@pytest.fixture(scope="module")
def shared_terminal(module_cli):
    with PtyTerminal(module_cli, "replay", "show", SAMPLE_REPLAY_PATH) as terminal:
        terminal.wait_for_text("playing 1x")
        terminal.send_keys(" ")
        yield terminal


@pytest.fixture
def terminal(shared_terminal):
    """The shared viewer, paused on the first frame of the game."""
    shared_terminal.send_keys(HOME_KEY)
    shared_terminal.wait_for_text(r"ROUND 1[\s\S]*paused 1x +frame 0 ")
    shared_terminal.drain_output()
    return shared_terminal


def test_header_shows_names_hp_energy_and_timer(terminal):
    assert re.match(r"mcts\S+ TIGER +ROUND 1 +CRANE machete", terminal.text)
    assert re.search(r"^HP  120 █+ +60\.0 s +█+ HP  120\nenergy   0 ─", terminal.text, re.MULTILINE)


def test_step_keys_move_one_frame(terminal):
    terminal.send_keys("...,")
    terminal.wait_for_text("frame 2 ")


def test_arrow_keys_move_one_second(terminal):
    terminal.send_keys(".." + RIGHT_ARROW + RIGHT_ARROW + LEFT_ARROW)
    terminal.wait_for_text("frame 62 ")


def test_hit_keys_show_state_of_each_hit(terminal):
    trace = load_replay(SAMPLE_REPLAY_PATH).resimulate_round(0)
    first_hit_frame, second_hit_frame = trace.hits["frame"][:2]
    state = trace.get_state(first_hit_frame)
    terminal.send_keys("90hh")
    terminal.wait_for_text(f"frame {second_hit_frame} ")
    terminal.send_keys("H")
    terminal.wait_for_text(f"frame {first_hit_frame} ")
    terminal.wait_for_text(rf"^HP +{state.p1.hp} █.*█ HP +{state.p2.hp}$")
    terminal.wait_for_text(rf"^{state.p1.action} +late frames 0 +late frames 0 +{state.p2.action}$")
    terminal.wait_for_text(rf"^ +{re.escape(f'{state.p1.hp - state.p2.hp:+}')} ")


def test_bracket_key_moves_to_next_round(terminal):
    terminal.send_keys(".]")
    terminal.wait_for_text(r"ROUND 2[\s\S]*●[\s\S]*frame 0 ")


def test_playback_pauses_on_result_until_quit(cli):
    with PtyTerminal(cli, "replay", "show", SAMPLE_REPLAY_PATH) as terminal:
        terminal.wait_for_text("playing 1x")
        terminal.send_keys(" ]++++ ")
        terminal.wait_for_text(r"(wins the game|is drawn)[\s\S]*paused 16x")
        terminal.send_keys("q")
        assert terminal.wait_for_exit() == 0


@requires_reference
def test_shows_selected_round_of_fightingice_replay(cli):
    path = REFERENCE_DIRECTORY / "replays" / "moves-garnet-lud.dat"
    options = ("--characters", REFERENCE_DIRECTORY, "--round", 3)
    with PtyTerminal(cli, "replay", "show", path, *options) as terminal:
        terminal.wait_for_text(r"P1 GARNET +ROUND 3 +LUD P2")


def test_lead_after_knockout_clamps_negative_hp(tmp_path):
    play("machete", "idle", hp=3, rounds=1, seed=0, record=tmp_path / "games")
    replay = load_replay(next((tmp_path / "games").iterdir()))
    assert replay.arrays()["p2_hp"][-1] < 0
    assert ReplaySource(replay).build_scene().leads[-1] == 3
