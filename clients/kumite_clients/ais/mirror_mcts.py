"""The built-in AI ``mirror-mcts``."""

from pydantic import validate_call

from kumite_clients.rl.move_prior import MovePrior
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_clients.search.budget import SearchBudget
from kumite_clients.search.mirrored_mcts import MirroredSearch, PlayoutConfig
from kumite_clients.search.option_types import (
    Depth,
    HorizonFrames,
    IterationCount,
    Milliseconds,
    VisitCount,
    Weight,
)
from kumite_clients.search.tree import SearchTree, format_root_statistics
from kumite_engine.actions import Action
from kumite_engine.match import Briefing


class MirrorMcts(AI):
    """MCTS in which a second tree chooses the opponent's actions. See `MirroredSearch`.

    The options have the same meanings as those of `Mcts`.
    """

    @validate_call
    def __init__(
        self,
        iterations: IterationCount | None = None,
        ms: Milliseconds | None = None,
        exploration: Weight = 3.0,
        expand_after: VisitCount = 10,
        depth: Depth = 2,
        horizon: HorizonFrames = 60,
    ) -> None:
        self.budget = SearchBudget(iterations, ms)
        self.tree, self.opponent_tree = (
            SearchTree(exploration, expand_after, depth) for _ in range(2)
        )
        self.playout_config = PlayoutConfig(horizon)
        self.move_prior = MovePrior()  # The default prior selects every action.

    def game_start(self, game: Briefing) -> None:
        """Create the search for this game's simulator."""
        trees = (self.tree, self.opponent_tree)
        self.search = MirroredSearch(self.simulator, trees, self.playout_config, self.move_prior)

    def act(self, observation: Observation) -> Action | None:
        """Search and return the most visited action, or return None if the fighter cannot act."""
        if self.playout_config.opponent_model_probability and observation.state is not None:
            self.search.observe_state(observation.state)
        if not observation.can_act:
            return None
        self.search.set_root(*observation.basis)
        self.budget.run_search(self.search.run_iterations, observation.time_left)
        statistics = self.tree.get_root_statistics()
        self.note(format_root_statistics(statistics))
        return statistics[0].action if statistics else None
