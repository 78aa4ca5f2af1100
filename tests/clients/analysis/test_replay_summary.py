"""The statistics in a replay's summary."""

import pytest

from harness import REFERENCE_DIRECTORY, requires_reference
from kumite_clients.analysis.replay_summary import RoundSummary, summarize_replay
from kumite_protocol.replay.loader import load_replay
from replay_samples import DAT_REPLAY_NAMES, SAMPLE_PATH


def test_rounds_have_their_length_and_final_hp():
    expected = [RoundSummary(463, (120, 0), True), RoundSummary(453, (120, 0), True)]
    assert summarize_replay(load_replay(SAMPLE_PATH)).rounds == expected


@requires_reference
@pytest.mark.parametrize("name", DAT_REPLAY_NAMES)
def test_total_damage_equals_the_opponents_hp_loss(name):
    replay = load_replay(REFERENCE_DIRECTORY / "replays" / f"{name}.dat", REFERENCE_DIRECTORY)
    hp_losses = sum(
        (replay.hp or (0, 0)) - trace.fighters["hp"][-1] for trace in replay.resimulate_rounds()
    )
    sides = summarize_replay(replay).sides
    assert [side.total.damage for side in sides] == hp_losses.tolist()[::-1]
    assert min(move.whiffs for side in sides for move in side.moves) >= 0
