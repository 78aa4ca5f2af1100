"""The built-in AI `mcts`."""

from typing import NamedTuple

import pytest

from kumite import play
from kumite_clients.ais.mcts import Mcts


class FrameActivity(NamedTuple):
    has_control: bool
    has_searched: bool
    has_acted: bool


def collect_frame_activities(**options):
    """Return the set of each `FrameActivity` that occurs in a round of `mcts` with `options`."""
    activities = set()

    class ActivityRecorder(Mcts):
        def act(self, observation):
            self.tree.reset([])
            action = super().act(observation)
            assert self.tree.iteration_count in (0, 77)
            assert action is None or not observation.busy
            has_searched = self.tree.iteration_count > 0
            activities.add(FrameActivity(observation.control, has_searched, action is not None))
            return action

    play(ActivityRecorder(iterations=77, **options), "random", rounds=1, hp=50, seed=0)
    return activities


@pytest.mark.parametrize("character", ["TIGER", "CRANE", "BEAR"])
def test_mcts_beats_random(character):
    result = play("mcts:iterations=350", "random", character=character, games=4, seed=0)
    assert sum(game.rounds_won[0] for game in result.games) >= 11


def test_default_presses_keys_before_control_returns_and_skips_early_frames():
    assert collect_frame_activities() >= {
        FrameActivity(has_control=True, has_searched=True, has_acted=True),
        FrameActivity(has_control=False, has_searched=True, has_acted=True),
        FrameActivity(has_control=False, has_searched=False, has_acted=False),
    }


def test_patient_option_waits_for_control():
    activities = collect_frame_activities(patient=True)
    assert {activity for activity in activities if not activity.has_control} == {
        FrameActivity(has_control=False, has_searched=False, has_acted=False)
    }


def test_every_frame_option_searches_on_every_frame():
    activities = collect_frame_activities(every_frame=True)
    assert {activity.has_searched for activity in activities} == {True}


def test_zero_iterations_raise_value_error():
    with pytest.raises(ValueError, match="iterations"):
        Mcts(iterations=0)
