"""Compiles kumite's kernels before a match, so that no client compiles them against a deadline."""

from importlib import import_module

from kumite_clients.ais import get_module_name
from kumite_protocol.entry.ai_spec import AISpec

#: The modules with the kernels that any AI or match may call.
_KERNEL_MODULES = (
    "kumite_engine.resimulation",
    "kumite_engine.round",
    "kumite_clients.sdk.driver",
    "kumite_clients.sdk.encoding",
)


def precompile_kernels(*specs: AISpec | None) -> None:
    """Compile the kernels that any AI may call, and those of the built-in AIs among `specs`.

    Importing a module compiles its kernels, or loads them from Numba's cache.
    """
    ai_modules = [
        get_module_name(spec.built_in_name) for spec in specs if spec and spec.built_in_name
    ]
    for module_name in (*_KERNEL_MODULES, *ai_modules):
        import_module(module_name)
