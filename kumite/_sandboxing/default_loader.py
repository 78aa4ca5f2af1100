"""Making a sandbox the default for untrusted entries. Importing this loads no large library."""

from kumite_clients.loader.trust_policy import AILoader, set_untrusted_loader_factory
from kumite_protocol.entry.ai_spec import AISpec


def _create_sandboxed_loader(spec: AISpec) -> AILoader:
    from kumite._sandboxing.proxy import SandboxedLoader

    return SandboxedLoader(spec)


def install_sandboxed_loader() -> None:
    """Make this process run each untrusted entry that it loads in a sandbox."""
    set_untrusted_loader_factory(_create_sandboxed_loader)
