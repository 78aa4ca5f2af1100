"""The report of the puppet-master's experiments, in Markdown with plots."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kumite_clients.experiments.markdown_table import format_markdown_table
from kumite_clients.experiments.puppet import METHODS, ArcResult, PuppetResults
from kumite_system.atomic_write import open_atomic
from kumite_system.sanitize import make_slug


def create_report(results: PuppetResults, output_directory: Path) -> str:
    """Write the plots of `results` to `output_directory`, and return the report's text."""
    for file_name, arc_count in (("arcs.png", 1), ("splices.png", 2)):
        _write_plot(
            [result for result in results.arc_results if len(result.arc_names) == arc_count],
            output_directory / file_name,
        )
    character_names = " against ".join(dict.fromkeys(map(make_slug, results.character_names)))
    paragraphs = [
        f"# The puppet-master on {character_names}",
        f"Each method played each arc {results.play_count} times in the timed mode, with "
        f"{results.iteration_count:,} iterations for each decision and seed {results.seed}. "
        "The shapes of the arcs are kumite's, and not the paper's. "
        "The spread is the standard deviation of the HP lead across the plays.",
        format_markdown_table(list(map(_format_row, results.arc_results))),
        "![Three arcs](arcs.png)",
        "![Three spliced arcs](splices.png)",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _format_row(result: ArcResult) -> dict[str, str]:
    recovery_text = "never" if result.recovery_seconds is None else f"{result.recovery_seconds:.1f}"
    return {
        "Arc": " then ".join(result.arc_names),
        "Method": result.method,
        "Tracking error (HP)": f"{result.metrics.tracking_error:.1f}",
        "First-half spread (HP)": f"{result.half_round_deviations[0]:.1f}",
        "Second-half spread (HP)": f"{result.half_round_deviations[1]:.1f}",
        "Recovery time (s)": recovery_text if len(result.arc_names) > 1 else "",
        "Damage (HP)": f"{result.metrics.damage:,.0f}",
        "Action entropy (bits)": f"{result.metrics.entropy:.2f}",
        "Idle time": f"{result.metrics.idle_fraction:.1%}",
        "Easy hits": f"{result.metrics.easy_hit_fraction:.1%}",
    }


def _write_plot(arc_results: Sequence[ArcResult], path: Path) -> None:
    """Write a grid of panels to `path`, with a row for each method and a column for each arc."""
    columns = list(dict.fromkeys(result.arc_names for result in arc_results))
    with matplotlib.style.context("default"), open_atomic(path) as file:
        figure = Figure(figsize=(11, 5.5), layout="constrained")
        grid = figure.subplots(len(METHODS), len(columns), sharex=True, sharey=True, squeeze=False)
        for result in arc_results:
            _draw_panel(grid[METHODS.index(result.method), columns.index(result.arc_names)], result)
        figure.supxlabel("Seconds")
        figure.supylabel("P1's HP lead")
        figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
        figure.savefig(file, format="png")


def _draw_panel(axes: Axes, result: ArcResult) -> None:
    seconds, mean_leads = np.arange(len(result.mean_leads)) + 1, np.array(result.mean_leads)
    axes.plot(seconds, result.target_leads, "--", color="#cc3311", label="Target", zorder=3)
    axes.plot(seconds, mean_leads, color="#117733", label="Mean")
    axes.fill_between(
        seconds,
        mean_leads - result.lead_deviations,
        mean_leads + result.lead_deviations,
        color="#44aa99",
        alpha=0.35,
        label="± standard deviation",
    )
    axes.set_title(f"{' then '.join(result.arc_names)}: {result.method}", fontsize=10)
    axes.grid(color="#e4e7ec")
