"""`sensei`'s options, and the handicaps of its lower levels."""

import math
from typing import Annotated, Literal

from pydantic import Field, validate_call

from kumite_clients.ais.sensei.search import Candidate, SenseiSearch
from kumite_clients.ais.sensei.search_state import MAX_HORIZON_FRAMES
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_clients.search.budget import SearchBudget
from kumite_clients.search.option_types import Fraction, IterationCount, Milliseconds, Weight
from kumite_engine.actions import Keys
from kumite_engine.match import Briefing

_MAX_LEVEL = 10
#: A longer search gains little, and this leaves a third of the frame spare on a busy machine.
_DEFAULT_SEARCH_SECONDS = 0.010
#: Each level below the maximum adds this delay before an action, and this noise to its value.
_DELAY_FRAMES_PER_LEVEL, _NOISE_HP_PER_LEVEL = 2, 0.6
#: The fields of `SearchConfigRecord` that each objective sets.
_OBJECTIVES: dict[str, dict[str, object]] = {
    "win": {"own_hp_weight": 1.0, "risk_scale": 300.0, "prior_counts": (1.0, 3.0, 10.0)},
    "speedrun": {"own_hp_weight": 0.2, "risk_scale": 5000.0, "prior_counts": (5.0, 5.0, 2.0)},
}


class Sensei(AI):
    """Samples the hidden frames, models its opponent, and learns its playout policy as it searches.

    Args:
        level: The strength. Lower levels add a delay before each action, and noise to its value.
        objective: ``speedrun`` takes more risks to win sooner.
        iterations: The number of playouts per decision.
        ms: The time per decision in milliseconds. Without this or `iterations`, it is 10 ms.
        reads: Whether playouts use the opponent model.
        horizon: The minimum length of a playout, in frames.
        hold: The number of frames for which a playout holds a guard, a walk or a wait.
        discount: The discount factor per frame.
        energy: The value of one point of energy, in HP.
        temperature: The softmax temperature of its own playout policy, in HP.
        their_temperature: The softmax temperature of the opponent's playout policy, in HP.
        rate: The learning rate of TD(λ).
        trace: The λ of TD(λ).
    """

    untuned = ("level", "objective")

    @validate_call
    def __init__(
        self,
        *,
        level: Annotated[int, Field(ge=1, le=_MAX_LEVEL)] = _MAX_LEVEL,
        objective: Literal["win", "speedrun"] = "win",
        iterations: IterationCount | None = None,
        ms: Milliseconds | None = None,
        reads: bool = True,
        horizon: Annotated[int, Field(ge=1, le=MAX_HORIZON_FRAMES)] = 80,
        hold: Annotated[int, Field(ge=1, le=30)] = 4,
        discount: Annotated[float, Field(ge=0.95, le=1)] = 0.99,
        energy: Weight = 0.2,
        temperature: Weight = 0.5,
        their_temperature: Weight = 3.0,
        rate: Fraction = 0.02,
        trace: Fraction = 0.8,
    ) -> None:
        self._handicap_levels = _MAX_LEVEL - level
        self._budget = SearchBudget(iterations, ms, _DEFAULT_SEARCH_SECONDS)
        self._config = _OBJECTIVES[objective] | {
            "horizon_frames": horizon,
            "hold_frames": hold,
            "discount": discount,
            "energy_weight": energy,
            "own_temperature": temperature,
            "opponent_temperature": their_temperature,
            "learning_rate": rate,
            "trace_decay": trace,
        }
        if not reads:
            self._config["prior_counts"] = math.inf

    def game_start(self, game: Briefing) -> None:
        """Create a search with an untrained policy and an empty opponent model."""
        config = self._config | {"has_hp_limit": game.hp is not None}
        self.search = SenseiSearch(self.simulator, self._budget, config)

    def round_start(self, number: int) -> None:
        """Discard the previous round's state and pending keys. The trained models are kept."""
        self.search.reset_round()
        self._pending_keys: list[Keys] = []
        self._had_control = False

    def act(self, observation: Observation) -> Keys:
        """Return the next pending keys, after a new search if there are none."""
        self.search.add_observation(observation)
        if observation.control != self._had_control:
            self._had_control = observation.control
            delay_frames = self._handicap_levels * _DELAY_FRAMES_PER_LEVEL * observation.control
            self._pending_keys = [Keys.NONE] * delay_frames
        # Only the maximum level enters commands early and cancels attacks.
        if not self._pending_keys and (observation.control or not self._handicap_levels):
            self._pending_keys = self._choose_key_sequence(observation)
        return self._pending_keys.pop(0) if self._pending_keys else Keys.NONE

    def _choose_key_sequence(self, observation: Observation) -> list[Keys]:
        candidates = self.search.rank_candidates(observation)
        if not candidates:
            return []
        selected_candidate = (
            max(candidates, key=self._add_noise) if self._handicap_levels else candidates[0]
        )
        alternatives = [
            candidate for candidate in candidates[:2] if candidate is not selected_candidate
        ]
        description = ", ".join(
            f"{candidate.action} {candidate.mean_value:+.1f}"
            for candidate in (selected_candidate, *alternatives[:1])
        )
        self.note(f"{self.search.playout_count:,} playouts: {description}")
        # The keys of a walk, a guard or a wait are held until the next search.
        is_held = self.game.character.moves[selected_candidate.action].control
        return selected_candidate.keys + selected_candidate.keys[-1:] * is_held * (
            1 + self._handicap_levels * _DELAY_FRAMES_PER_LEVEL
        )

    def _add_noise(self, candidate: Candidate) -> float:
        """Return `candidate`'s mean value plus Gaussian noise that grows with the handicap."""
        return candidate.mean_value + self.rng.gauss(0, self._handicap_levels * _NOISE_HP_PER_LEVEL)
