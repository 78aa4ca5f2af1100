"""Installs an entry's dependencies. Only wheels are accepted, so none of their code runs here."""

import hashlib
import logging
import os
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from kumite_engine.errors import KumiteError
from kumite_protocol.entry.cache import build_cache_directory
from kumite_system.child_process import ChildProcess

logger = logging.getLogger(__name__)

_PIP_TIMEOUT_SECONDS = 600
#: Part of each cache key. Version 1 took no leases, so it must not share a directory with this one.
_CACHE_VERSION = 2
#: An AI's process imports these before the AI's own code runs, so their versions are fixed.
_PINNED_PACKAGES = ("numpy", "numba", "llvmlite", "pydantic", "pydantic-core", "pyzmq", "msgpack")


def install_dependencies(requirements: Sequence[str]) -> Path | None:
    """Install `requirements` in the cache, unless they are already there.

    Returns:
        The directory to add to ``sys.path``, or None if `requirements` is empty.

    Raises:
        KumiteError: pip failed or timed out. The code is ``install_failed``.
    """
    if not requirements:
        return None
    constraints = [f"{name}=={version(name)}" for name in _PINNED_PACKAGES]
    cache_key = [
        _CACHE_VERSION,
        sorted(requirements),
        constraints,
        sysconfig.get_config_var("SOABI"),
    ]
    digest = hashlib.sha256(repr(cache_key).encode()).hexdigest()[:32]
    return build_cache_directory("packages", digest, partial(_run_pip, requirements, constraints))


def _run_pip(
    requirements: Sequence[str], constraints: Sequence[str], target_directory: Path
) -> None:
    logger.info("Installing %s", ", ".join(requirements))
    # pip reads a requirement such as "x.zip" as a local file, so it runs in an empty directory.
    with tempfile.TemporaryDirectory() as working_directory, tempfile.TemporaryFile() as output:
        Path(working_directory, ".constraints").write_text("\n".join(constraints))
        command = [
            *(sys.executable, "-P", "-m", "pip", "install", "--quiet", "--no-input"),
            *("--disable-pip-version-check", "--no-warn-conflicts", "--only-binary=:all:"),
            *("--constraint=.constraints", f"--target={target_directory}", "--", *requirements),
        ]
        process = ChildProcess(
            command, os.environ, stdout=output, stderr=output, cwd=working_directory, umask=0o022
        )
        try:
            has_exited = process.wait_for_exit(_PIP_TIMEOUT_SECONDS)
        finally:
            process.kill_and_wait()
        if process.returncode == 0:
            return
        output.seek(0)
        lines = output.read().decode(errors="replace").splitlines()
    errors = [line.removeprefix("ERROR: ") for line in lines if line.startswith("ERROR: ")]
    cause = (
        "; ".join(errors or lines[-1:])[-400:]
        if has_exited
        else f"pip timed out after {_PIP_TIMEOUT_SECONDS} s"
    )
    raise KumiteError(
        f"cannot install {', '.join(requirements)} from wheels: {cause}", "install_failed"
    )
