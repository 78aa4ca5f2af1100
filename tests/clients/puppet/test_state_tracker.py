"""Reconstructing the current state from delayed observations."""

from harness import BEAR, CRANE
from kumite_clients.puppet.config import PuppetConfig
from kumite_clients.puppet.controller import PuppetController
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.match import Match
from kumite_engine.round import iter_rounds


def test_tracked_state_is_exact_after_late_responses():
    match = Match((CRANE, BEAR), None, 1, seed=0, swaps_sides=False)
    controller = PuppetController(PuppetConfig(arc="close", iteration_count=20), None)
    drivers = dict(enumerate(map(AIDriver, controller.seat_ais), 1))
    for seat, driver in drivers.items():
        driver.game_start(match.create_briefing(1, seat))
        driver.round_start(1)
    (game_round,), applied_keys = iter_rounds(match, 1), [0, 0]
    while not game_round.is_over:
        frame = game_round.frame
        for seat, driver in drivers.items():
            # Every 100 frames a response is late. The seat then misses some frames, and the server
            # holds its previous keys.
            if not 0 < frame % 100 < 4 * seat:
                keys = driver.choose_keys(frame, *game_round.get_view(seat), 0)
                applied_keys[seat - 1] = keys if frame % 100 else applied_keys[seat - 1]
        if frame % 100 >= 8:
            actual, expected = controller.state_tracker.get_state_before(frame), game_round.state
            assert (actual.p1, actual.p2) == (expected.p1, expected.p2)
            assert actual.projectiles == expected.projectiles
        game_round.advance_frame(*applied_keys)
