"""Measures the speed of FightingICE's own simulator, for ``kumite bench``."""

from random import Random
from timeit import repeat

from kumite_clients.bridges.java.frame_converter import JavaFrameConverter
from kumite_clients.bridges.java.jvm import create_game_data, get_java_class
from kumite_clients.search.mcts import PLAN_LENGTH
from kumite_engine.characters.model import Character
from kumite_engine.constants import DEFAULT_HP
from kumite_engine.simulator import Simulator
from kumite_engine.state import State

_PASS_COUNT, _PLAYOUTS_PER_STATE, _PLAYOUT_FRAMES = 4, 10, 60


def measure_java_playout_rate(
    characters: tuple[Character, Character], states: list[State], seed: int
) -> int:
    """Return how many playouts FightingICE's ``Simulator.simulate`` runs per second.

    Only the calls of ``simulate`` are timed. The result is that of the fastest of four passes, so
    that Java's JIT compiler has warmed up.

    Args:
        characters: The characters of P1 and P2.
        states: The states from which the playouts start.
        seed: Seeds the random actions of both sides.
    """
    game_data, java_fighters = create_game_data(characters, DEFAULT_HP, ("bench", "bench"))
    converter = JavaFrameConverter(characters, java_fighters)
    simulator, rng = Simulator(*characters), Random(seed)
    java_actions = list(get_java_class("enumerate.Action").values())
    simulate = game_data.getSimulator().simulate

    def sample_plan(state: State, is_opponent: bool) -> object:
        actions = rng.choices(simulator.actions(state, opponent=is_opponent), k=PLAN_LENGTH)
        return get_java_class("java.util.LinkedList")([java_actions[action] for action in actions])

    argument_lists = [
        (
            frame,
            state.side == 0,
            sample_plan(state, False),
            sample_plan(state, True),
            _PLAYOUT_FRAMES,
        )
        for state, frame in ((state, converter.convert_state(state, 1)) for state in states)
        for _ in range(_PLAYOUTS_PER_STATE)
    ]

    def run_playouts() -> None:
        for arguments in argument_lists:
            simulate(*arguments)

    return round(len(argument_lists) / min(repeat(run_playouts, repeat=_PASS_COUNT, number=1)))
