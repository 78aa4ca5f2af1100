"""The built-in AI ``sparring``."""

from pathlib import Path
from typing import Literal

from pydantic import validate_call

from kumite_clients.ais.mirror_mcts import MirrorMcts
from kumite_clients.arcs.arc_loader import ArcLoader
from kumite_clients.rl.checkpoint import BUNDLED_TABLE_DIRECTORY, Checkpoint, CheckpointStore
from kumite_clients.sdk.observation import Observation
from kumite_clients.search.mirrored_mcts import PlayoutConfig
from kumite_clients.search.option_types import IterationCount, Milliseconds, Weight
from kumite_engine.actions import Action
from kumite_engine.constants import ROUND_FRAMES
from kumite_engine.match import Briefing

_HORIZON_FRAMES = 70


class Sparring(MirrorMcts):
    """Plays to keep its opponent's HP lead close to a target.

    Args:
        arc: The name or the file of an arc with the target for each frame. None means a lead of 0.
        iterations: The number of playouts per decision.
        ms: The time per decision, in milliseconds.
        zeal: The deviation from the target, in HP, that it accepts for each HP of damage dealt.
    """

    untuned = ("arc",)

    @validate_call
    def __init__(
        self,
        arc: Literal["comeback", "see-saw", "runaway", "close"] | Path | None = None,
        iterations: IterationCount | None = None,
        ms: Milliseconds | None = None,
        zeal: Weight = 0.3,
    ) -> None:
        super().__init__(iterations, ms, exploration=10.0, depth=1)
        self.playout_config = PlayoutConfig(
            _HORIZON_FRAMES,
            waits_for_projectiles=True,
            opponent_model_probability=1.0,
            prior_sample_count=6,
            has_target_lead=True,
            damage_weight=zeal,
        )
        #: The opponent's target HP lead on each frame.
        self.target_leads = [0.0] * ROUND_FRAMES
        if arc is not None:
            self.target_leads = ArcLoader(str(arc)).schedule.spliced_arc.hp_lead.tolist()

    def game_start(self, game: Briefing) -> None:
        """Load the bundled move prior for ``game.character``, and send the viewer the target."""
        super().game_start(game)
        checkpoint = CheckpointStore(BUNDLED_TABLE_DIRECTORY).find_checkpoint(game.character)
        (checkpoint or Checkpoint.create_blank(game.character)).parameters.load_into(
            self.move_prior
        )
        self.show_target(
            target_lead if game.side else -target_lead for target_lead in self.target_leads
        )

    def act(self, observation: Observation) -> Action | None:
        """Return the search's action, aiming for the target in the middle of a playout."""
        if observation.can_act:
            target_frame = min(observation.frame + _HORIZON_FRAMES // 2, ROUND_FRAMES - 1)
            self.search.set_target_lead(-self.target_leads[target_frame])
        return super().act(observation)
