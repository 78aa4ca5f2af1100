"""The built-in AI `machete`, compared with traces of the original."""

import pytest

from harness import REFERENCE_DIRECTORY, read_trace, requires_reference
from kumite import find_character
from kumite_clients.ais.machete.ai import Machete
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.match import Match
from kumite_engine.round import iter_rounds


@requires_reference
@pytest.mark.parametrize(
    ("trace_name", "player"), [("machete-mctsai-zen", 1), ("thunder-machete-zen", 2)]
)
def test_keys_match_the_original_machete(trace_name, player):
    character = find_character("ZEN", REFERENCE_DIRECTORY / "characters")
    match, trace_rows = Match((character, character)), iter(read_trace(trace_name))
    driver = AIDriver(Machete())
    driver.game_start(match.create_briefing(1, player))
    comparisons = []
    for game_round in iter_rounds(match, game_number=1):
        views, trace_keys = [], []
        while not game_round.is_over:
            trace_row = next(trace_rows)
            frame_keys = int(trace_row["p1_keys"]), int(trace_row["p2_keys"])
            views.append(game_round.get_view(player))
            trace_keys.append(frame_keys[player - 1])
            game_round.advance_frame(*frame_keys)
        # The original decides on a frame with no keys, so each comparison starts on such a frame.
        for start_frame in range(15, len(trace_keys) - 5):
            if (
                trace_keys[start_frame - 1]
                and not trace_keys[start_frame]
                and trace_keys[start_frame + 1]
            ):
                driver.round_start(game_round.number)
                actual_keys = [
                    driver.choose_keys(frame, *views[frame], 0)
                    for frame in (start_frame, start_frame + 1)
                ]
                comparisons.append(actual_keys == trace_keys[start_frame : start_frame + 2])
    assert len(comparisons) > 2500 and sum(comparisons) / len(comparisons) > 0.99
