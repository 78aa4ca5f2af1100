"""The settings, the spaces and the buffers that all environments share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from kumite_clients.gym.argument_validation import encode_action_index
from kumite_clients.gym.step_kernels import (
    BatchConfigRecord,
    PlayerType,
    RoundRecord,
    copy_opponent_view,
    reset_rounds,
    step_rounds,
    write_action_masks,
)
from kumite_clients.sdk.encoding import ACTION_COUNT, FEATURE_COUNT, FEATURE_LIMIT
from kumite_engine.actions import GROUND_ACTIONS
from kumite_engine.argument_validation import require_integer
from kumite_engine.constants import ROUND_FRAMES
from kumite_engine.errors import KumiteError
from kumite_engine.hp import clamp_hp
from kumite_engine.match_factory import create_match
from kumite_engine.pickling import RecordOwner
from kumite_engine.records import allocate_records, create_int_array
from kumite_engine.results import swap_if
from kumite_engine.simulator import Simulator
from kumite_engine.state import State, StateBuffer

#: The built-in AIs that have a compiled implementation, by name.
COMPILED_OPPONENTS = {
    "idle": PlayerType.IDLE,
    "random": PlayerType.RANDOM,
    "machete": PlayerType.MACHETE,
}
MAX_BATCH_SIZE = 65_536


@dataclass(frozen=True, kw_only=True)
class EnvSettings:
    """The keyword arguments of every environment. `create_match` validates the first four."""

    character: str | Sequence[str] | None = None
    characters: Path | str | None = None
    #: None selects the default HP, or no limit if `timed`.
    hp: int | None = None
    timed: bool = False
    #: The number of frames in a step, or None for a step that lasts until a learner can act.
    frames: int | None = None
    #: The learner's side: 0 for P1, 1 for P2, or None for a random side in each round.
    side: int | None = None
    #: Whether learners observe the delayed state, as they would in a match.
    delay: bool = True

    def __post_init__(self) -> None:
        if self.frames is not None:
            require_integer("frames", self.frames, 1, ROUND_FRAMES)
        if self.side is not None:
            require_integer("side", self.side, 0, 1)

    def apply_options(self, options: Mapping[str, Any]) -> EnvSettings:
        """Return these settings with the `options` of ``reset`` applied."""
        names = [field.name for field in fields(self)]
        if unknown_names := [name for name in options if name not in names]:
            raise KumiteError(
                f"reset has no option {unknown_names[0]!r}; its options are {', '.join(names)}",
                "invalid_argument",
            )
        # `hp` and `timed` exclude each other, so a new value of one clears the other.
        field_updates = dict(options)
        if options.get("timed"):
            field_updates.setdefault("hp", None)
        elif options.get("hp") is not None:
            field_updates["timed"] = False
        return replace(self, **field_updates)


def create_observation_space() -> spaces.Space[Any]:
    """Return the space of one learner's feature vectors."""
    return spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, (FEATURE_COUNT,), np.float32)


def create_action_space() -> spaces.Discrete[np.int64]:
    """Return the space of one learner's action indices."""
    return spaces.Discrete(ACTION_COUNT)


