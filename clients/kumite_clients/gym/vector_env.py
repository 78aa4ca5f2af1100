"""The Gymnasium vector environment, which steps many rounds in one compiled call."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from kumite_clients.gym.argument_validation import encode_action_indices
from kumite_clients.gym.rendering import ENV_METADATA, RoundRenderer
from kumite_clients.gym.round_batch import (
    COMPILED_OPPONENTS,
    EnvSettings,
    RoundBatch,
    create_action_space,
    create_observation_space,
)
from kumite_engine.argument_validation import require_integer
from kumite_engine.errors import KumiteError

#: An array with one row for each round.
type BatchArray = NDArray[Any]


class KumiteVectorEnv(VectorEnv[BatchArray, BatchArray, BatchArray]):
    """Many rounds of one learner against a compiled opponent.

    A round that has ended restarts on the next step, which ignores that round's action.

    Args:
        num_envs: The number of simultaneous rounds.
        opponent: "idle", "random" or "machete".
        render_mode: "rgb_array", "ansi", "human" or None.
        max_episode_steps: The number of steps after which an episode is truncated, or None.
        **settings: The fields of `EnvSettings`.
    """

    metadata = ENV_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        opponent: str = "machete",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(opponent, str) or opponent.lower() not in COMPILED_OPPONENTS:
            raise KumiteError(
                f"opponent must be one of {', '.join(COMPILED_OPPONENTS)}, got {opponent!r}; "
                'for any other AI, pass vectorization_mode="async" to make_vec',
                "invalid_argument",
            )
        if max_episode_steps is not None:
            require_integer("max_episode_steps", max_episode_steps, 1)
        self._batch = RoundBatch(
            EnvSettings(**settings), COMPILED_OPPONENTS[opponent.lower()], num_envs
        )
        self._renderer = RoundRenderer(self._batch, render_mode, ("learner", opponent))
        self.num_envs, self.render_mode = num_envs, render_mode
        self._max_episode_steps = max_episode_steps
        #: The number of steps in each current episode, or -1 if the next step restarts it.
        self._step_counts = np.zeros(num_envs, np.int64)
        self.single_observation_space = create_observation_space()
        self.single_action_space = create_action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[BatchArray, dict[str, Any]]:
        """Restart every round, and return the first observations and an empty info dictionary.

        Args:
            seed: Seeds the choice of sides and the opponent. None continues the random sequence.
            options: New values for fields of `EnvSettings`, which also apply to later episodes.
        """
        if options and "reset_mask" in options:
            raise KumiteError(
                "reset_mask is not supported, because a finished round restarts on the next step",
                "unsupported",
            )
        super().reset(seed=seed)
        self._batch.reset(self.np_random, options)
        self._step_counts[:] = 0
        return self._batch.features.copy(), {}

    def step(
        self, actions: BatchArray
    ) -> tuple[BatchArray, BatchArray, BatchArray, BatchArray, dict[str, Any]]:
        """Play one of `actions`, which are indices into `ACTIONS`, in each round.

        Returns:
            The observations, rewards, terminations and truncations, and the info. If any round has
            ended, ``info["hp"]`` has the learner's and the opponent's HP in the rows that
            ``info["_hp"]`` marks.
        """
        batch = self._batch
        batch.action_indices[:] = encode_action_indices(actions, self.num_envs)
        batch.step()
        terminations = batch.terminated.copy()
        info = (
            {"hp": batch.get_final_hp(), "_hp": terminations.copy()} if terminations.any() else {}
        )
        return (
            batch.features.copy(),
            batch.rewards.copy(),
            terminations,
            self._apply_step_limit(),
            info,
        )

    def _apply_step_limit(self) -> NDArray[np.bool_]:
        """Count a step, end the episodes that reach `max_episode_steps`, and return their mask."""
        if self._max_episode_steps is None:
            return np.zeros(self.num_envs, np.bool_)
        self._step_counts += 1
        truncations = self._step_counts >= self._max_episode_steps
        self._batch.end_rounds(truncations)
        self._step_counts[truncations | self._batch.terminated] = -1
        return truncations

    def action_masks(self) -> NDArray[np.bool_]:
        """Return, for each round and each of `ACTIONS`, whether the learner can start it now."""
        return self._batch.compute_action_masks()

    def render(self) -> Any:
        """Return a tuple with an image or text of each round. "human" prints the first round."""
        round_indices = range(1 if self.render_mode == "human" else self.num_envs)
        return self.render_mode and tuple(map(self._renderer.render_round, round_indices))
