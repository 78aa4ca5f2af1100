"""Fills Numba's cache with every kernel that kumite has."""

from kumite_clients.runner.precompile import precompile_kernels
from kumite_protocol.entry.ai_spec import BUILT_IN_AI_NAMES, AISpec


def precompile_all_kernels() -> None:
    """Compile the kernels of the engine, every built-in AI and the puppet controller."""
    precompile_kernels(*map(AISpec.parse, BUILT_IN_AI_NAMES))
    import kumite_clients.puppet.controller  # noqa: F401
