"""The environments' render modes."""

import re

import numpy as np
import pytest

from environments import choose_kicker_action
from kumite.gym import KumiteEnv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_rgb_array_mode_returns_current_frame():
    env = KumiteEnv(render_mode="rgb_array")
    env.reset(seed=0)
    initial_image = env.render()
    for _ in range(10):
        env.step(2)
    assert initial_image.shape == (360, 600, 3) and not np.array_equal(initial_image, env.render())


def test_ansi_mode_shows_player_names():
    env = KumiteEnv(render_mode="ansi")
    env.reset(seed=0)
    assert "learner" in env.render() and "machete" in env.render()


def test_lead_after_knockout_clamps_negative_hp():
    env = KumiteEnv("idle", "ansi", hp=3, side=0)
    (features, _), is_terminated = env.reset(seed=0), False
    while not is_terminated:
        features, _, is_terminated, _, _ = env.step(choose_kicker_action(features))
    assert re.findall(r"\+\d+", env.render()) == ["+3"]
