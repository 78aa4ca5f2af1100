"""The learned parameters of a move prior as plain arrays, and merging those of several learners."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kumite_clients.rl.move_prior import MovePrior
from kumite_clients.rl.state_features import STATE_HASH_COUNT
from kumite_engine.actions import Action


class ModelParameters(NamedTuple):
    """A sparse copy of the table, and the network's weights.

    The field names are the names of the arrays in a checkpoint file.
    """

    #: The hashes of the visited states, ascending. The next three arrays have a row for each.
    states: NDArray[np.int32]
    visits: NDArray[np.int32]
    selections: NDArray[np.int32]
    means: NDArray[np.float32]
    weights: NDArray[np.float32]

    @classmethod
    def from_prior(cls, prior: MovePrior, baseline: ModelParameters | None = None) -> Self:
        """Return a copy of `prior`'s parameters, without the rows unchanged since `baseline`."""
        new_visits = prior.rows["visits"].copy()
        if baseline is not None:
            new_visits[baseline.states] -= baseline.visits
        states = np.flatnonzero(new_visits).astype(np.int32)
        rows = prior.rows[states]
        means, weights = rows["means"].astype(np.float32), prior.weights.astype(np.float32)
        return cls(states, rows["visits"].copy(), rows["selections"].copy(), means, weights)

    def load_into(self, prior: MovePrior) -> None:
        """Replace the table and the network's weights of `prior` with these parameters."""
        prior.rows.view(np.uint8).fill(0)
        for field_name in ("visits", "selections", "means"):
            prior.rows[field_name][self.states] = getattr(self, field_name)
        prior.weights[:] = self.weights

    def merge_updates(
        self, updates: Sequence[ModelParameters], baseline: ModelParameters | None = None
    ) -> ModelParameters:
        """Return these parameters plus what several learners have learned independently.

        The merged table is that of one learner that saw every value. The networks are averaged.

        Args:
            updates: The final parameters of each learner.
            baseline: The parameters that every learner started from, if they were not these.
        """
        baseline_totals = _compute_totals(self if baseline is None else baseline)
        visits, selections, value_sums = merged_totals = _compute_totals(self)
        weights = np.mean([update.weights for update in updates], axis=0, dtype=np.float32)
        for update in updates:
            for merged_total, baseline_total, update_total in zip(
                merged_totals, baseline_totals, _compute_totals(update), strict=True
            ):
                merged_total[update.states] += (
                    update_total[update.states] - baseline_total[update.states]
                )
        states = np.flatnonzero(visits)
        return ModelParameters(
            states.astype(np.int32),
            visits[states].astype(np.int32),
            selections[states].astype(np.int32),
            (value_sums[states] / np.maximum(selections[states], 1)).astype(np.float32),
            weights if baseline is None else weights + (self.weights - baseline.weights),
        )

    def validate_arrays(self) -> None:
        """Check every array, because compiled code indexes and reads them without checks.

        Raises:
            ValueError: If an array has the wrong shape, dtype or values.
        """
        blank_parameters = ModelParameters.from_prior(MovePrior())
        for name, array, blank_array in zip(self._fields, self, blank_parameters, strict=True):
            shape = (len(blank_array if name == "weights" else self.states), *blank_array.shape[1:])
            if (array.shape, array.dtype) != (shape, blank_array.dtype):
                raise ValueError(
                    f'array "{name}" has shape {array.shape} and dtype {array.dtype}, '
                    f"expected {shape} and {blank_array.dtype}"
                )
        state_steps = np.diff(self.states.astype(int), prepend=-1, append=STATE_HASH_COUNT)
        for name, requirement, is_valid in (
            ("states", f"ascending, from 0 to {STATE_HASH_COUNT - 1}", state_steps > 0),
            ("visits", "positive", self.visits > 0),
            ("selections", "0 or more", self.selections >= 0),
            ("means", "finite", np.isfinite(self.means)),
            ("weights", "finite", np.isfinite(self.weights)),
        ):
            if not is_valid.all():
                raise ValueError(f'the values of array "{name}" must be {requirement}')


def _compute_totals(parameters: ModelParameters) -> list[NDArray[np.float64]]:
    """Return the visits, the selections and the sums of values, with a row for every state hash."""
    visits, selections, value_sums = (
        np.zeros(STATE_HASH_COUNT),
        *np.zeros((2, STATE_HASH_COUNT, len(Action))),
    )
    visits[parameters.states] = parameters.visits
    selections[parameters.states] = parameters.selections
    value_sums[parameters.states] = parameters.selections * parameters.means.astype(float)
    return [visits, selections, value_sums]
