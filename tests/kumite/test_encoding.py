"""A policy that was trained in an environment plays in a match through `kumite.encoding`."""

import random
import shutil

import numpy as np
import pytest

from entrants import TRUST_OPTIONS, run_game_job
from environments import play_random_episode
from harness import PROJECT_ROOT
from kumite import AI, play
from kumite.encoding import ACTIONS, FEATURES, Encoder
from kumite.gym import KumiteEnv
from kumite_clients.ais.machete.ai import Machete

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


class RecordingAI(AI):
    """Chooses the same actions as `play_random_episode`, and records what the encoder returns."""

    def game_start(self, game):
        self.encoder, self.action_rng = Encoder(self.simulator), random.Random(0)
        self.observations = []

    def act(self, observation):
        if observation.can_act:
            self.observations.append(tuple(array.tolist() for array in self.encoder(observation)))
            return self.action_rng.choice(ACTIONS)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("frame_count", [None, 1])
@pytest.mark.parametrize("opponent", ["machete", Machete], ids=["compiled", "python"])
def test_match_reproduces_training_episode(opponent, frame_count, side):
    env, ai = (
        KumiteEnv(opponent, character="CRANE,BEAR", frames=frame_count, side=side),
        RecordingAI(),
    )
    episode = play_random_episode(env)
    side_order = slice(None, None, 1 - 2 * side)
    result = play(*[ai, "machete"][side_order], character=["CRANE", "BEAR"][side_order], rounds=1)
    assert episode.observations == ai.observations and len(ai.observations) > 30
    assert list(result.games[0].rounds[0].hp[side_order]) == episode.final_hp
    assert episode.total_reward == pytest.approx((episode.final_hp[0] - episode.final_hp[1]) / 100)


def test_example_policy_plays_as_an_entry(cli):
    (directory := cli.directory / "ppo").mkdir()
    shutil.copy(PROJECT_ROOT / "examples" / "policy.py", directory)
    (directory / "kumite.toml").write_text('name = "ppo"\nai = "policy.py"\n')
    shapes = [(64, len(FEATURES)), 64, (64, 64), 64, (len(ACTIONS), 64), len(ACTIONS)]
    np.savez(directory / "policy.npz", *map(np.random.default_rng(0).standard_normal, shapes))
    result = run_game_job(directory, is_sandboxed=not TRUST_OPTIONS).result
    assert result.forfeit is None and result.rounds[0].frames > 15
