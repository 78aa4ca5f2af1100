"""The Python interface to `sensei`'s compiled search."""

from functools import partial
from typing import Any, NamedTuple, cast

from kumite_clients.ais.sensei.search_state import SearchStateRecord, add_observation, reset_round
from kumite_clients.ais.sensei.successive_halving import (
    HalvingRecord,
    initialize_candidates,
    run_playouts,
)
from kumite_clients.sdk.action_keys import unpack_key_queue
from kumite_clients.sdk.observation import Observation
from kumite_clients.search.budget import SearchBudget
from kumite_engine.actions import Action, Keys
from kumite_engine.pickling import RecordOwner
from kumite_engine.records import allocate_records, create_int_array
from kumite_engine.simulator import Simulator
from kumite_engine.state import StateBuffer

#: `HalvingRecord.initial_width` divided by the expected number of playouts. With this ratio, two
#: candidates remain as the budget runs out.
_WIDTH_PER_PLAYOUT = 0.3
_INITIAL_PLAYOUT_ESTIMATE = 2000


class Candidate(NamedTuple):
    """An action that can start now, the keys that start it, and its mean value in HP."""

    action: Action
    keys: list[Keys]
    mean_value: float


class SenseiSearch(RecordOwner):
    """The search for one game.

    Args:
        simulator: Supplies the matchup and the RNG.
        budget: The limits of each decision.
        config: A value for each field of `SearchConfigRecord`.
    """

    def __init__(self, simulator: Simulator, budget: SearchBudget, config: dict[str, Any]) -> None:
        self._simulator, self._budget = simulator, budget
        self._search_array = allocate_records(SearchStateRecord)
        self._halving_array: Any = allocate_records(HalvingRecord)
        self._delayed_state = StateBuffer()
        #: The number of playouts in the latest decision.
        self.playout_count = 0
        #: An exponential moving average of `playout_count`.
        self._expected_playout_count: float = budget.iterations or _INITIAL_PLAYOUT_ESTIMATE
        for field_name, field_value in config.items():
            cast(Any, self._search_array)["config"][field_name] = field_value

    def reset_round(self) -> None:
        """Discard the observations of the previous round."""
        reset_round(self._search_array)

    def add_observation(self, observation: Observation) -> None:
        """Store `observation` and update the opponent model. Call this on every frame."""
        state, recent_keys = observation.basis
        self._delayed_state.load_state(state)
        add_observation(
            self._search_array,
            self._simulator.matchup_array,
            self._delayed_state.array,
            create_int_array(recent_keys),
            observation.control,
        )

    def rank_candidates(self, observation: Observation) -> list[Candidate]:
        """Return the actions that can start on the frame of `observation`, best first.

        The list is empty if keys on this frame would be too early to have an effect.
        """
        halving_array, simulator = self._halving_array, self._simulator
        kernel_arrays = (
            halving_array,
            self._search_array,
            simulator.matchup_array,
            simulator.rng_array,
        )
        if not initialize_candidates(*kernel_arrays, observation.control):
            return []
        halving_array["initial_width"] = int(_WIDTH_PER_PLAYOUT * self._expected_playout_count)
        self._budget.run_search(partial(run_playouts, *kernel_arrays), observation.time_left)
        candidate_rows = halving_array["candidates"][0][
            : halving_array["candidate_count"][0]
        ].tolist()
        self.playout_count = sum(playout_count for *_, playout_count in candidate_rows)
        self._expected_playout_count += (self.playout_count - self._expected_playout_count) / 8
        return [
            Candidate(
                Action(action),
                list(map(Keys, unpack_key_queue(key_queue))),
                total_utility / playout_count,
            )
            for action, key_queue, total_utility, playout_count in candidate_rows
            if playout_count
        ]
