"""A job, which describes one game, and its outcomes. They pass between processes and machines."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, get_args

from pydantic import BaseModel, Field

from kumite_engine.errors import KumiteError
from kumite_engine.faults import Fault, TimeoutCode
from kumite_engine.jit_cache import get_cache_directory
from kumite_engine.match import Match
from kumite_engine.results import GameResult
from kumite_protocol.constants import Clock
from kumite_protocol.entry.cache import lease_cache_directory
from kumite_protocol.entry.model import Entry
from kumite_protocol.match_result import Timing
from kumite_server.process.resource_monitor import PeakUsage

#: The server may overrun its frames by this time, plus this fraction of the game's duration.
_MAX_LAG_SECONDS, _MAX_LAG_FRACTION = 0.1, 0.002
#: A timeout does not count if the server was stalled for longer than this during the game.
_MAX_STALL_SECONDS = 1.0
_TIMEOUT_CODES = set(get_args(TimeoutCode.__value__))


class EntryRef(NamedTuple):
    """A reference to an entry in the cache of the machine that uses it."""

    name: str
    digest: str

    @classmethod
    def from_entry(cls, entry: Entry) -> EntryRef:
        """Unpack `entry` into this machine's cache, and return a reference to it."""
        entry.unpack_to_cache()
        return cls(entry.name, entry.digest)

    @property
    def root(self) -> Path:
        """The entry's directory in this machine's cache. It may not exist."""
        return lease_cache_directory("entry", self.digest)


class Job(BaseModel):
    """Everything that a worker needs to play one game."""

    match: Match
    players: tuple[EntryRef, EntryRef]
    clock: Clock
    is_sandboxed: bool
    #: An archive of each player's saved data, or None for the data that the entry came with.
    saved_archives: tuple[bytes | None, bytes | None] = (None, None)
    #: The entries' archives by digest, for a worker that has raised `EntryNotCachedError`.
    entry_archives: dict[str, bytes] = {}
    #: Identifies the engine's source code, because every worker must apply the same rules.
    engine_version: str = Field(default_factory=lambda: get_cache_directory().name)


class PlayerReport(BaseModel):
    """One player's resource usage, output and saved data in one game."""

    peaks: PeakUsage = PeakUsage()
    log: str = ""
    #: A fault in the `game_end` hook, which does not change the result.
    game_end_fault: Fault | None = None
    #: An archive of the saved data, if the player changed that data and had no fault.
    saved_archive: bytes | None = None
    saved_data_bytes: int = 0


class JobCompleted(BaseModel):
    """The outcome of a job whose game has a result."""

    result: GameResult
    timing: Timing
    #: The encoded replay, or None if a player forfeited while it compiled.
    replay: bytes | None
    reports: tuple[PlayerReport, PlayerReport]

    @property
    def has_host_lag(self) -> bool:
        """Whether the host's lag may have decided this game, which must then not count.

        The host can cause only a timeout. Any other forfeit counts, because otherwise an entry
        could obtain another attempt by violating a limit.
        """
        if fault_codes := {fault.code for fault in self.result.faults if fault}:
            return fault_codes <= _TIMEOUT_CODES and self.timing.stall_seconds > _MAX_STALL_SECONDS
        game_seconds = sum(self.timing.round_seconds)
        return self.timing.server_lag > _MAX_LAG_SECONDS + _MAX_LAG_FRACTION * game_seconds


class InstallFailure(BaseModel):
    """The outcome if `player` cannot be installed. It is no forfeit: the network may be down."""

    player: EntryRef
    reason: str


class HostFault(BaseModel):
    """The outcome of a job whose game has no result, because the host lagged on every attempt."""

    reason: str


class WorkerError(KumiteError):
    """A worker could not play a job. Another attempt, or another worker, may succeed."""

    code = "host_fault"


class EntryNotCachedError(KumiteError):
    """A worker's cache lacks an entry of a job, and the job does not include its archive."""

    code = "host_fault"


type JobOutcome = JobCompleted | InstallFailure | HostFault
#: Plays a job in the process that calls it. It must be picklable.
type JobFunction = Callable[[Job], JobOutcome]
