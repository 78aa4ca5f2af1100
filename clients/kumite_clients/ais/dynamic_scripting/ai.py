"""Samples scripts from a weighted rule base, and adapts the weights during a game."""

from typing import Annotated

from pydantic import Field, validate_call

from kumite_clients.ais.attack_ranges import AttackRanges
from kumite_clients.ais.dynamic_scripting.rules import FALLBACK_RULES, RULES, Rule
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Action
from kumite_engine.constants import FPS
from kumite_engine.match import Briefing

_MIN_WEIGHT, _INITIAL_WEIGHT, _MAX_WEIGHT = 5.0, 100.0, 600.0
#: The weight that a used rule gains for each HP of lead gained, and the limit on one adjustment.
_REWARD_PER_HP, _MAX_REWARD = 2.0, 70.0


class DynamicScripting(AI):
    """Dynamic scripting, the method of FightingICE's CodeMonkey, with kumite's own rules.

    See Spronck, Ponsen, Sprinkhuizen-Kuyper and Postma, "Adaptive Game AI with Dynamic Scripting"
    (2006).

    Args:
        script: The number of rules in a script.
        seconds: The game time after which the weights are updated and a new script is sampled.
    """

    @validate_call
    def __init__(
        self,
        script: Annotated[int, Field(ge=1, le=len(RULES))] = 10,
        seconds: Annotated[float, Field(gt=0, le=60)] = 4.0,
    ) -> None:
        self._script_length, self._update_interval_frames = script, seconds * FPS

    def game_start(self, game: Briefing) -> None:
        """Reset the weights, and compute the reach of the attacks of ``game.character``."""
        self.attack_ranges = AttackRanges(game.character)
        self.weights = dict.fromkeys(RULES, _INITIAL_WEIGHT)

    def round_start(self, number: int) -> None:
        """Sample the round's first script."""
        self._sample_script(frame=0, hp_lead=0)

    def act(self, observation: Observation) -> Action | None:
        """Return the action of the script's first rule that applies, or None."""
        if observation.frame >= self._next_update_frame:
            hp_lead = observation.me.hp - observation.opponent.hp
            self._update_weights(hp_lead - self._initial_hp_lead)
            self._sample_script(observation.frame, hp_lead)
        if not observation.can_act:
            return None
        state = observation.predict()
        for rule in (*self._script, *FALLBACK_RULES):
            if self.attack_ranges.is_usable(rule.action, state) and rule.condition(state):
                self._used_rules.add(rule)
                return rule.action
        return None

    def _sample_script(self, frame: int, hp_lead: int) -> None:
        """Start a new script on `frame`, at which the AI leads by `hp_lead`."""
        self._next_update_frame = frame + self._update_interval_frames
        self._initial_hp_lead = hp_lead
        self._used_rules: set[Rule] = set()
        # Sorting by exponential variates gives a weighted sample without replacement.
        ranked_rules = sorted(RULES, key=lambda rule: self.rng.expovariate(self.weights[rule]))
        self._script = [rule for rule in RULES if rule in ranked_rules[: self._script_length]]

    def _update_weights(self, hp_gain: int) -> None:
        """Reward the used rules for `hp_gain`, and take the same total from the other rules."""
        used_rules = self._used_rules.intersection(self._script)
        reward = max(-_MAX_REWARD, min(_REWARD_PER_HP * hp_gain, _MAX_REWARD))
        compensation = reward * len(used_rules) / max(len(RULES) - len(used_rules), 1)
        for rule, weight in self.weights.items():
            new_weight = weight + (reward if rule in used_rules else -compensation)
            self.weights[rule] = max(_MIN_WEIGHT, min(new_weight, _MAX_WEIGHT))
