"""Deciding whether an AI runs in a sandbox. Importing this module loads no large library."""

import logging
from collections.abc import Iterable

from kumite_clients.loader.trust_policy import set_untrusted_loader_factory
from kumite_engine.errors import KumiteError
from kumite_protocol.entry.ai_spec import AISpec

logger = logging.getLogger(__name__)


def require_sandbox(ai_name: str = "each entry") -> None:
    """Raise `KumiteError`, which names `ai_name`, if this machine cannot create a sandbox."""
    from kumite_server.sandbox.bubblewrap import get_sandbox_unavailable_reason

    if reason := get_sandbox_unavailable_reason():
        raise KumiteError(
            f"{ai_name} must run in a sandbox, but none is available: {reason.rstrip('.')}. "
            "If you trust it with your own permissions, pass --trusted. From Python, pass "
            "trusted=True to a function of kumite.competition, or otherwise use a copy of the "
            "entry in an ordinary directory",
            "sandbox_unavailable",
        )


def apply_trust(specs: Iterable[AISpec], *, is_trusted: bool) -> bool:
    """Apply ``--trusted`` to this whole process, and return whether any of `specs` needs a sandbox.

    Raises:
        KumiteError: An AI needs a sandbox, and this machine cannot create one.
    """
    if is_trusted:
        from kumite_clients.loader.entry_resolver import create_trusted_loader

        set_untrusted_loader_factory(create_trusted_loader)
        return False
    if untrusted_names := [spec.target for spec in specs if spec.is_untrusted]:
        require_sandbox(untrusted_names[0])
    return bool(untrusted_names)


def choose_sandbox(specs: Iterable[AISpec], *, is_trusted: bool) -> bool:
    """Return whether a check or a comparison of `specs` uses a sandbox.

    The result is False if `is_trusted`, and otherwise True if this machine can create a sandbox.

    Raises:
        KumiteError: An AI is an untrusted entry, and this machine cannot create a sandbox.
    """
    from kumite_server.sandbox.bubblewrap import get_sandbox_unavailable_reason

    # Trust is not applied to the process, which may be a script that also runs other entries.
    if is_trusted or apply_trust(specs, is_trusted=False):
        return not is_trusted
    if reason := get_sandbox_unavailable_reason():
        logger.warning("running with your own permissions, as in kumite play, because %s", reason)
    return reason is None
