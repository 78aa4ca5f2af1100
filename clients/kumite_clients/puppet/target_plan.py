"""The targets of a round: its arcs and, with an HP limit, its knock-out."""

from typing import Any, NamedTuple, Self, cast

import numpy as np

from kumite_clients.arcs.model import FRAME_END_SECONDS, Arc, ArcSchedule, Curve
from kumite_clients.puppet.search.frame_targets import FrameTargetRecord
from kumite_engine.constants import FPS, ROUND_FRAMES
from kumite_engine.records import Array, allocate_records

#: The winner's smallest target lead at the knock-out, in HP.
_MIN_WINNING_LEAD = 15.0
#: An arc with a smaller lead is corrected linearly, over this time before the knock-out.
_CORRECTION_SECONDS = 12.0


class TargetPlan(NamedTuple):
    """A schedule of arcs. The other fields are set only if the round must end in a knock-out."""

    schedule: ArcSchedule
    starting_hp: int | None = None
    winner_side: int = -1
    knockout_frame: int = -1

    @classmethod
    def from_knockout(
        cls, schedule: ArcSchedule, starting_hp: int, knockout_seconds: float, winner: int | None
    ) -> Self:
        """Return a plan whose arcs are adjusted so that the winner is ahead at the knock-out.

        Args:
            schedule: The arcs to adjust.
            starting_hp: Each fighter's HP at the start of the round.
            knockout_seconds: The time of the knock-out. The target is constant from then on.
            winner: 1 or 2, or None for the fighter that `schedule` has ahead at the knock-out.
        """
        knockout_frame = round(knockout_seconds * FPS) - 1
        winner = winner or (
            1 if schedule.get_arc(knockout_frame).hp_lead[knockout_frame] >= 0 else 2
        )
        lead_sign = 3 - 2 * winner
        ramp = np.clip(1 + (FRAME_END_SECONDS - knockout_seconds) / _CORRECTION_SECONDS, 0, 1)

        def adjust_final_lead(arc: Arc) -> Arc:
            final_lead = arc.hp_lead[knockout_frame]
            leads = np.where(knockout_seconds > FRAME_END_SECONDS, arc.hp_lead, final_lead)
            correction = max(min(_MIN_WINNING_LEAD, starting_hp) - lead_sign * final_lead, 0)
            return Arc(leads + lead_sign * correction * ramp, arc.optional_curves)

        segments = [(start_frame, adjust_final_lead(arc)) for start_frame, arc in schedule.segments]
        return cls(ArcSchedule(segments), starting_hp, winner - 1, knockout_frame)

    def create_frame_targets(self, arc: Arc) -> Array[FrameTargetRecord]:
        """Return the targets of every frame of the round, for use while `arc` is active."""
        fields = cast(Any, targets := allocate_records(FrameTargetRecord, ROUND_FRAMES))
        fields[:] = np.nan
        for column, curve in arc.curves.items():
            fields[column] = curve
        if self.starting_hp is not None:
            fields["total_hp"] = self._compute_total_hp(self.starting_hp)
        return targets

    def _compute_total_hp(self, starting_hp: int) -> Curve:
        """Return the target sum of both fighters' HP on each frame.

        Every change in the lead costs HP, so the target reserves the HP that the rest of the arc
        needs. The surplus falls linearly to 0 at the knock-out.
        """
        leads = np.clip(self.schedule.spliced_arc.hp_lead, -starting_hp, starting_hp)
        reserved_hp = np.abs(np.diff(leads, append=leads[-1]))[::-1].cumsum()[::-1]
        surplus_hp = max(2 * starting_hp - abs(leads[-1]) - reserved_hp[0], 0)
        remaining_fraction = np.clip(1 - np.arange(ROUND_FRAMES) / self.knockout_frame, 0, 1)
        total_hp = abs(leads[-1]) + reserved_hp + surplus_hp * remaining_fraction
        return np.asarray(np.minimum(total_hp, 2 * starting_hp))