class RoundBatch(RecordOwner):
    """`round_count` rounds with `settings`, between a learner and a player of `opponent_type`.

    Attributes:
        action_indices: The action of each learner of each round, which `step` reads.
        features: The observation of each learner of each round.
        rewards: The latest reward of the first learner of each round.
        terminated: Whether each round ended in the latest step.
    """

    def __init__(
        self, settings: EnvSettings, opponent_type: PlayerType, round_count: int = 1
    ) -> None:
        require_integer("num_envs", round_count, 1, MAX_BATCH_SIZE)
        self._opponent_type = opponent_type
        self._rounds: Any = allocate_records(RoundRecord, round_count)
        self._config_array: Any = allocate_records(BatchConfigRecord)
        self._apply_settings(settings)
        learner_count = round_count * (2 if opponent_type is PlayerType.LEARNER else 1)
        self.action_indices = np.zeros(learner_count, np.int64)
        self.features = np.zeros((learner_count, FEATURE_COUNT), np.float32)
        self.rewards, self.terminated = np.zeros(round_count), np.zeros(round_count, np.bool_)
        self._action_buffer, self._state_buffer = create_int_array(GROUND_ACTIONS), StateBuffer()
        self._has_been_reset = False

    @cached_property
    def first_key_queues(self) -> Any:
        """A view of the first round's key queues, indexed by player."""
        return self._rounds["key_queues"][0]

    @cached_property
    def _step_arguments(self) -> Any:
        outputs = (self.features.ravel(), self.rewards, self.terminated.view(np.int8))
        return (self._rounds, self._config_array, self.action_indices, *outputs)

    def _apply_settings(self, settings: EnvSettings) -> None:
        match = create_match(
            settings.character, settings.characters, settings.hp, settings.timed, rounds=1, seed=0
        )
        self.settings, self.match, config = settings, match, self._config_array
        config["opponent_type"] = self._opponent_type
        # A Python opponent must be called on every frame, so its caller counts the frames.
        config["frames_per_step"] = (
            1 if self._opponent_type is PlayerType.PYTHON else settings.frames or 0
        )
        config["has_hp_limit"] = match.hp is not None
        config["is_delay_disabled"] = not settings.delay
        config["learner_side"] = -1 if settings.side is None else settings.side
        for side in (0, 1):
            simulator = Simulator(*swap_if(match.characters, side))
            config["matchups"][0, side] = simulator.matchup
            config["initial_states"][0, side] = simulator.start(match.hp or 0).record()

    def reset(self, rng: np.random.Generator, options: Mapping[str, Any] | None) -> None:
        """Restart every round with a seed from `rng`. `options` change the settings from now on."""
        if options:
            self._apply_settings(self.settings.apply_options(options))
        self._config_array["rng"]["word"], self._has_been_reset = (
            rng.bit_generator.random_raw(),
            True,
        )
        reset_rounds(self._rounds, self._config_array, cast(Any, self.features.ravel()))
        self.terminated[:] = False

    def step(self) -> bool:
        """Advance every round, and return whether the first round's first learner can now act.

        Raises:
            KumiteError: If `reset` has not been called, or an action index is out of range.
        """
        if not self._has_been_reset:
            raise KumiteError("call reset before step", "invalid_state")
        if (step_status := step_rounds(*self._step_arguments)) < 0:
            for action_index in self.action_indices.tolist():
                encode_action_index(action_index)  # Raises for the index that is out of range.
        return step_status > 0

    def end_rounds(self, mask: NDArray[np.bool_]) -> None:
        """End the rounds that `mask` selects, so that the next step restarts them."""
        self._rounds["is_over"][mask] = 1

    def compute_action_masks(self) -> NDArray[np.bool_]:
        """Return a row for each learner of each round, which is True for each possible action."""
        masks = np.empty((len(self.action_indices), ACTION_COUNT), np.bool_)
        flat_masks = cast(Any, masks.view(np.int8).ravel())
        write_action_masks(self._rounds, self._config_array, self._action_buffer, flat_masks)
        return masks

    def get_learner_side(self, index: int = 0) -> int:
        """Return the side of the first learner in the round at `index`."""
        return int(self._rounds["learner_side"][index])

    def get_state(self, index: int = 0) -> State:
        """Return the current state of the round at `index`, without the delay."""
        self._state_buffer.array[0] = self._rounds["game"]["current_state"][index]
        return self._state_buffer.read_state()

    def get_opponent_view(self) -> tuple[State, bool]:
        """Return the opponent's delayed state in the first round, and whether it has control."""
        has_control = copy_opponent_view(self._rounds, self._state_buffer.array)
        return self._state_buffer.read_state(), has_control != 0

    def get_final_hp(self) -> NDArray[np.int32]:
        """Return the first learner's and its opponent's HP in each round, or 0s if it continues."""
        indices, hp = self.terminated.nonzero()[0], np.zeros((len(self.terminated), 2), np.int32)
        hp_by_side = self._rounds["game"]["current_state"]["fighters"]["hp"][indices]
        is_learner_p2 = self._rounds["learner_side"][indices, None]
        hp[indices] = np.where(is_learner_p2, hp_by_side[:, ::-1], hp_by_side)
        return clamp_hp(hp, self.match.hp is not None)
