"""Mirrored MCTS: each fighter has its own tree, and each playout updates both trees.

The search is from Vu, "Building a Strong Fighting Game Player" (2016), section 4.1.2. The default
`PlayoutConfig` gives exactly that search. The other values add the thesis's proposed future work,
and playing for a target HP lead.
"""

from typing import Any, NamedTuple, cast

from kumite_clients.rl.move_prior import (
    MovePrior,
    MovePriorRecord,
    record_action_value,
    record_visit,
    sample_playout_action,
    select_top_actions,
)
from kumite_clients.search.mcts import pad_plan, select_plan
from kumite_clients.search.opponent_model import (
    OpponentModelRecord,
    sample_opponent_action,
    update_opponent_model,
)
from kumite_clients.search.tree import (
    MAX_DEPTH,
    ROOT,
    SEARCHING_PLAYER,
    SearchTree,
    TreeRecord,
    backpropagate,
    reset_tree,
)
from kumite_engine.actions import GROUND_ACTIONS
from kumite_engine.fighter import can_start_action, is_action_allowed, start_action
from kumite_engine.frame import play_frame
from kumite_engine.jit import inline, kernel, unlikely
from kumite_engine.pickling import RecordOwner
from kumite_engine.playout import (
    copy_state,
    get_key_queue,
    hp_lead,
    list_actions,
    press,
    start_next_action,
)
from kumite_engine.records import (
    Array,
    IntArray,
    MatchupRecord,
    StateRecord,
    allocate_records,
    create_int_array,
)
from kumite_engine.rng import RngRecord, roll
from kumite_engine.simulator import Simulator
from kumite_engine.state import State, StateBuffer

#: A playout that waits for projectiles ends after this many frames.
_MAX_EXTENDED_FRAMES = 180
#: The integer that represents a probability of 1.
_PROBABILITY_SCALE = 1 << 20


class PlayoutConfig(NamedTuple):
    """The policies, the length and the objective of a playout."""

    #: The length of a playout, in frames.
    horizon_frames: int = 60
    #: Whether a playout continues past `horizon_frames` while a projectile is in flight.
    waits_for_projectiles: bool = False
    #: The fraction of playouts in which the opponent follows the opponent model, and not its tree.
    opponent_model_probability: float = 0.0
    #: Beyond its tree, the searching player samples this many actions and takes the one that the
    #: move prior values most. With 0, it takes random actions.
    prior_sample_count: int = 0
    #: The value of one point of energy, in HP.
    energy_weight: float = 0.0
    #: Whether to minimise the distance from a target HP lead, instead of maximising the lead.
    has_target_lead: bool = False
    #: With a target lead, the value of each HP of damage dealt.
    damage_weight: float = 0.0


class SearchRecord:
    """The state of one search, apart from its trees."""

    config: PlayoutConfig
    #: The latest observed state.
    delayed_state: StateRecord
    #: The current state, as predicted from `delayed_state`.
    root_state: StateRecord
    playout_state: StateRecord
    #: The number of actions that each tree chooses from.
    own_action_count: int
    opponent_action_count: int
    target_lead: float


@inline
def _evaluate_state(state: StateRecord, config: PlayoutConfig, target_lead: float) -> float:
    """Return the value of `state` for the searching player, in HP."""
    fighter, opponent = state.fighters[state.side & 1], state.fighters[1 - (state.side & 1)]
    if config.has_target_lead:
        return -abs(hp_lead(state) - target_lead) - config.damage_weight * opponent.hp
    return hp_lead(state) + config.energy_weight * (fighter.energy - opponent.energy)


@inline
def _apply_opponent_model(
    model: OpponentModelRecord, state: StateRecord, matchup: MatchupRecord, rng: RngRecord
) -> int:
    """Sample the opponent's action. Return its key queue, or start it directly and return 0."""
    side = 1 - (state.side & 1)
    opponent, character = state.fighters[side], matchup.characters[side]
    action = sample_opponent_action(model, state, character, rng)
    if character.moves[action].control:
        return get_key_queue(action, opponent)
    # The model has already recorded the frames of the command, as decisions to do nothing.
    if is_action_allowed(opponent, character, action):
        start_action(opponent, character, action)
    return 0


