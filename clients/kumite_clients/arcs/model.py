"""The arc, which holds target values for each frame of a round, and the built-in arcs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kumite_engine.constants import FPS, ROUND_FRAMES

#: Pairs of (seconds, value), in order of time.
type Points = Sequence[tuple[float, float]]
#: One value for each frame of a round.
type Curve = NDArray[np.float64]

#: The columns that an arc may have besides ``hp_lead``.
OPTIONAL_COLUMNS = ("distance", "energy_lead", "combo")
ROUND_SECONDS = ROUND_FRAMES // FPS
#: The time at which each frame ends.
FRAME_END_SECONDS = np.arange(1, ROUND_FRAMES + 1) / FPS
#: An optional column also applies for this long before its first point and after its last.
_MARGIN_SECONDS = 1.0

BUILT_IN_ARCS: dict[str, Points] = {
    "comeback": ((0, 0), (25, -120), (35, -120), (60, 40)),
    "see-saw": ((0, 0), (8, 50), (21, -50), (34, 60), (48, -60), (60, 30)),
    "runaway": ((0, 0), (10, 15), (60, 250)),
    "close": ((0, 0), (12, 12), (27, -12), (42, 12), (52, -8), (60, 10)),
}


def _interpolate_points(points: Points, margin_seconds: float = np.inf) -> Curve:
    """Return the linear interpolation of `points`, with NaN beyond `margin_seconds` from them."""
    seconds, targets = zip(*points, strict=True)
    start_seconds, end_seconds = seconds[0] - margin_seconds, seconds[-1] + margin_seconds
    range_mask = (start_seconds <= FRAME_END_SECONDS) & (end_seconds >= FRAME_END_SECONDS)
    return np.where(range_mask, np.interp(FRAME_END_SECONDS, seconds, targets), np.nan)


@dataclass(frozen=True)
class Arc:
    """Target values for each frame of a round."""

    #: P1's HP minus P2's HP.
    hp_lead: Curve
    #: By column name. A frame with no target is NaN.
    optional_curves: Mapping[str, Curve] = field(default_factory=dict)
    #: The points that defined each column, or None if the arc has been spliced or adjusted.
    points: Mapping[str, Points] | None = None

    @classmethod
    def from_points(cls, hp_lead: Points, **optional_points: Points) -> Self:
        """Return the arc that interpolates each column's points linearly."""
        optional_curves = {
            column: _interpolate_points(points, _MARGIN_SECONDS)
            for column, points in optional_points.items()
        }
        return cls(
            _interpolate_points(hp_lead), optional_curves, {"hp_lead": hp_lead, **optional_points}
        )

    @property
    def curves(self) -> dict[str, Curve]:
        """Every column of the arc, by name."""
        return {"hp_lead": self.hp_lead, **self.optional_curves}

    def splice_with(self, next_arc: Arc, frame: int) -> Arc:
        """Return an arc with this arc's values before `frame`, and then those of `next_arc`."""
        curves = {
            column: np.where(
                np.arange(ROUND_FRAMES) < frame,
                self.curves.get(column, np.nan),
                next_arc.curves.get(column, np.nan),
            )
            for column in self.curves | next_arc.curves
        }
        return Arc(curves.pop("hp_lead"), curves)


@dataclass(frozen=True)
class ArcSchedule:
    """A sequence of arcs. A search is given only the active arc, so it cannot foresee a splice."""

    #: Pairs of (start frame, arc), in order. The first start frame is 0.
    segments: Sequence[tuple[int, Arc]]

    def get_arc(self, frame: int) -> Arc:
        """Return the arc that is active on `frame`."""
        return next(arc for start_frame, arc in reversed(self.segments) if start_frame <= frame)

    @property
    def spliced_arc(self) -> Arc:
        """One arc that has the active arc's values on every frame."""
        spliced_arc = self.segments[0][1]
        for start_frame, arc in self.segments[1:]:
            spliced_arc = spliced_arc.splice_with(arc, start_frame)
        return spliced_arc
