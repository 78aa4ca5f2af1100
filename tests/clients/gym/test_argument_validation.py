"""The environments either apply or reject every action, setting and option."""

from functools import partial

import numpy as np
import pytest

from harness import expect_refusal
from kumite import Action, Keys, play
from kumite.encoding import ACTIONS
from kumite.gym import KumiteEnv, KumiteParallelEnv, KumiteVectorEnv

ENV_CLASSES = [KumiteEnv, KumiteVectorEnv, KumiteParallelEnv]
parametrize_env_class = pytest.mark.parametrize(
    "env_class", ENV_CLASSES, ids=["single", "vector", "parallel"]
)


def step_env(env, action):
    """Return the first learner's observation after every learner takes `action`."""
    if isinstance(env, KumiteParallelEnv):
        return env.step(dict.fromkeys(env.agents, action))[0]["player_0"].tolist()
    return env.step([action] if isinstance(env, KumiteVectorEnv) else action)[0].tolist()


def collect_observations(env, action, options=None):
    """Reset `env` with `options`, and return the observations of 40 steps of `action`."""
    env.reset(seed=0, options=options)
    return [step_env(env, action) for _ in range(40)]


@parametrize_env_class
def test_action_enum_maps_to_its_index(env_class):
    env = env_class(frames=1)
    expected = collect_observations(env, ACTIONS.index(Action.JUMP))
    assert collect_observations(env, Action.JUMP) == expected
    assert collect_observations(env, int(Action.JUMP)) != expected


@parametrize_env_class
@pytest.mark.parametrize("action", [Keys.A, Action.LANDING, True, 2.7, -1, 41, 2**70, None])
def test_invalid_action_raises(env_class, action):
    env = env_class()
    env.reset(seed=0)
    with expect_refusal("invalid_argument", repr(action)):
        step_env(env, action)


@pytest.mark.parametrize("actions", [[True, False], [1.5, 2.0], [0, 41], [0, 0, 0]])
def test_invalid_action_array_raises(actions):
    env = KumiteVectorEnv(2)
    env.reset(seed=0)
    with expect_refusal("invalid_argument"):
        env.step(np.array(actions))


@pytest.mark.parametrize("action", [np.array(4), np.uint8(4)])
def test_numpy_integer_is_an_index(action):
    env = KumiteEnv(frames=1)
    assert collect_observations(env, action) == collect_observations(env, 4)


@parametrize_env_class
@pytest.mark.parametrize("options", [{"character": "BEAR"}, {"timed": True}, {"frames": 3}])
def test_reset_options_persist_across_episodes(env_class, options):
    expected_settings = {"frames": 1, "hp": None if "timed" in options else 90} | options
    expected = collect_observations(env_class(**expected_settings), 2)
    env = env_class(frames=1, hp=90)
    assert collect_observations(env, 2) != expected
    assert collect_observations(env, 2, options) == expected
    assert collect_observations(env, 2) == expected


@parametrize_env_class
def test_unknown_reset_option_raises(env_class):
    with expect_refusal("invalid_argument", "charcter"):
        env_class().reset(options={"charcter": "BEAR"})


@pytest.mark.parametrize(
    "entry_point",
    [*ENV_CLASSES, partial(play, "idle", "idle", rounds=1)],
    ids=["single", "vector", "parallel", "play"],
)
def test_hp_with_timed_mode_raises(entry_point):
    with expect_refusal("invalid_argument", "100"):
        entry_point(timed=True, hp=100)


@pytest.mark.parametrize(
    ("name", "value"), [("frames", 0), ("frames", True), ("side", 1.0), ("hp", Action.STAND_B)]
)
def test_invalid_integer_setting_raises(name, value):
    with expect_refusal("invalid_argument", name):
        KumiteEnv(**{name: value})
