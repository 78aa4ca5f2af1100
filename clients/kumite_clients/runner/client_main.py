"""The entry point of an AI's process that kumite launches: ``python -m MODULE TASK AI``.

Heavy modules are imported inside the functions, so that `_main` can first disable the garbage
collector.
"""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from kumite_clients.loader.trust_policy import Loadable
from kumite_engine.errors import KumiteError, format_error
from kumite_protocol.constants import USAGE_ERROR_EXIT_STATUS
from kumite_protocol.environment import (
    NUMBA_CACHE_VARIABLE,
    PACKAGES_DIRECTORY_VARIABLE,
    PORT_VARIABLE,
    SAVED_DIRECTORY_VARIABLE,
    TOKEN_VARIABLE,
)
from kumite_system.logging_config import configure_logging
from kumite_system.sanitize import escape_control_characters


def _get_path_variable(variable: str) -> Path | None:
    return Path(os.environ[variable]) if os.environ.get(variable) else None


def join_parent_server(loaders: Sequence[Loadable], *, should_defer_loading: bool = False) -> int:
    """Play on the server that launched this process, and return the exit status.

    The arguments are those of `join_match`. The port and the tokens come from the environment.
    """
    from kumite_clients.runner.connection import ServerError, ServerLocator
    from kumite_clients.runner.socket_client import join_match

    try:
        is_successful = join_match(
            loaders,
            ServerLocator(int(os.environ[PORT_VARIABLE]), is_parent_process=True),
            tokens=os.environ[TOKEN_VARIABLE].split(","),
            timeout_seconds=10,
            should_defer_loading=should_defer_loading,
        )
    except ServerError:  # The server reports the error to the user.
        return 1
    return 0 if is_successful else 1


def run_and_exit(main: Callable[..., int]) -> NoReturn:
    """Call `main` with the process's arguments, and exit with the status that it returns."""
    configure_logging()
    try:
        sys.exit(main(*sys.argv[1:]))
    except KumiteError as error:
        print(f"kumite: {escape_control_characters(format_error(error))}", file=sys.stderr)
        sys.exit(USAGE_ERROR_EXIT_STATUS)
    except KeyboardInterrupt:
        sys.exit(130)


def _main(task: str, ai_name: str) -> int:
    # Garbage collection during the imports takes a tenth of the start-up time, and frees little.
    gc.disable()
    import kumite_clients.runner.socket_client  # noqa: F401
    from kumite_clients.loader.ai_loader import InProcessLoader
    from kumite_clients.loader.ai_options import DESCRIPTION_FILE, encode_options
    from kumite_protocol.entry.ai_spec import AISpec
    from kumite_protocol.entry.launch_command import ClientTask, EntryPaths
    from kumite_protocol.entry.runtime_profile import get_runtime_profile

    gc.freeze()
    gc.enable()
    spec, compiled_directory = AISpec.parse(ai_name), _get_path_variable(NUMBA_CACHE_VARIABLE)
    loader = InProcessLoader(spec, compiled_directory=compiled_directory)
    if (data_directory := _get_path_variable(SAVED_DIRECTORY_VARIABLE)) is not None:
        package_directory = _get_path_variable(PACKAGES_DIRECTORY_VARIABLE)
        paths = EntryPaths(Path.cwd(), data_directory, package_directory, compiled_directory)
        # Undeclared packages stay visible while precompiling, because the AI may be a single file
        # that ``kumite play`` runs, and such a file may import any installed package.
        loader = InProcessLoader(spec, paths=paths, has_own_process=task != ClientTask.PRECOMPILE)
    if task == ClientTask.DESCRIBE_OPTIONS:
        assert data_directory is not None
        (data_directory / DESCRIPTION_FILE).write_bytes(encode_options(loader.describe_options()))
        return 0
    if task == ClientTask.PRECOMPILE:
        from kumite_clients.runner.warmup import run_warmup_games

        loader.precompile_functions(run_warmup_games)
        return 0
    return join_parent_server(
        [loader],
        should_defer_loading=task == ClientTask.PLAY
        and not get_runtime_profile(spec).loads_before_clock,
    )


if __name__ == "__main__":
    run_and_exit(_main)
