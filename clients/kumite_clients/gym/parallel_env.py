"""The PettingZoo environment in which two learners play each other."""

from typing import Any

import numpy as np
from gymnasium.utils.seeding import np_random
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from kumite_clients.gym.argument_validation import encode_action_index
from kumite_clients.gym.rendering import ENV_METADATA, RoundRenderer
from kumite_clients.gym.round_batch import (
    EnvSettings,
    RoundBatch,
    create_action_space,
    create_observation_space,
)
from kumite_clients.gym.step_kernels import PlayerType
from kumite_engine.errors import KumiteError

_AGENTS = ("player_0", "player_1")
#: PettingZoo's API tests require every environment to accept these options.
_API_TEST_OPTIONS = {"options": 1}

#: A value for each agent, by the agent's name.
type AgentDict[T] = dict[str, T]


class KumiteParallelEnv(ParallelEnv):  # type: ignore[misc]
    """Two learners, ``player_0`` and ``player_1``, who act simultaneously. An episode is one round.

    Args:
        render_mode: "rgb_array", "ansi", "human" or None.
        **settings: The fields of `EnvSettings`. `side` and the first `character` are those of
            ``player_0``. Without `frames`, a step lasts until either learner can act.
    """

    metadata = ENV_METADATA | {"name": "kumite_v0"}

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.possible_agents, self.render_mode = list(_AGENTS), render_mode
        self.agents: list[str] = []
        self.observation_spaces = {agent: create_observation_space() for agent in _AGENTS}
        self.action_spaces = {agent: create_action_space() for agent in _AGENTS}
        self._batch = RoundBatch(EnvSettings(**settings), PlayerType.LEARNER)
        self._renderer = RoundRenderer(self._batch, render_mode, _AGENTS)
        self._rng = np_random()[0]

    def observation_space(self, agent: str) -> Any:
        """Return the observation space of `agent`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        """Return the action space of `agent`."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[AgentDict[NDArray[np.float32]], AgentDict[dict[str, Any]]]:
        """Start a new round, and return each agent's observation and info.

        Args:
            seed: Seeds the choice of sides. None continues the random sequence.
            options: New values for fields of `EnvSettings`, which also apply to later episodes.
        """
        self._rng = self._rng if seed is None else np_random(seed)[0]
        self._batch.reset(self._rng, None if options == _API_TEST_OPTIONS else options)
        self.agents = list(_AGENTS)
        return self._copy_observations(), self._build_infos()

    def step(self, actions: AgentDict[int]) -> tuple[AgentDict[Any], ...]:
        """Play each agent's item of `actions`, which is an index into `ACTIONS`.

        Returns:
            Each agent's observation, reward, termination, truncation and info. The rewards sum to
            0, and an info has the agent's ``action_mask``.

        Raises:
            KumiteError: If `actions` is invalid, or if no round is in progress.
        """
        if not self.agents:
            raise KumiteError(
                "no round is in progress; call reset before the first step and after each round",
                "invalid_state",
            )
        if actions.keys() != self.action_spaces.keys():
            raise KumiteError(
                f"actions must have the keys {list(_AGENTS)}, got {list(actions)}",
                "invalid_argument",
            )
        self._batch.action_indices[:] = [encode_action_index(actions[agent]) for agent in _AGENTS]
        self._batch.step()
        if self.render_mode == "human":
            self.render()
        reward, is_terminated = self._batch.rewards.item(), self._batch.terminated.item()
        self.agents = [] if is_terminated else self.agents
        return (
            self._copy_observations(),
            dict(zip(_AGENTS, (reward, -reward), strict=True)),
            dict.fromkeys(_AGENTS, is_terminated),
            dict.fromkeys(_AGENTS, False),
            self._build_infos(),
        )

    def render(self) -> Any:
        """Return an image or text of the current frame, or print it, as `render_mode` selects."""
        return self._renderer.render_round()

    def _copy_observations(self) -> AgentDict[NDArray[np.float32]]:
        return dict(zip(_AGENTS, self._batch.features.copy(), strict=True))

    def _build_infos(self) -> AgentDict[dict[str, Any]]:
        masks = self._batch.compute_action_masks().view(np.int8)
        return {agent: {"action_mask": mask} for agent, mask in zip(_AGENTS, masks, strict=True)}
