"""An arc's target values for each frame, as records that compiled code can read."""

from kumite_engine.jit import inline
from kumite_engine.records import Array, StateRecord


class FrameTargetRecord:
    """The targets of one frame. Every field but `hp_lead` may be NaN, which means no target.

    The first four fields are filled by name from the arc's columns.
    """

    #: P1's HP minus P2's HP.
    hp_lead: float
    #: The horizontal distance between the fighters' centres, in pixels.
    distance: float
    #: P1's energy minus P2's energy.
    energy_lead: float
    #: The number of consecutive hits: by P1 if positive, and by P2 if negative.
    combo: float
    #: P1's HP plus P2's HP.
    total_hp: float


@inline
def get_target_index(targets: Array[FrameTargetRecord], state: StateRecord) -> int:
    """Return the index in `targets` of the frame of `state`.

    A playout may run past the end of the round, where the last target applies.
    """
    return max(min(state.frame, len(targets) - 1), 0)


@inline
def compute_tracking_error(targets: Array[FrameTargetRecord], state: StateRecord) -> float:
    """Return the absolute difference between the HP lead in `state` and its target, in HP."""
    hp_lead = state.fighters[0].hp - state.fighters[1].hp
    return abs(targets[get_target_index(targets, state)].hp_lead - hp_lead)
