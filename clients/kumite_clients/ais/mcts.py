"""The built-in AI ``mcts``."""

from pydantic import validate_call

from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_clients.search.budget import SearchBudget
from kumite_clients.search.mcts import MctsSearch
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
from kumite_engine.state import Fighter

#: Keys pressed earlier than this before control returns seldom change what the fighter does.
_LEAD_FRAMES = 6


def _is_about_to_act(fighter: Fighter) -> bool:
    return fighter.control or fighter.hit_confirm or fighter.remaining <= _LEAD_FRAMES


class Mcts(AI):
    """The Monte Carlo tree search of FightingICE's MctsAi, whose tree settings are the defaults.

    Args:
        iterations: The number of playouts per decision.
        ms: The time per decision in milliseconds. Without this or `iterations`, a search lasts
            14 ms, or less if the deadline is nearer.
        every_frame: Whether to search even on frames whose keys come too early to have an effect.
        patient: Whether to press keys only while the fighter has control. MctsAi does not wait.
        exploration: The constant C of UCB1.
        expand_after: The number of visits after which a leaf is expanded.
        depth: The maximum depth of the tree.
        horizon: The length of a playout, in frames.
    """

    @validate_call
    def __init__(
        self,
        iterations: IterationCount | None = None,
        ms: Milliseconds | None = None,
        every_frame: bool = False,
        patient: bool = False,
        exploration: Weight = 3.0,
        expand_after: VisitCount = 10,
        depth: Depth = 2,
        horizon: HorizonFrames = 60,
    ) -> None:
        self.budget, self.horizon_frames = SearchBudget(iterations, ms), horizon
        self.tree = SearchTree(exploration, expand_after, depth)
        self._should_search_every_frame, self._should_wait_for_control = every_frame, patient

    def game_start(self, game: Briefing) -> None:
        """Create the search for this game's simulator."""
        self.search = MctsSearch(self.simulator, self.tree, self.horizon_frames)

    def act(self, observation: Observation) -> Action | None:
        """Search from the predicted state, and return the most visited action or None."""
        can_press_keys = (
            observation.can_act if self._should_wait_for_control else not observation.busy
        )
        if not (can_press_keys or self._should_search_every_frame):
            return None
        state = observation.predict()
        if not (
            self._should_search_every_frame or observation.control or _is_about_to_act(state.me)
        ):
            return None
        self.search.set_root(state)
        self.budget.run_search(self.search.run_iterations, observation.time_left)
        statistics = self.tree.get_root_statistics()
        if observation.control:  # A note for every search would triple a replay's size.
            self.note(format_root_statistics(statistics))
        return statistics[0].action if statistics and can_press_keys else None