@inline
def _run_playout(
    search: SearchRecord,
    matchup: MatchupRecord,
    prior: MovePriorRecord,
    model: OpponentModelRecord,
    recent_keys: IntArray,
    own_plan: IntArray,
    opponent_plan: IntArray,
    uses_model: bool,
    rng: RngRecord,
) -> float:
    """Play both plans, and return the change in the state's value since the current frame.

    With `uses_model`, the opponent follows `model` instead of `opponent_plan`. The playout then
    starts from the delayed state, and replays the searching player's `recent_keys` first.
    """
    state, config, side = search.playout_state, search.config, search.root_state.side & 1
    fighter, opponent = state.fighters[side], state.fighters[1 - side]
    own_character, opponent_character = matchup.characters[side], matchup.characters[1 - side]
    frame = -len(recent_keys) if uses_model else 0
    copy_state(search.delayed_state if uses_model else search.root_state, state)
    own_keys = opponent_keys = own_index = opponent_index = 0
    initial_value = 0.0
    while frame < config.horizon_frames or (
        config.waits_for_projectiles and state.projectile_count and frame < _MAX_EXTENDED_FRAMES
    ):
        if unlikely(frame == 0):
            # The fighter is known to have control now, so a sample in which it has none is wrong.
            if not fighter.control:
                copy_state(search.root_state, state)
                own_keys = opponent_keys = 0
            initial_value = _evaluate_state(state, config, search.target_lead)
        if frame < 0:
            own_keys = recent_keys[frame] & 127
        elif unlikely(can_start_action(fighter, own_character)) and not own_keys:
            if own_index < len(own_plan):
                own_keys, own_index = start_next_action(
                    fighter, own_character, own_plan, own_index, rng
                )
            elif config.prior_sample_count and fighter.control:
                own_keys = get_key_queue(
                    sample_playout_action(
                        prior, state, own_character, config.prior_sample_count, rng
                    ),
                    fighter,
                )
        if unlikely(can_start_action(opponent, opponent_character)) and not opponent_keys:
            if uses_model:
                opponent_keys = _apply_opponent_model(model, state, matchup, rng)
            elif opponent_index < len(opponent_plan):
                opponent_keys, opponent_index = start_next_action(
                    opponent, opponent_character, opponent_plan, opponent_index, rng
                )
        p1_keys, p2_keys = (opponent_keys, own_keys) if side else (own_keys, opponent_keys)
        play_frame(state, matchup, p1_keys, p2_keys)
        own_keys >>= 8
        opponent_keys >>= 8
        frame += 1
    return _evaluate_state(state, config, search.target_lead) - initial_value


@kernel
def _set_root(
    search_array: Array[SearchRecord],
    delayed_array: Array[StateRecord],
    own_tree_array: Array[TreeRecord],
    opponent_tree_array: Array[TreeRecord],
    matchup_array: Array[MatchupRecord],
    prior_array: Array[MovePriorRecord],
    recent_keys: IntArray,
    own_actions: IntArray,
    opponent_actions: IntArray,
    rng_array: Array[RngRecord],
) -> None:
    search, matchup, root_state = search_array[0], matchup_array[0], search_array[0].root_state
    copy_state(delayed_array[0], search.delayed_state)
    copy_state(delayed_array[0], root_state)
    press(root_state, matchup, recent_keys, recent_keys[:0], len(recent_keys))
    legal_actions = own_actions[: list_actions(root_state, matchup, root_state.side, own_actions)]
    search.own_action_count = select_top_actions(
        prior_array[0], root_state, legal_actions, rng_array[0]
    )
    search.opponent_action_count = list_actions(
        root_state, matchup, 1 - root_state.side, opponent_actions
    )
    # Each tree holds values for its own fighter.
    reset_tree(own_tree_array, own_actions[: search.own_action_count], SEARCHING_PLAYER)
    reset_tree(
        opponent_tree_array, opponent_actions[: search.opponent_action_count], SEARCHING_PLAYER
    )


