"""Metrics of how closely a play followed its arc, and of how believable the play was."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field

from kumite_clients.analysis.replay_ranking import compute_hp_leads, find_action_starts
from kumite_clients.arcs.model import Arc
from kumite_engine.actions import COMMANDS, Action, Outcome
from kumite_engine.constants import DELAY
from kumite_engine.resimulation import RoundTrace
from kumite_protocol.replay.model import Replay

#: The actions that count towards the entropy. Entering a command passes through `CROUCH`, so
#: that action is not evidence of a choice.
_DELIBERATE_ACTIONS = [action for action in COMMANDS if action is not Action.CROUCH]
_IDLE_ACTIONS = [Action.NEUTRAL, Action.STAND, Action.CROUCH]


class PlayMetrics(BaseModel, serialize_by_alias=True):
    """Means over a play's rounds. The aliases are the keys in ``--json``."""

    #: The mean absolute difference between the HP lead and the arc, over every frame, in HP.
    tracking_error: float = Field(serialization_alias="error")
    #: The total damage to both fighters, in HP.
    damage: float
    #: The Shannon entropy of the actions that the fighters started, in bits.
    entropy: float
    #: The fraction of frames in which a fighter stood or crouched still.
    idle_fraction: float = Field(serialization_alias="idle")
    #: The fraction of unguarded hits whose victim had time to react. See `_is_easy_hit`.
    easy_hit_fraction: float = Field(serialization_alias="easy_hits")

    @classmethod
    def from_replay(cls, replay: Replay, arc: Arc) -> Self:
        """Return the metrics of `replay`, each of whose rounds had `arc` as its target."""
        return cls.compute_mean(
            [cls._from_round(replay, trace, arc) for trace in replay.resimulate_rounds()]
        )

    @classmethod
    def _from_round(cls, replay: Replay, trace: RoundTrace, arc: Arc) -> Self:
        actions, start_mask = trace.fighters["action"], find_action_starts(trace)
        started_actions = actions[start_mask & np.isin(actions, _DELIBERATE_ACTIONS)]
        probabilities = np.unique_counts(started_actions).counts / max(len(started_actions), 1)
        hits = trace.hits[trace.hits["outcome"] == Outcome.HIT]
        return cls(
            tracking_error=np.abs(
                compute_hp_leads(replay, trace) - arc.hp_lead[: len(trace)]
            ).mean(),
            damage=trace.hits["damage"].sum(),
            entropy=-(probabilities * np.log2(probabilities)).sum(),
            idle_fraction=np.isin(actions, _IDLE_ACTIONS).mean(),
            easy_hit_fraction=sum(_is_easy_hit(replay, trace, start_mask, hit) for hit in hits)
            / max(len(hits), 1),
        )

    @classmethod
    def compute_mean(cls, samples: Sequence[Self]) -> Self:
        """Return the mean of each metric over `samples`, rounded to three decimals."""
        return cls(
            **{
                name: round(fmean(getattr(sample, name) for sample in samples), 3)
                for name in cls.model_fields
            }
        )

    def __str__(self) -> str:
        return (
            f"tracking error {self.tracking_error:.1f} HP, damage {self.damage:,.0f} HP, "
            f"action entropy {self.entropy:.1f} bits, idle time {self.idle_fraction:.0%}, "
            f"easy hits {self.easy_hit_fraction:.0%}"
        )


def _is_easy_hit(replay: Replay, trace: RoundTrace, start_mask: Any, hit: Any) -> bool:
    """Return whether the victim of `hit` had time to react.

    That is so if the victim had control at least `DELAY` frames after the attack started, or
    throughout the `DELAY` frames before the hit. `start_mask` is from `find_action_starts`.
    """
    hit_frame, side, action = int(hit["frame"]), int(hit["side"]), int(hit["action"])
    end_frame = max(hit_frame - replay.characters[side].moves[action].startup + 1, 0)
    action_mask = trace.fighters["action"][:end_frame, side] == action
    start_frame = (start_mask[:end_frame, side] & action_mask).nonzero()[0].max(initial=-1)
    control_mask = trace.fighters["control"][:hit_frame, 1 - side]
    return bool(
        (start_frame >= 0 and control_mask[start_frame + DELAY :].any())
        or control_mask[-DELAY:].all()
    )
