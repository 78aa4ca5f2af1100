"""Ranking entries by score, and awarding Formula 1 points for each rank."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

FORMULA_1_POINTS = (25, 18, 15, 12, 10, 8, 6, 4, 2, 1)


class Award(NamedTuple):
    """An entry's rank, which is None if the entry is unranked, and the points for that rank."""

    rank: int | None
    #: A fraction, so that equal sums of shared points compare equal.
    points: Fraction


def award_points(
    names: Sequence[str], scores: Mapping[str, tuple[Fraction | int, ...]]
) -> dict[str, Award]:
    """Return the award for each name, in order of rank.

    Args:
        names: The entries to rank. Tied entries keep this order, and share the mean of the points
            for the ranks that they occupy.
        scores: By name, a score followed by any tie-breaks. Higher is better. A name without a
            score is unranked and comes last.
    """
    awards: dict[str, Award] = {}
    ranked_names = sorted(filter(scores.__contains__, names), key=scores.__getitem__, reverse=True)
    for _, group in groupby(ranked_names, key=scores.__getitem__):
        tied_names, start_index = list(group), len(awards)
        total_points = sum(FORMULA_1_POINTS[start_index : start_index + len(tied_names)])
        award = Award(start_index + 1, Fraction(total_points, len(tied_names)))
        awards |= dict.fromkeys(tied_names, award)
    return awards | {name: Award(None, Fraction(0)) for name in names if name not in scores}
