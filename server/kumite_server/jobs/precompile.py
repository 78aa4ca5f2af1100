"""Filling an entry's Numba cache, by letting the entry play once before any clock starts."""

import hashlib
import logging
import secrets
from dataclasses import replace
from functools import partial
from pathlib import Path

from kumite_engine.errors import KumiteError
from kumite_engine.faults import Fault
from kumite_engine.jit_cache import get_cache_directory
from kumite_protocol.entry.cache import build_cache_directory
from kumite_protocol.entry.file_tree import compute_tree_digest, write_directory
from kumite_protocol.entry.launch_command import ClientTask
from kumite_protocol.limits import COMPILE_TIMEOUT_SECONDS
from kumite_server.jobs.entry_runtime import RuntimeConfig, create_runtime

logger = logging.getLogger(__name__)

_CODE_SUBDIRECTORY = "code"
#: Part of each cache key. Version 1 also cached failures.
_CACHE_VERSION = 2


class _PrecompileCrashError(Exception):
    """The entry's process failed while it compiled, without violating a limit."""


class PrecompileLimitError(KumiteError):
    """The entry `entry_name` violated a limit while it compiled. `fault` is the forfeit's cause."""

    code = "ai_failed"

    def __init__(self, entry_name: str, fault: Fault) -> None:
        self.fault = replace(fault, message=f"{fault.message} while compiling")
        super().__init__(f"{entry_name} {self.fault.message}")


def precompile_entry(config: RuntimeConfig) -> RuntimeConfig:
    """Return `config` with the directory of the entry's compiled code, if the entry uses Numba.

    Only a success is cached, because the host can cause a timeout or a crash.

    Raises:
        PrecompileLimitError: The entry violated a limit.
    """
    if not config.entry.uses_numba:
        return config
    try:
        directory = build_cache_directory(
            "compiled", _compute_cache_key(config), partial(_compile_into, config)
        )
        return _replace_compiled_directory(config, directory / _CODE_SUBDIRECTORY)
    except _PrecompileCrashError:  # The entry crashes again in its game, which reports the cause.
        return config


def _replace_compiled_directory(config: RuntimeConfig, directory: Path) -> RuntimeConfig:
    return replace(config, paths=replace(config.paths, compiled_directory=directory))


def _compute_cache_key(config: RuntimeConfig) -> str:
    """Return a hash of everything whose change makes Numba discard its cache."""
    import llvmlite.binding as llvm
    import numba

    key_parts = [
        _CACHE_VERSION,
        compute_tree_digest(config.entry.code_files),
        config.paths.package_directory,
        config.is_sandboxed,
        get_cache_directory(),
        [llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), numba.__version__],
    ]
    return hashlib.sha256(repr(key_parts).encode()).hexdigest()[:32]


def _compile_into(config: RuntimeConfig, empty_directory: Path) -> None:
    logger.info("Compiling %s", config.entry.name)
    config = _replace_compiled_directory(config, empty_directory)
    with create_runtime(config, config.entry.saved_files) as runtime:
        process = runtime.start(None, secrets.token_hex(16), ClientTask.PRECOMPILE)
        try:
            has_exited = process.wait_for_fault(COMPILE_TIMEOUT_SECONDS) is not None
            fault = (
                process.check_limits()
                if has_exited
                else Fault("compile_timeout", f"took over {COMPILE_TIMEOUT_SECONDS:g} s")
            )
        finally:
            process.stop(graceful=False)
        if fault is not None:
            raise PrecompileLimitError(config.entry.name, fault)
        if not process.has_succeeded:
            raise _PrecompileCrashError
        try:
            compiled_files = runtime.read_compiled_files()
        except KumiteError as error:
            raise PrecompileLimitError(
                config.entry.name, Fault("compiled_code_limit", str(error))
            ) from None
    (empty_directory / _CODE_SUBDIRECTORY).mkdir()
    write_directory(compiled_files, empty_directory / _CODE_SUBDIRECTORY)
