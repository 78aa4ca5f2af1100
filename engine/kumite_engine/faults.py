"""The reasons for which a player forfeits. `docs/codes.md` defines each code."""

from dataclasses import dataclass
from typing import Literal

#: The codes that a client may give as it resigns.
type ResignCode = Literal[
    "crashed",
    "import_failed",
    "missing_file",
    "missing_module",
    "network_unreachable",
    "read_only_path",
    "resigned",
]
type TimeoutCode = Literal[
    "answer_timeout", "compile_timeout", "connect_timeout", "hook_timeout", "prepare_timeout"
]
type FaultCode = Literal[
    ResignCode,
    TimeoutCode,
    "bad_message",
    "busy_thread_limit",
    "command_not_started",
    "compiled_code_limit",
    "connection_limit",
    "core_limit",
    "disconnected",
    "invalid_ai",
    "memory_limit",
    "output_limit",
    "process_exited",
    "process_killed",
    "saved_data_limit",
    "shared_process_ended",
    "thread_limit",
    "traffic_limit",
    "unexpected_reply",
    "unknown",
    "withheld",
]


@dataclass(frozen=True)
class Fault:
    """One player's reason to forfeit. Programs read `code`, and people read `message`."""

    code: FaultCode
    message: str
    #: The round, from 1, and the frame, from 0. Both are None for a fault outside a round's frames.
    round: int | None = None
    frame: int | None = None

    def __str__(self) -> str:
        location = "" if self.frame is None else f" (round {self.round}, frame {self.frame})"
        return f"{self.message}{location}"


#: One for each player, or None for a player who did not forfeit.
type Faults = tuple[Fault | None, Fault | None]


def format_faults(names: tuple[str, str], faults: Faults) -> str:
    """Return ``NAME forfeits: MESSAGE`` for each player who has a fault, on one line."""
    return "; ".join(
        f"{name} forfeits: {fault}" for name, fault in zip(names, faults, strict=True) if fault
    )