@kernel
def _run_iterations(
    search_array: Array[SearchRecord],
    own_tree_array: Array[TreeRecord],
    opponent_tree_array: Array[TreeRecord],
    matchup_array: Array[MatchupRecord],
    prior_array: Array[MovePriorRecord],
    model_array: Array[OpponentModelRecord],
    recent_keys: IntArray,
    own_actions: IntArray,
    opponent_actions: IntArray,
    own_plan: IntArray,
    opponent_plan: IntArray,
    rng_array: Array[RngRecord],
    iteration_count: int,
) -> None:
    search, rng = search_array[0], rng_array[0]
    own_tree, opponent_tree = own_tree_array[0], opponent_tree_array[0]
    own_actions = own_actions[: search.own_action_count]
    opponent_actions = opponent_actions[: search.opponent_action_count]
    for _ in range(iteration_count):
        # 1. Selection and 2. expansion, in each tree.
        own_leaf_index, own_length = select_plan(own_tree, own_actions, rng, own_plan)
        if not search.config.prior_sample_count:
            own_length = pad_plan(own_plan, own_length, own_actions, rng)
        uses_model = (
            roll(rng, _PROBABILITY_SCALE)
            < search.config.opponent_model_probability * _PROBABILITY_SCALE
        )
        opponent_leaf_index = opponent_length = 0
        if not uses_model:
            opponent_leaf_index, opponent_length = select_plan(
                opponent_tree, opponent_actions, rng, opponent_plan
            )
            opponent_length = pad_plan(opponent_plan, opponent_length, opponent_actions, rng)
        # 3. Playout.
        reward = _run_playout(
            search,
            matchup_array[0],
            prior_array[0],
            model_array[0],
            recent_keys,
            own_plan[:own_length],
            opponent_plan[:opponent_length],
            uses_model,
            rng,
        )
        # 4. Backpropagation. The game is zero-sum.
        backpropagate(own_tree, own_leaf_index, reward, -reward)
        if not uses_model:
            backpropagate(opponent_tree, opponent_leaf_index, -reward, reward)


@kernel
def _update_prior(
    search_array: Array[SearchRecord],
    prior_array: Array[MovePriorRecord],
    tree_array: Array[TreeRecord],
) -> None:
    prior, state, nodes = prior_array[0], search_array[0].root_state, tree_array[0].nodes
    record_visit(prior, state)
    for offset in range(nodes[ROOT].visited_child_count):
        child = nodes[nodes[ROOT].first_child_index + offset]
        record_action_value(prior, state, child.action, child.mean_value)


class MirroredSearch(RecordOwner):
    """The search and the opponent model for one game.

    Args:
        simulator: Supplies the matchup and the RNG.
        trees: The searching player's tree and the opponent's tree.
        config: The settings of the playouts.
        prior: Selects the actions that the searching player considers.
    """

    def __init__(
        self,
        simulator: Simulator,
        trees: tuple[SearchTree, SearchTree],
        config: PlayoutConfig,
        prior: MovePrior,
    ) -> None:
        self._search_array = allocate_records(SearchRecord)
        cast(Any, self._search_array)["config"] = config
        self._prior_array, self._model_array = prior.array, allocate_records(OpponentModelRecord)
        self._matchup_array, self._rng_array = simulator.matchup_array, simulator.rng_array
        self._delayed_state, self._recent_keys = StateBuffer(), create_int_array(())
        #: Each of these pairs is for the searching player and then its opponent.
        self._tree_arrays = (trees[0].array, trees[1].array)
        self._actions = (create_int_array(GROUND_ACTIONS), create_int_array(GROUND_ACTIONS))
        self._plans = (create_int_array(range(MAX_DEPTH)), create_int_array(range(MAX_DEPTH)))

    def observe_state(self, state: State) -> None:
        """Update the opponent model. Call this with the delayed `state` of every frame."""
        self._delayed_state.load_state(state)
        update_opponent_model(self._model_array, self._delayed_state.array, self._matchup_array)

    def set_target_lead(self, target_lead: float) -> None:
        """Set the HP lead to play for, if `PlayoutConfig.has_target_lead` is true."""
        cast(Any, self._search_array)["target_lead"] = target_lead

    def set_root(self, state: State, recent_keys: bytes) -> None:
        """Start a new search from the delayed `state` and the player's `recent_keys` since then."""
        self._delayed_state.load_state(state)
        self._recent_keys = create_int_array(recent_keys)
        _set_root(
            self._search_array,
            self._delayed_state.array,
            *self._tree_arrays,
            self._matchup_array,
            self._prior_array,
            self._recent_keys,
            *self._actions,
            self._rng_array,
        )

    def run_iterations(self, iteration_count: int) -> None:
        """Add `iteration_count` playouts to the trees."""
        _run_iterations(
            self._search_array,
            *self._tree_arrays,
            self._matchup_array,
            self._prior_array,
            self._model_array,
            self._recent_keys,
            *self._actions,
            *self._plans,
            self._rng_array,
            iteration_count,
        )

    def update_prior(self) -> None:
        """Train the move prior on the mean value of each root action of this search."""
        _update_prior(self._search_array, self._prior_array, self._tree_arrays[0])
