"""The puppet-master's settings, and their validation."""

import logging
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from kumite_clients.arcs.arc_loader import ArcLoader
from kumite_clients.arcs.model import ROUND_SECONDS, ArcSchedule
from kumite_clients.puppet.feasibility import find_feasibility_warnings
from kumite_clients.puppet.personas import Persona
from kumite_clients.puppet.target_plan import TargetPlan
from kumite_clients.search.option_types import (
    Depth,
    HorizonFrames,
    IterationCount,
    VisitCount,
    Weight,
)
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match
from kumite_system.toml_loader import validate_model

logger = logging.getLogger(__name__)

_PM_MCTS_OPTIONS = ("exploration", "expand_after", "depth", "scale", "discount")
_HILL_CLIMBING_OPTIONS = ("horizon", "zeal", "variety", "personas", "winner", "knockout")


class Method(StrEnum):
    """The searches, with the values of ``--method``."""

    HILL_CLIMBING = "choreography"
    PM_MCTS = "paper"


class PuppetConfig(BaseModel, extra="forbid", frozen=True, validate_by_name=True):
    """The settings. The aliases are the command's option names, which validation errors show."""

    #: An arc's name, as `ArcLoader` takes it.
    arc: str
    method: Method = Method.HILL_CLIMBING
    #: The number of playouts for each decision.
    iteration_count: IterationCount = Field(default=1000, validation_alias="iterations")
    #: The directory of the characters, which an arc from a FightingICE replay needs.
    character_directory: Path | None = None

    # For hill climbing. The first three become a `CostConfig`.
    horizon_frames: HorizonFrames = Field(default=50, validation_alias="horizon")
    damage_reward: Weight = Field(default=0.28, validation_alias="zeal")
    repeat_penalty: Weight = Field(default=0.04, validation_alias="variety")
    personas: tuple[Persona, Persona] = (Persona.NONE, Persona.NONE)
    winner: Literal[1, 2] | None = None
    #: The time of the knock-out, in seconds. The default leaves time for a late final hit.
    knockout_seconds: Annotated[float, Field(ge=1, le=ROUND_SECONDS - 1)] = Field(
        default=57.0, validation_alias="knockout"
    )

    # For PM-MCTS: C, Nmax, Dmax, S and gamma, from table 1 of Ito et al. (2017).
    exploration_constant: Weight = Field(default=0.025, validation_alias="exploration")
    expansion_visit_count: VisitCount = Field(default=10, validation_alias="expand_after")
    max_depth: Depth = Field(default=10, validation_alias="depth")
    error_scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] = Field(
        default=10.0, validation_alias="scale"
    )
    discount_rate: Annotated[float, Field(ge=0, le=1)] = Field(
        default=0.5, validation_alias="discount"
    )

    @classmethod
    def from_options(cls, options: Mapping[str, object], match: Match) -> Self:
        """Validate `options` for `match`, and log a warning for each target that is infeasible.

        Args:
            options: Values by option name. A value of None selects the default.
            match: The match that the puppet-master will play.

        Raises:
            KumiteError: If a value or the arc is invalid, or if an option would have no effect.
        """
        options = {
            name: option_value for name, option_value in options.items() if option_value is not None
        }
        config = validate_model(cls, options, "puppet")
        is_pm_mcts = config.method is Method.PM_MCTS
        for name in options.keys() & (_HILL_CLIMBING_OPTIONS if is_pm_mcts else _PM_MCTS_OPTIONS):
            flag = name.replace("_", "-").replace("personas", "persona")
            raise KumiteError(
                f"--{flag} does not apply to --method {config.method}; "
                "remove the option or change the method",
                "invalid_argument",
            )
        if match.hp is not None and "zeal" in options:
            raise KumiteError(
                "--zeal does not apply with --hp; use --knockout to set the rate of damage",
                "invalid_argument",
            )
        if match.hp is None and options.keys() & {"winner", "knockout"}:
            raise KumiteError(
                "--winner and --knockout need an HP limit; add --hp 400", "invalid_argument"
            )
        plan = config.create_target_plan(config.create_arc_loader(match.hp).schedule, match.hp)
        if is_pm_mcts and plan.schedule.spliced_arc.optional_curves:
            logger.warning("--method paper follows only the arc's hp_lead column")
        for warning in find_feasibility_warnings(plan, match.characters):
            logger.warning("%s", warning)
        return config

    def has_knockout(self, starting_hp: int | None) -> bool:
        """Return whether the search plans a knock-out. `starting_hp` is None in the timed mode."""
        return starting_hp is not None and self.method is Method.HILL_CLIMBING

    def create_arc_loader(self, starting_hp: int | None) -> ArcLoader:
        """Load the arc. If `starting_hp` implies a knock-out, built-in arcs end at its time."""
        duration_seconds = (
            self.knockout_seconds if self.has_knockout(starting_hp) else ROUND_SECONDS
        )
        return ArcLoader(self.arc, duration_seconds, self.character_directory)

    def create_target_plan(self, schedule: ArcSchedule, starting_hp: int | None) -> TargetPlan:
        """Return the plan for `schedule`, with a knock-out if `starting_hp` implies one."""
        if starting_hp is None or not self.has_knockout(starting_hp):
            return TargetPlan(schedule)
        return TargetPlan.from_knockout(schedule, starting_hp, self.knockout_seconds, self.winner)
