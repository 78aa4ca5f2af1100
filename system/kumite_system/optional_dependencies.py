"""Checks that the packages of an optional feature are installed."""

from importlib.util import find_spec

from kumite_engine.errors import KumiteError


def _require_modules(name: str, module_names: tuple[str, ...], install_command: str) -> None:
    if not all(map(find_spec, module_names)):
        message = f"{name} is not installed. In kumite's source directory, run: {install_command}"
        raise KumiteError(message, "missing_dependency")


def require_extra(extra: str, *module_names: str) -> None:
    """Raise `KumiteError` unless all of `module_names`, which `extra` installs, can be found."""
    _require_modules(module_names[0], module_names, f'pip install ".[{extra}]"')


def require_pyftg() -> None:
    """Raise `KumiteError` unless pyftg and protobuf are installed."""
    # pyftg pins a grpcio that it never imports, and that does not build on Python 3.14.
    install_command = 'pip install ".[pyftg]" && pip install --no-deps pyftg'
    _require_modules("pyftg", ("pyftg", "google", "google.protobuf"), install_command)
