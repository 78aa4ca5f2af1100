"""A fighting-game AI arena with the rules of FightingICE 4.5 to 7.0."""

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from kumite._sandboxing.default_loader import install_sandboxed_loader as _install_sandboxed_loader
from kumite._user_directories import provide_user_directories as _provide_user_directories

with suppress(OSError):  # The command line reports this error, and platformdirs does for others.
    _provide_user_directories()
_install_sandboxed_loader()

_PUBLIC_MODULES = ("cli", "competition", "compiled", "encoding", "gym", "pyftg")

if TYPE_CHECKING:
    from kumite._public_api import *  # noqa: F403

    __version__: str
else:

    def __getattr__(name):
        # Imports are deferred: the engine takes 0.5 s to load, which would slow `kumite --help`.
        if name in _PUBLIC_MODULES:
            return import_module(f"kumite.{name}")
        if name == "__version__":
            return import_module("importlib.metadata").version("kumite")
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module 'kumite' has no attribute {name!r}")
        api = import_module("kumite._public_api")
        globals().update({key: getattr(api, key) for key in api.__all__}, __all__=api.__all__)
        if name not in globals():
            raise AttributeError(f"module 'kumite' has no attribute {name!r}")
        return globals()[name]

    def __dir__():
        return __getattr__("__all__")
