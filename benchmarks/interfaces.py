"""Times each simulator call, each built-in AI in-process, and a match on each clock."""

import timeit

import numpy as np
from numba import njit

from kumite import RANDOM, Action, Keys, Simulator, compiled, find_character, play
from kumite._client_launcher import create_launcher
from kumite._local_match import run_local_match
from kumite_clients.experiments.benchmark import compute_frames_per_second, sample_game_states
from kumite_engine.match import Match
from kumite_protocol.constants import Clock
from kumite_protocol.entry.ai_spec import BUILT_IN_AI_NAMES, AISpec

CHARACTERS = (find_character("TIGER"),) * 2


@njit
def run_user_playouts(root_state, scratch_state, matchup, rng, playout_count):
    random_plan = np.array([RANDOM])
    for _ in range(playout_count):
        compiled.copy_state(root_state, scratch_state)
        compiled.play(scratch_state, matchup, random_plan, random_plan, 60, rng)


def measure_microseconds(function, states):
    """Return the mean time of ``function(state)``, in the fastest of three passes."""
    min_seconds = min(timeit.repeat(lambda: list(map(function, states)), number=1, repeat=3))
    return 1e6 * min_seconds / len(states)


def time_simulator_calls():
    simulator, states = Simulator(*CHARACTERS, seed=0), sample_game_states(CHARACTERS, seed=1)
    functions = {
        "step": lambda state: simulator.step(state, Keys.B),
        "step, then read both fighters": lambda state: simulator.step(state, Keys.B).distance,
        "press, 14 frames": lambda state: simulator.press(state, bytes(14)),
        "play, 60 frames": lambda state: simulator.play(state, [Action.DASH, Action.STAND_B]),
        "playouts, 10": lambda state: simulator.playouts(state, 10),
        "playouts, 1,000": lambda state: simulator.playouts(state, 1000),
        "user's @njit playouts, 1,000": lambda state: run_user_playouts(
            state.record(), state.record(), simulator.matchup, simulator.dice, 1000
        ),
    }
    for label, function in functions.items():
        print(f"{label:<32}{measure_microseconds(function, states):>10,.1f} µs")


def time_built_in_ais():
    for name in BUILT_IN_AI_NAMES:
        spec = AISpec.parse(name).with_default_budget(350)
        frame_rate = compute_frames_per_second(play(spec, "random", character="CRANE,BEAR", seed=0))
        print(f"{spec!s:<32}{frame_rate:>10,} frames/s, in-process against random")


def time_clocks():
    for clock in Clock:
        match = Match(CHARACTERS, hp=100 if clock is Clock.REALTIME else None, rounds=1, seed=0)
        launchers = [
            create_launcher(AISpec.parse(name), is_sandboxed=False)
            for name in ("machete", "random")
        ]
        result = run_local_match(match, launchers, clock, connect_timeout_seconds=20)
        frame_rate = compute_frames_per_second(result)
        round_trip_ms = result.timing[0].answer_ms[0].median
        print(f"{clock:<32}{frame_rate:>10,} frames/s, median round trip {round_trip_ms} ms")


if __name__ == "__main__":
    time_simulator_calls()
    time_built_in_ais()
    time_clocks()
