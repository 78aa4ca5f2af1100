"""Warnings about targets that need more damage, or more HP, than the fighters have."""

from collections.abc import Iterator

import numpy as np

from kumite_clients.arcs.model import FRAME_END_SECONDS
from kumite_clients.puppet.target_plan import TargetPlan
from kumite_engine.actions import GROUND_ACTIONS
from kumite_engine.characters.model import Character
from kumite_engine.constants import FPS, ROUND_FRAMES

#: The HP by which an arc may exceed a fighter's damage rate, since one or two hits are instant.
_BURST_DAMAGE = 30
#: Two fighters interrupt each other, so their combined rate is only this multiple of one's rate.
_COMBINED_RATE_FACTOR = 1.15


def get_max_damage_rate(character: Character) -> float:
    """Return the HP per second that `character` deals by repeating one ground attack.

    The attack is the best one that costs no energy, and it always hits.
    """
    moves = (character.moves[action] for action in GROUND_ACTIONS)
    return max(
        (move.hit_damage * FPS / move.length for move in moves if move.start_energy >= 0), default=0
    )


def find_feasibility_warnings(
    plan: TargetPlan, characters: tuple[Character, Character]
) -> Iterator[str]:
    """Yield a message for each part of `plan` that P1's and P2's `characters` cannot achieve.

    A splice is a deliberate discontinuity, so each arc of the schedule is checked separately.
    """
    end_frames = [start_frame for start_frame, _ in plan.schedule.segments[1:]] + [ROUND_FRAMES]
    for (start_frame, arc), end_frame in zip(plan.schedule.segments, end_frames, strict=True):
        leads = arc.hp_lead[start_frame:end_frame]
        seconds = FRAME_END_SECONDS[start_frame:end_frame]
        if start_frame == 0:  # A round starts with a lead of 0.
            leads, seconds = np.r_[0, leads], np.r_[0, seconds]
        for side, character in enumerate(characters) if len(leads) else ():
            side_leads, damage_rate = leads * (1 - 2 * side), get_max_damage_rate(character)
            # Find the interval in which the lead grows the most beyond the damage rate.
            excess_hp = side_leads - damage_rate * seconds
            end_index = int(np.argmax(excess_hp - np.minimum.accumulate(excess_hp)))
            start_index = int(np.argmin(excess_hp[: end_index + 1]))
            if excess_hp[end_index] - excess_hp[start_index] > _BURST_DAMAGE:
                yield (
                    f"the arc is too steep from {seconds[start_index]:.1f} "
                    f"to {seconds[end_index]:.1f} s: P{side + 1} must gain "
                    f"{side_leads[end_index] - side_leads[start_index]:,.0f} HP, "
                    f"but {character.name} deals at most about {damage_rate:.0f} HP per second"
                )
    if plan.starting_hp is not None:
        yield from _find_knockout_warnings(plan, plan.starting_hp, characters)


def _find_knockout_warnings(
    plan: TargetPlan, starting_hp: int, characters: tuple[Character, Character]
) -> Iterator[str]:
    leads = np.r_[0, plan.schedule.spliced_arc.hp_lead[: plan.knockout_frame + 1]]
    for player, lead_sign in ((1, -1), (2, 1)):
        if (lost_hp := np.maximum(lead_sign * np.diff(leads), 0).sum()) > starting_hp:
            yield f"the arc needs P{player} to lose {lost_hp:,.0f} HP, but it has {starting_hp:,}"
    knockout_seconds = FRAME_END_SECONDS[plan.knockout_frame]
    total_damage = 2 * starting_hp - min(abs(leads[-1]), starting_hp)
    damage_rates = list(map(get_max_damage_rate, characters))
    if (
        starting_hp > damage_rates[plan.winner_side] * knockout_seconds
        or total_damage > _COMBINED_RATE_FACTOR * max(damage_rates) * knockout_seconds
    ):
        yield (
            f"the fighters cannot deal {total_damage:,.0f} HP of damage in {knockout_seconds:g} s, "
            "so expect a late knock-out"
        )
