"""Prints the results of ``kumite bench``."""

from kumite.cli.output.plain_table import print_table
from kumite.cli.output.text import print_line

#: The label and the unit of each measurement, by its key in ``--json``.
_LABELS = {
    "playouts_per_second": ("Random playouts of 60 frames", "playouts/s"),
    "mcts_iterations_per_frame": ("mcts search, median", "iterations/frame"),
    "sensei_playouts_per_decision": ("sensei search, median", "playouts/decision"),
    "replay_frames_per_second": ("Decoding and verifying a replay", "frames/s"),
    "in_process_frames_per_second": ("In-process match", "frames/s"),
    "socket_frames_per_second": ("Lockstep match over sockets", "frames/s"),
    "round_trip_ms": ("Socket round trip, median", "ms"),
    "fightingice_playouts_per_second": ("FightingICE's simulator", "playouts/s"),
    "times_fightingice": ("Playout speed-up over FightingICE", "times"),
}


def print_benchmark_report(measurements: dict[str, float], signature: str) -> None:
    """Print a table of `measurements`, followed by the behaviour `signature`."""
    rows = [
        (_LABELS[key][0], f"{measurement:,}", _LABELS[key][1])
        for key, measurement in measurements.items()
    ]
    print_table(("Measurement", "Value", "Unit"), ("Measurement", "Unit"), rows)
    print_line(f"Signature: {signature} (it changes with behaviour, and not with speed)")
