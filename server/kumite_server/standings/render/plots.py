"""The plots of the HTML page, each of which has one row for each entry.

The images contain no entry names. The page places the names beside them as text, because a browser
can draw every writing system and matplotlib cannot.
"""

import base64
import io
from dataclasses import dataclass
from itertools import cycle

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kumite_server.standings.model import Standings
from kumite_server.standings.ratings import MEAN_ELO
from kumite_server.standings.render.table_model import format_stage_title

# These are CSS pixels, of which there are 96 to the inch.
_WIDTH_PIXELS, ROW_HEIGHT_PIXELS, _AXIS_HEIGHT_PIXELS = 640, 24, 28
#: Paul Tol's muted color scheme, which is designed for color-blind readers.
_COLORS = (
    *("#332288", "#88ccee", "#44aa99", "#ddcc77", "#cc6677"),
    *("#117733", "#882255", "#999933", "#aa4499"),
)
_MATPLOTLIB_STYLE = {
    "axes.axisbelow": True,
    "grid.color": "#e4e7ec",
    "xtick.labelcolor": "#5b6472",
    "font.size": 9,
    # Without a fixed salt, the same standings would produce different SVG element IDs.
    "svg.hashsalt": "kumite",
}


@dataclass(frozen=True)
class Plot:
    """An image, and the text that the page shows around it."""

    title: str
    caption: str
    #: The entry name for each row of the image, from top to bottom.
    names: list[str]
    #: The SVG image, as a data URL.
    image_url: str
    #: Pairs of a label and its color.
    legend: list[tuple[str, str]]


def draw_plots(standings: Standings) -> list[Plot]:
    """Return the plots of the ratings and the points in `standings`, omitting any without data."""
    # Applying the default style first overrides the user's matplotlibrc.
    with matplotlib.style.context(["default", _MATPLOTLIB_STYLE]):
        return [plot for plot in (_draw_ratings(standings), _draw_points(standings)) if plot]


def _draw_ratings(standings: Standings) -> Plot | None:
    ratings = {row.name: row.rating for row in standings.overall if row.rating}
    if not ratings:
        return None
    names = sorted(ratings, key=lambda name: -ratings[name].elo)
    elos, lower_bounds, upper_bounds = zip(
        *((ratings[name].elo, ratings[name].low, ratings[name].high) for name in names), strict=True
    )
    figure, axes = _create_figure(len(names))
    axes.axvline(MEAN_ELO, color="#98a2b3", linewidth=1, zorder=1)
    axes.hlines(
        range(len(names)), lower_bounds, upper_bounds, _COLORS[1], linewidth=4, capstyle="round"
    )
    axes.plot(elos, range(len(names)), "o", color=_COLORS[0], markersize=6)
    caption = f"Bradley-Terry ratings with 95% intervals, on the Elo scale. The mean is {MEAN_ELO}."
    return Plot("Ratings", caption, names, _encode_data_url(figure), [])


def _draw_points(standings: Standings) -> Plot | None:
    names = [row.name for row in standings.overall if row.points]
    if not names:
        return None
    figure, axes = _create_figure(len(names))
    legend, offsets = [], np.zeros(len(names))
    for stage, color in zip(standings.stages, cycle(_COLORS)):
        points = {row.name: row.points for row in stage.rows}
        widths = np.array([points[name] for name in names])
        (indices,) = widths.nonzero()
        axes.barh(indices, widths[indices], 0.7, offsets[indices], color=color, edgecolor="white")
        offsets += widths
        legend.append((format_stage_title(stage), color))
    axes.set_xlim(0, offsets.max() * 1.02)
    caption = "The points that each entry earned in each stage. Entries with none are omitted."
    return Plot("Points by stage", caption, names, _encode_data_url(figure), legend)


def _create_figure(row_count: int) -> tuple[Figure, Axes]:
    height_pixels = row_count * ROW_HEIGHT_PIXELS + _AXIS_HEIGHT_PIXELS
    figure = Figure(figsize=(_WIDTH_PIXELS / 96, height_pixels / 96))
    axis_fraction = _AXIS_HEIGHT_PIXELS / height_pixels
    axes = figure.add_axes((0.025, axis_fraction, 0.945, 1 - axis_fraction))
    axes.set(ylim=(row_count - 0.5, -0.5), yticks=[], frame_on=False)
    axes.tick_params(length=0, pad=6)
    axes.grid(axis="x")
    return figure, axes


def _encode_data_url(figure: Figure) -> str:
    figure.savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()
