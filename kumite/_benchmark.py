"""Runs every measurement of ``kumite bench``, including those that need a server and clients."""

from kumite._client_launcher import create_launcher
from kumite._local_match import run_local_match
from kumite_clients.experiments import benchmark
from kumite_clients.runner.in_process import play_match
from kumite_engine.characters.model import Character
from kumite_engine.match import Match
from kumite_protocol.constants import Clock
from kumite_protocol.entry.ai_spec import AISpec


def measure_performance(
    characters: tuple[Character, Character], seed: int, should_measure_fightingice: bool
) -> dict[str, float]:
    """Return each measurement under its key in ``kumite bench --json``.

    Args:
        characters: The characters of P1 and P2.
        seed: The seed of every game and playout.
        should_measure_fightingice: Whether to measure FightingICE's simulator too.
    """
    states = benchmark.sample_game_states(characters, seed)
    match = Match(characters, hp=None, rounds=5, seed=seed)
    measurements: dict[str, float] = {
        "playouts_per_second": benchmark.measure_playouts_per_second(characters, states, seed),
        "mcts_iterations_per_frame": benchmark.measure_iterations_per_frame(
            characters, states, seed
        ),
        "sensei_playouts_per_decision": benchmark.measure_sensei_playouts(characters, seed),
        "replay_frames_per_second": benchmark.measure_replay_frames_per_second(characters, seed),
        "in_process_frames_per_second": benchmark.compute_frames_per_second(
            play_match(match, "idle", "idle")
        ),
    }
    launchers = [create_launcher(AISpec.parse("idle"), is_sandboxed=False) for _ in range(2)]
    socket_result = run_local_match(
        match, launchers, Clock.LOCKSTEP, connect_timeout_seconds=20, redirects_stdout=True
    )
    measurements["socket_frames_per_second"] = benchmark.compute_frames_per_second(socket_result)
    measurements["round_trip_ms"] = max(
        timing.median for timing in socket_result.timing[0].answer_ms
    )
    # This comes last, because the JVM's threads would disturb the other measurements.
    if should_measure_fightingice:
        from kumite_clients.bridges.java.benchmark import measure_java_playout_rate

        java_rate = measure_java_playout_rate(characters, states, seed)
        measurements["fightingice_playouts_per_second"] = java_rate
        measurements["times_fightingice"] = round(measurements["playouts_per_second"] / java_rate)
    return measurements
