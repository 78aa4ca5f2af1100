"""Selects the loader for an untrusted entry that this process must call as an `AI`.

The sandbox belongs to the server package, which the clients cannot import, so the top-level
package installs a sandboxed loader. Until it does, every untrusted entry is refused.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from kumite_engine.errors import KumiteError

if TYPE_CHECKING:
    from kumite_clients.loader.ai_options import OptionDescription
    from kumite_clients.sdk.ai import AI
    from kumite_protocol.entry.ai_spec import AISpec


class Loadable(Protocol):
    """Creates instances of one AI. This is all that a match client needs from a loader."""

    @property
    def label(self) -> str:
        """The AI's name in results."""

    def load(self) -> Callable[[], AI]:
        """Import the AI and validate its options. Return a function that creates an instance."""


class AILoader(Loadable, Protocol):
    """A `Loadable` that also supports training. Its AIs run in this process or in a sandbox."""

    def describe_options(self) -> dict[str, OptionDescription]:
        """Return the description of each of the AI's options, by name."""

    def validate_option(self, name: str, option_text: str) -> None:
        """Raise `KumiteError` if `option_text` is known to be invalid for the option `name`."""

    def isolate_saved_data(self) -> AbstractContextManager[AILoader]:
        """Return a context for a loader whose AIs write to a temporary copy of their saved data."""


type LoaderFactory = Callable[[AISpec], AILoader]


def _refuse_untrusted_entry(spec: AISpec) -> AILoader:
    raise KumiteError(f"{spec.path} is untrusted, and needs a sandbox", "untrusted_entry")


_untrusted_loader_factory: LoaderFactory = _refuse_untrusted_entry


def get_untrusted_loader_factory() -> LoaderFactory:
    """Return the function that creates the loader for an untrusted entry."""
    return _untrusted_loader_factory


def set_untrusted_loader_factory(factory: LoaderFactory) -> None:
    """Use `factory` for untrusted entries. It must be picklable, for worker processes."""
    global _untrusted_loader_factory
    _untrusted_loader_factory = factory
