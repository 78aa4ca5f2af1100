"""The Gymnasium and PettingZoo environments. Importing this module registers ``Kumite-v0``."""

from kumite_system.optional_dependencies import require_extra

require_extra("gym", "gymnasium", "pettingzoo")

import gymnasium  # noqa: E402

from kumite_clients.gym.parallel_env import KumiteParallelEnv  # noqa: E402
from kumite_clients.gym.single_env import KumiteEnv  # noqa: E402
from kumite_clients.gym.vector_env import KumiteVectorEnv  # noqa: E402

__all__ = ["KumiteEnv", "KumiteParallelEnv", "KumiteVectorEnv"]

gymnasium.register(
    "Kumite-v0", "kumite.gym:KumiteEnv", vector_entry_point="kumite.gym:KumiteVectorEnv"
)
