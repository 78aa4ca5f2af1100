"""A copy of an environment continues exactly as the original does, and independently of it."""

import copy
import pickle
import sys

import cloudpickle
import gymnasium
import numpy as np
import pytest

from harness import TIMEOUT_SECONDS
from kumite import AI, Keys
from kumite.encoding import ACTIONS, Encoder
from kumite.gym import KumiteEnv, KumiteParallelEnv, KumiteVectorEnv

COPY_FUNCTIONS = {
    "cloudpickle": lambda original: cloudpickle.loads(cloudpickle.dumps(original)),
    "pickle": lambda original: pickle.loads(pickle.dumps(original)),
    "deepcopy": copy.deepcopy,
}
parametrize_copy_function = pytest.mark.parametrize(
    "create_copy", COPY_FUNCTIONS.values(), ids=COPY_FUNCTIONS
)
ENV_FACTORIES = {
    "single": lambda: gymnasium.make("Kumite-v0", opponent="random", hp=30),
    "vector": lambda: KumiteVectorEnv(3, "random", hp=30),
    "parallel": lambda: KumiteParallelEnv(hp=30),
}
SEARCH_AI_NAMES = ("mcts", "mirror-mcts", "rl-mcts", "sparring", "sensei")
OPPONENTS = ["knn", "fuzzy-knn", "dynamic-scripting", "zoner"]
OPPONENTS += [f"{name}:iterations=20" for name in SEARCH_AI_NAMES]
FORWARD_WALK_BODY = "def act(self, observation): return Action.FORWARD_WALK"
KEY_SEQUENCE = [Keys.LEFT] * 10 + [Keys.UP] * 10


class KeySequenceAI(AI):
    """Returns the same list object on every frame, and holds an `Encoder`."""

    def game_start(self, game):
        self.encoder = Encoder(self.simulator)

    def act(self, observation):
        return KEY_SEQUENCE if self.encoder(observation)[0][0] > 0 else None


def run_steps(env, step_count):
    """Return the observation, reward and termination of each of `step_count` seeded steps."""
    transitions = []
    for actions in np.random.default_rng(0).integers(len(ACTIONS), size=(step_count, 3)):
        if isinstance(env, KumiteParallelEnv):
            result = env.step(dict(zip(env.agents, actions, strict=False)))
            transition = [list(values_by_agent.values()) for values_by_agent in result[:3]]
            should_reset = not env.agents
        elif isinstance(env, KumiteVectorEnv):
            transition, should_reset = env.step(actions)[:3], False
        else:
            transition = env.step(actions[0])[:3]
            should_reset = transition[2]
        transitions.append([np.asarray(field).tolist() for field in transition])
        if should_reset:
            env.reset()
    return transitions


@parametrize_copy_function
@pytest.mark.parametrize("env_name", ENV_FACTORIES)
@pytest.mark.parametrize("is_started", [False, True], ids=["new", "mid-episode"])
def test_copy_produces_the_same_transitions(env_name, create_copy, is_started):
    original_env = ENV_FACTORIES[env_name]()
    if is_started:
        original_env.reset(seed=0)
        run_steps(original_env, 5)
    env_copy = create_copy(original_env)
    for env in () if is_started else (original_env, env_copy):
        env.reset(seed=0)
    expected = run_steps(original_env, 400)
    assert run_steps(env_copy, 400) == expected
    assert any(np.any(is_terminated) for *_, is_terminated in expected)


@pytest.mark.parametrize("opponent", OPPONENTS)
def test_python_opponent_is_copied_in_mid_episode(opponent):
    env = KumiteEnv(opponent, hp=60)
    env.reset(seed=0)
    run_steps(env, 10)
    env_copies = [create_copy(env) for create_copy in COPY_FUNCTIONS.values()]
    expected = run_steps(env, 30)
    assert [run_steps(env_copy, 30) for env_copy in env_copies] == [expected] * len(env_copies)
    assert any(reward for _, reward, _ in expected)


@parametrize_copy_function
def test_copied_opponent_completes_its_pending_key_sequence(create_copy):
    env = KumiteEnv(KeySequenceAI, frames=1, side=0)
    env.reset(seed=0)
    run_steps(env, 5)
    assert run_steps(create_copy(env), 60) == run_steps(env, 60)


def test_opponent_from_a_file_is_unpickled_in_a_new_process(cli):
    env = KumiteEnv(cli.directory / cli.write_ai(FORWARD_WALK_BODY), frames=30)
    env.reset(seed=0)
    (cli.directory / "env.pickle").write_bytes(pickle.dumps(env))
    script = "import pickle; print(pickle.load(open('env.pickle', 'rb')).step(0)[0].tolist())"
    process = cli.spawn_process([sys.executable, "-Pc", script])
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert stdout == f"{env.step(0)[0].tolist()}\n", stderr


def test_opponent_is_picklable_after_its_file_is_imported_again(cli):
    source_path = cli.directory / cli.write_ai(FORWARD_WALK_BODY)
    env, _ = KumiteEnv(source_path), KumiteEnv(source_path)
    env.reset(seed=0)
    assert run_steps(COPY_FUNCTIONS["pickle"](env), 10) == run_steps(env, 10)
