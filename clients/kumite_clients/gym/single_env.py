"""The Gymnasium environment in which one learner plays against any AI."""

from functools import cached_property
from typing import Any, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from kumite_clients.gym.argument_validation import encode_action_index
from kumite_clients.gym.python_opponent import PythonOpponent
from kumite_clients.gym.rendering import ENV_METADATA, RoundRenderer
from kumite_clients.gym.round_batch import (
    COMPILED_OPPONENTS,
    EnvSettings,
    RoundBatch,
    create_action_space,
    create_observation_space,
)
from kumite_clients.gym.step_kernels import PlayerType
from kumite_clients.runner.in_process import PlayerSource
from kumite_engine.errors import KumiteError
from kumite_engine.pickling import RecordOwner

type FeatureArray = NDArray[np.float32]


class KumiteEnv(RecordOwner, gymnasium.Env[FeatureArray, np.int64]):
    """One learner against any AI. An episode is one round.

    Args:
        opponent: The opposing AI, in any form that `kumite.play` accepts.
        render_mode: "rgb_array", "ansi", "human" or None.
        **settings: The fields of `EnvSettings`.
    """

    metadata = ENV_METADATA

    def __init__(
        self, opponent: PlayerSource = "machete", render_mode: str | None = None, **settings: Any
    ) -> None:
        self.observation_space = create_observation_space()
        self.action_space, self.render_mode = create_action_space(), render_mode
        name = opponent.lower() if isinstance(opponent, str) else ""
        opponent_type = COMPILED_OPPONENTS.get(name, PlayerType.PYTHON)
        self._batch = RoundBatch(EnvSettings(**settings), opponent_type)
        self._python_opponent = (
            PythonOpponent(opponent, self._batch) if opponent_type is PlayerType.PYTHON else None
        )
        names = ("learner", self._python_opponent.name if self._python_opponent else name)
        self._renderer = RoundRenderer(self._batch, render_mode, names)
        self._is_episode_active = False

    @cached_property
    def _features(self) -> FeatureArray:
        """A view of the batch's only row of features, which is cached to keep `step` fast."""
        return cast(FeatureArray, self._batch.features[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[FeatureArray, dict[str, Any]]:
        """Start a new round, and return its first observation and an empty info dictionary.

        Args:
            seed: Seeds the choice of side and the opponent. None continues the random sequence.
            options: New values for fields of `EnvSettings`, which also apply to later episodes.
        """
        super().reset(seed=seed)
        self._batch.reset(self.np_random, options)
        if self._python_opponent:
            self._python_opponent.start_episode(int(self.np_random.integers(2**53)))
        self._is_episode_active = True
        return self._features.copy(), {}

    def step(
        self, action: np.int64 | int
    ) -> tuple[FeatureArray, float, bool, bool, dict[str, Any]]:
        """Play `action`, which is an index into `ACTIONS` or an `Action` from that list.

        Returns:
            The observation, the reward, whether the round has ended, False for truncation, and the
            info. In a round's last step, ``info["hp"]`` has the learner's and the opponent's HP.

        Raises:
            KumiteError: If `action` is invalid, or if no round is in progress.
        """
        batch = self._batch
        if not self._is_episode_active:
            raise KumiteError(
                "no round is in progress; call reset before the first step and after each round",
                "invalid_state",
            )
        batch.action_indices[0] = encode_action_index(action)
        if self._python_opponent:
            reward = float(self._python_opponent.play_step(batch.settings.frames))
        else:
            batch.step()
            reward = batch.rewards.item()
        if self.render_mode == "human":
            self.render()
        if batch.terminated.item():
            self._is_episode_active = False
            return self._features.copy(), reward, True, False, {"hp": batch.get_final_hp()[0]}
        return self._features.copy(), reward, False, False, {}

    def action_masks(self) -> NDArray[np.bool_]:
        """Return, for each of `ACTIONS`, whether the learner can start that action now."""
        return self._batch.compute_action_masks().ravel()

    def render(self) -> Any:
        """Return an image or text of the current frame, or print it, as `render_mode` selects."""
        return self._renderer.render_round()
