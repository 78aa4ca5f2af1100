"""The adapter that lets a kumite AI play through a pyftg gateway that you run yourself."""

from kumite_system.optional_dependencies import require_pyftg

require_pyftg()

from kumite_clients.runner.pyftg_agent import PyftgAgent  # noqa: E402

__all__ = ["PyftgAgent"]
