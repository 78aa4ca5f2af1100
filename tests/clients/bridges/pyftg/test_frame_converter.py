"""Conversion between states and pyftg's frames."""

import pytest

from harness import BEAR, FREE_PROJECTILE_CHARACTER
from kumite import RANDOM, Simulator

pytest.importorskip("pyftg", reason="pip install --no-deps pyftg")

from pyftg.models.frame_data import FrameData

from kumite_clients.bridges.pyftg.frame_converter import StateReader, convert_state
from pyftg_server import convert_to_protobuf


def list_fighters_without_attacks(state):
    return [fighter._replace(attack=None) for fighter in (state.p1, state.p2)]


def test_state_round_trips_through_protobuf():
    simulator = Simulator(FREE_PROJECTILE_CHARACTER, BEAR, seed=0)
    state, reader, projectile_count = simulator.start(), StateReader(simulator.characters), 0
    for _ in range(300):
        state = simulator.play(state, [RANDOM], [RANDOM], frames=11)
        message = convert_to_protobuf(convert_state(state, simulator.characters, 1))
        frame_data = FrameData.from_proto(message)
        assert frame_data.get_character(False).x == state.p2.centre
        decoded_state = reader.read_state(frame_data, 0, state)
        assert decoded_state.projectiles == state.projectiles
        assert list_fighters_without_attacks(decoded_state) == list_fighters_without_attacks(state)
        # Equal futures show that the fields that a `Fighter` does not expose are equal too.
        expected = list_fighters_without_attacks(simulator.press(state, frames=40))
        assert list_fighters_without_attacks(simulator.press(decoded_state, frames=40)) == expected
        projectile_count += len(state.projectiles)
    assert projectile_count > 30
