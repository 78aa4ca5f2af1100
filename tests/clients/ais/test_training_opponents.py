"""The built-in AIs that substitute for the thesis's training opponents."""

import numpy as np
import pytest

from harness import FREE_PROJECTILE_CHARACTER, write_character
from kumite import AI, Action, Keys, play
from kumite_clients.ais.dynamic_scripting.ai import DynamicScripting
from kumite_clients.ais.fuzzy_knn import FuzzyKnn
from kumite_clients.ais.knn.ai import Knn
from search_samples import CLOSE_RANGE_STATE, SIMULATOR, measure_mean_score, start_ai


class LowKickAI(AI):
    def act(self, observation):
        if observation.can_act:
            return Action.CROUCH_B if observation.distance < 110 else Action.FORWARD_WALK


@pytest.mark.parametrize("ai_class", [Knn, FuzzyKnn])
def test_knn_predicts_the_attack_observed_at_that_distance(ai_class):
    ai = start_ai(ai_class())
    assert not ai.predict_attacks(CLOSE_RANGE_STATE)
    play(ai, LowKickAI, timed=True, rounds=2, seed=0)
    state_in_reach = SIMULATOR.press(CLOSE_RANGE_STATE, [Keys.RIGHT] * 30)
    assert set(ai.predict_attacks(state_in_reach)) == {Action.CROUCH_B}


def test_dynamic_scripting_raises_the_weights_of_effective_rules():
    play(ai := DynamicScripting(), "idle", timed=True, rounds=3, seed=0)
    weights = {rule.action: weight for rule, weight in ai.weights.items()}
    assert max(weights.values()) > 200 and weights[Action.CROUCH_GUARD] < 50


def test_zoner_attacks_with_projectiles_at_long_range(tmp_path):
    zoning_flags = []

    class ZoningRecorder(AI):
        def act(self, observation):
            zoning_flags.append(bool(observation.projectiles) and observation.distance > 200)

    character_directory = write_character(FREE_PROJECTILE_CHARACTER, tmp_path)
    assert measure_mean_score("zoner", ZoningRecorder, characters=character_directory) == 1000
    assert np.mean(zoning_flags) > 0.5
