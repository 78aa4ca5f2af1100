"""The learning curve of a training run, as in figure 5.1 of Vu (2016)."""

from itertools import batched
from pathlib import Path
from statistics import fmean

from kumite_system.atomic_write import open_atomic
from kumite_system.sanitize import escape_control_characters

#: The rounds in each point. By default that is four games against each of the five opponents.
WINDOW_ROUNDS = 60
#: The number of points in the plot's moving average.
_MOVING_AVERAGE_POINTS = 10


def write_curve(checkpoint_path: Path, scores: list[int], title: str) -> None:
    """Write the learning curve beside `checkpoint_path`, as a CSV file and as a PNG plot.

    Args:
        checkpoint_path: The trained table's file, whose suffix is replaced.
        scores: The learner's score in each round.
        title: The title of the plot.
    """
    import matplotlib.style
    from matplotlib.figure import Figure

    # Each point is (rounds played, mean score in the window).
    points = [
        (window_index * WINDOW_ROUNDS + len(window), fmean(window))
        for window_index, window in enumerate(batched(scores, WINDOW_ROUNDS, strict=False))
    ]
    with open_atomic(checkpoint_path.with_suffix(".csv")) as file:
        file.write(b"rounds,mean_score\n")
        file.writelines(f"{round_count},{score:.1f}\n".encode() for round_count, score in points)
    round_counts, mean_scores = zip(*points, strict=True)
    moving_average = [
        fmean(mean_scores[max(end_index - _MOVING_AVERAGE_POINTS, 0) : end_index])
        for end_index in range(1, len(mean_scores) + 1)
    ]
    with (
        matplotlib.style.context("default"),
        open_atomic(checkpoint_path.with_suffix(".png")) as file,
    ):
        figure = Figure(figsize=(7.5, 3.6), layout="constrained")
        axes = figure.add_subplot(xlabel="Rounds of training", ylabel="Score, from 0 to 1000")
        axes.plot(
            round_counts,
            mean_scores,
            ".-",
            color="#88ccee",
            label=f"Mean of {WINDOW_ROUNDS} rounds",
        )
        axes.plot(
            round_counts,
            moving_average,
            color="#332288",
            label=f"Mean of the last {_MOVING_AVERAGE_POINTS * WINDOW_ROUNDS} rounds",
        )
        axes.axhline(500, color="#98a2b3", linewidth=1, zorder=1)
        axes.set_title(escape_control_characters(title), parse_math=False, fontsize=10, wrap=True)
        axes.set_xlim(left=0)
        axes.legend(loc="lower right")
        figure.savefig(file, format="png")
