"""Train a policy with Stable-Baselines3's PPO, and write it as an entry that needs no PyTorch.

Usage: python examples/train_ppo.py OUTPUT_DIRECTORY [STEP_COUNT]
"""

import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from kumite.gym import KumiteEnv

output_directory = Path(sys.argv[1])
step_count = int(sys.argv[2]) if sys.argv[2:] else 500_000
output_directory.mkdir()

# A step is one decision. Two thirds of the environments have machete as the opponent.
opponents = ["machete", "machete", "random"] * 16
envs = VecMonitor(DummyVecEnv([partial(KumiteEnv, opponent) for opponent in opponents]))
model = PPO("MlpPolicy", envs, n_steps=128, batch_size=512, n_epochs=4, gamma=0.9, seed=0,
            learning_rate=1e-3, ent_coef=0.01, device="cpu", verbose=1)  # fmt: skip
model.learn(step_count, log_interval=20)

# Every second module of policy_net is a linear layer. The modules between them are activations.
layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
arrays = [tensor.detach().numpy() for layer in layers for tensor in (layer.weight, layer.bias)]
np.savez(output_directory / "policy.npz", *arrays)
shutil.copy(Path(__file__).with_name("policy.py"), output_directory / "policy.py")
(output_directory / "kumite.toml").write_text('name = "ppo"\nai = "policy.py"\n')
print(f"The entry is in {output_directory}. To test it, run: kumite check {output_directory}")
