"""The controller that chooses both fighters' keys, and the AI that connects it to each seat."""

from kumite_clients.arcs.model import Arc
from kumite_clients.puppet.config import Method, PuppetConfig
from kumite_clients.puppet.feasibility import find_feasibility_warnings
from kumite_clients.puppet.search.hill_climbing import CostConfig, HillClimbingSearch
from kumite_clients.puppet.search.joint_state import JointState
from kumite_clients.puppet.search.pm_mcts import PmMctsSearch
from kumite_clients.puppet.state_tracker import StateTracker
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_clients.search.budget import SearchBudget
from kumite_clients.search.tree import SearchTree
from kumite_engine.actions import Keys
from kumite_engine.errors import KumiteError
from kumite_engine.simulator import Simulator

PLAYER_NAMES = ("puppet 1", "puppet 2")
#: The interval at which a live controller checks whether the arc's files have changed.
_RELOAD_INTERVAL_FRAMES = 15
#: A lookup table, which is faster than calling `Keys`.
_KEYS_BY_VALUE = tuple(map(Keys, range(128)))


class PuppetController:
    """Chooses the keys of both fighters, so that P1's HP lead follows an arc.

    Args:
        config: The arc and the search settings.
        starting_hp: Each fighter's HP at the start of a round, or None in the timed mode.
        should_reload: Whether to reload the arc when one of its CSV files changes.

    Attributes:
        seat_ais: The AIs to play in seats 1 and 2.
        round_arc: The arc of the current round, including its splices and reloads.
    """

    def __init__(
        self, config: PuppetConfig, starting_hp: int | None, *, should_reload: bool = False
    ) -> None:
        self.seat_ais = (PuppetSeatAI(self), PuppetSeatAI(self))
        self._config, self._starting_hp, self._should_reload = config, starting_hp, should_reload
        self._arc_loader = config.create_arc_loader(starting_hp)
        self._budget = SearchBudget(config.iteration_count)

    def start_round(self, simulator: Simulator) -> None:
        """Reset the controller for a new round. `simulator` must have P1's point of view."""
        self._simulator = simulator
        self.state_tracker = StateTracker(simulator, simulator.start(self._starting_hp or 0))
        self._frame, self._next_reload_frame, self._keys = -1, _RELOAD_INTERVAL_FRAMES, (0, 0)
        self._root = JointState()
        self._reset_search()
        self._active_arc: Arc | None = None
        self.round_arc = self._plan.schedule.spliced_arc

    def _reset_search(self) -> None:
        """Create the target plan and the search for the arc that was loaded last."""
        config, simulator = self._config, self._simulator
        self._plan = plan = config.create_target_plan(self._arc_loader.schedule, self._starting_hp)
        self._search: PmMctsSearch | HillClimbingSearch
        if config.method is Method.PM_MCTS:
            self._search = PmMctsSearch(
                simulator,
                self._root,
                SearchTree(
                    config.exploration_constant, config.expansion_visit_count, config.max_depth
                ),
                config.error_scale,
                config.discount_rate,
            )
        else:
            cost_config = CostConfig(
                horizon_frames=config.horizon_frames,
                # With a knock-out, the target for the total HP sets the rate of damage.
                damage_reward=config.damage_reward if plan.starting_hp is None else 0.0,
                repeat_penalty=config.repeat_penalty,
                winner_side=plan.winner_side,
                knockout_frame=plan.knockout_frame,
            )
            biases = [
                persona.create_bias(character)
                for persona, character in zip(config.personas, simulator.characters, strict=True)
            ]
            self._search = HillClimbingSearch(simulator, self._root, cost_config, biases)

    def choose_keys(self, seat_ai: PuppetSeatAI, observation: Observation) -> Keys:
        """Return the keys of `seat_ai` for the frame of `observation`.

        The first call for a frame runs the search, and chooses the keys of both seats.
        """
        side = seat_ai.game.side
        self.state_tracker.record_observation(side, observation)
        if observation.frame > self._frame:
            self._frame = observation.frame
            self._update_targets(seat_ai)
            self._root.load_state(self.state_tracker.get_state_before(self._frame))
            self._search.choose_actions(self._targets, self._budget, observation.time_left)
            self._keys = self._root.pop_keys()
        self.state_tracker.record_sent_keys(side, observation.frame, self._keys[side])
        return _KEYS_BY_VALUE[self._keys[side]]

    def _update_targets(self, seat_ai: PuppetSeatAI) -> None:
        """Apply any reload or splice of the arc, and report it to spectators through `seat_ai`."""
        if self._should_reload and self._frame >= self._next_reload_frame:
            self._next_reload_frame = self._frame + _RELOAD_INTERVAL_FRAMES
            try:
                if self._arc_loader.reload_if_changed():
                    self._reset_search()
                    new_arc = self._plan.schedule.spliced_arc
                    self.round_arc = self.round_arc.splice_with(new_arc, self._frame)
                    warnings = find_feasibility_warnings(self._plan, self._simulator.characters)
                    seat_ai.note(next(warnings, "following the new arc"))
            except (KumiteError, OSError) as error:
                # A note is short, so it omits the file's directory.
                seat_ai.note(f"keeping the old arc: {str(error).rpartition('/')[2]}")
        if (arc := self._plan.schedule.get_arc(self._frame)) is not self._active_arc:
            self._active_arc, self._targets = arc, self._plan.create_frame_targets(arc)
            seat_ai.show_target(self.round_arc.hp_lead)


class PuppetSeatAI(AI):
    """The AI in one seat, which forwards its hooks to the shared `controller`."""

    def __init__(self, controller: PuppetController) -> None:
        self._controller = controller

    def round_start(self, number: int) -> None:
        """Reset the controller, if this AI is P1."""
        if self.game.side == 0:
            self._controller.start_round(self.simulator)

    def act(self, observation: Observation) -> Keys:
        """Return the keys that the controller chooses for this seat."""
        return self._controller.choose_keys(self, observation)
