"""Decorators that compile the engine and the searches with Numba.

Importing this module moves Numba's cache to `jit_cache.get_cache_directory()`.
"""

import logging
import os
from collections.abc import Callable
from functools import cache
from typing import Any, cast, get_args, get_origin, get_type_hints

import numba
from llvmlite import ir
from numba.core import config, event
from numba.extending import intrinsic

from kumite_engine.jit_cache import create_unwritable_error, get_cache_directory
from kumite_engine.records import Array, get_dtype

logger = logging.getLogger(__name__)

# Compiled code never allocates, so Numba's runtime is off, which also stops it from counting
# references to arrays.
_NUMBA_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# This also applies to users' cached functions.
os.environ["NUMBA_CACHE_DIR"] = str(get_cache_directory())
config.reload_config()


@cache
def _log_compile_notice() -> None:
    """Log the notice once per process, as a warning, which is printed without any logging setup."""
    logger.warning("Compiling code that has not run on this machine yet. Later runs reuse it...")


class _CompileTimer(event.TimingListener):  # type: ignore[misc]
    """Times a compilation. Numba sends no event for a kernel that it loads from the cache."""

    def on_start(self, compile_event: object) -> None:
        _log_compile_notice()
        super().on_start(compile_event)


def _get_numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Array:
        return numba.types.Array(_get_numba_type(get_args(annotation)[0]), 1, "C")
    scalar_types = {int: numba.int64, float: numba.float64, bool: numba.boolean}
    return scalar_types.get(annotation) or numba.from_dtype(get_dtype(annotation))


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` now for exactly its annotated types, or load it from the cache.

    Python and users' ``@njit`` code can call a kernel. It is never compiled for other types, so no
    compilation happens while a match's clock is running.

    Raises:
        KumiteError: The cache directory is not writable.
    """
    annotations = get_type_hints(function)
    del annotations["return"]
    dispatcher: Any = numba.njit(cache=True, **_NUMBA_OPTIONS)(function)
    # Before Numba reads its cache, it imports all its implementations and starts its runtime. That
    # takes a quarter of a client's start-up time, and a kernel needs neither.
    dispatcher._cache.load_overload = dispatcher._cache._load_overload
    try:
        with event.install_listener("numba:compile", _CompileTimer()) as timer:
            dispatcher.compile(tuple(map(_get_numba_type, annotations.values())))
    except OSError as error:
        raise create_unwritable_error(get_cache_directory().parent, error) from None
    if timer.done:
        module_name = function.__module__.rpartition(".")[2]
        logger.info("  Compiled %s.%s in %.1f s", module_name, function.__name__, timer.duration)
    dispatcher.disable_compile()
    return cast(F, dispatcher)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` into each kernel that calls it. Python code cannot call the result."""
    decorator = numba.njit(forceinline=True, no_cpython_wrapper=True, **_NUMBA_OPTIONS)
    return cast(F, decorator(function))


@intrinsic  # type: ignore[untyped-decorator]
def _expect_false(_typing_context: Any, condition_type: Any) -> Any:
    """Define a function that returns its argument's truth value through ``llvm.expect``."""

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        condition = context.is_true(builder, condition_type, arguments[0])
        function_type = ir.FunctionType(condition.type, [condition.type, condition.type])
        function = builder.module.declare_intrinsic("llvm.expect", [condition.type], function_type)
        return builder.call(function, [condition, condition.type(0)])

    return numba.boolean(condition_type), generate_code


#: A branch prediction hint: ``if unlikely(condition)`` moves the branch out of the hot path.
unlikely: Callable[[int], bool] = _expect_false
