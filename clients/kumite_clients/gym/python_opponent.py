"""Any AI as the opponent in an environment. For that AI, each episode is a game of one round."""

import pickle
import sys
from dataclasses import replace
from os import PathLike
from time import perf_counter
from typing import Any

import cloudpickle

from kumite_clients.gym.round_batch import RoundBatch
from kumite_clients.runner.in_process import PlayerSource, build_player
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.constants import DELAY, FPS
from kumite_engine.results import RoundResult
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.game_driver import GameDriver


def _get_module_file(module_name: str) -> str | None:
    return getattr(sys.modules.get(module_name), "__file__", None)


class PythonOpponent:
    """Runs the AI `player` as the learner's opponent in the first round of `batch`."""

    def __init__(self, player: PlayerSource, batch: RoundBatch) -> None:
        self.name, ai = build_player(player)
        self._ai_driver = AIDriver(ai)
        self._game_driver = GameDriver({1: self._ai_driver})
        self._batch = batch
        #: The opponent's keys on each frame of the episode.
        self._key_history = bytearray()
        self._spec = player if isinstance(player, AISpec | str | PathLike) else None

    def __getstate__(self) -> dict[str, Any]:
        # Plain pickle rejects a class whose file was loaded again for another environment.
        state, module_name = vars(self).copy(), type(self._ai_driver.ai).__module__
        drivers = {name: state.pop(name) for name in ("_ai_driver", "_game_driver")}
        return state | {
            "drivers": cloudpickle.dumps(drivers),
            "module": (module_name, _get_module_file(module_name)),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        module_name, module_file = state.pop("module")
        if state["_spec"] is not None and _get_module_file(module_name) != module_file:
            build_player(state["_spec"])  # A new process has not imported the AI's file yet.
        vars(self).update(pickle.loads(state.pop("drivers")), **state)

    def start_episode(self, seed: int) -> None:
        """Start a game whose match seed is `seed`. Call this after the batch has been reset."""
        briefing = replace(self._batch.match, seed=seed).create_briefing(1, 2)
        opponent_side = 1 - self._batch.get_learner_side()
        self._game_driver.start_game(lambda _: replace(briefing, side=opponent_side), round_count=1)
        self._key_history.clear()

    def play_step(self, frame_count: int | None) -> float:
        """Play `frame_count` frames, or if None until the learner can act, and return the reward.

        The step ends early if the round ends.
        """
        batch, key_history = self._batch, self._key_history
        reward, start_frame = 0.0, len(key_history)
        while True:
            (state, has_control), frame = batch.get_opponent_view(), len(key_history)
            keys = self._ai_driver.choose_keys(
                frame,
                state if frame >= DELAY else None,
                has_control,
                bytes(key_history[1 - DELAY :]),
                perf_counter() + 1 / FPS,
            )
            key_history.append(keys)
            batch.first_key_queues[1] = keys
            can_act = batch.step()
            # The learner's action applies only to the first frame of the step.
            batch.action_indices[0], reward = 0, reward + batch.rewards.item()
            if batch.terminated[0]:
                learner_hp, opponent_hp = batch.get_final_hp()[0].tolist()
                self._game_driver.end_round(
                    RoundResult.from_final_hp(frame + 1, (opponent_hp, learner_hp), batch.match.hp)
                )
                return reward
            if can_act if frame_count is None else frame + 1 - start_frame >= frame_count:
                return reward
