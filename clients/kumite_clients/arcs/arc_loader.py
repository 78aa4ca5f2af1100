"""Loads an arc from a name such as ``comeback``, ``my_arc.csv`` or ``close+game.kumite#2@30``."""

import os
import re
from pathlib import Path

import numpy as np

from kumite_clients.arcs.arc_csv import read_arc
from kumite_clients.arcs.model import BUILT_IN_ARCS, ROUND_SECONDS, Arc, ArcSchedule
from kumite_engine.constants import FPS
from kumite_engine.errors import KumiteError

#: Splits off the last splice: ``PREFIX+NAME@SECONDS``.
_SPLICE_PATTERN = re.compile(r"(.+)\+([^+]+)@(\d+(?:\.\d*)?)", re.DOTALL)
#: A replay's path, and an optional ``#ROUND``.
_REPLAY_PATTERN = re.compile(r"(.*\.(?:kumite|dat))(?:#(\d{1,4}))?", re.IGNORECASE | re.DOTALL)


class ArcLoader:
    """Loads a schedule of arcs, and reloads it on request if a CSV file has changed.

    Args:
        name: A built-in arc, a CSV file, a replay, or several of those spliced together.
        duration_seconds: The duration to which built-in arcs are scaled.
        character_directory: The directory of the characters, which a FightingICE replay needs.

    Attributes:
        schedule: The schedule that was last loaded successfully.

    Raises:
        KumiteError: If an arc does not exist or is invalid.
    """

    def __init__(
        self,
        name: str,
        duration_seconds: float = ROUND_SECONDS,
        character_directory: Path | None = None,
    ) -> None:
        self._duration_seconds, self._character_directory = duration_seconds, character_directory
        splices: list[tuple[float, str]] = []
        while not os.path.exists(name) and (splice := _SPLICE_PATTERN.fullmatch(name)):  # noqa: PTH110
            name, start_seconds = splice[1], float(splice[3])
            if not 0 < start_seconds < (splices[0][0] if splices else ROUND_SECONDS):
                raise KumiteError(
                    f"the splice time @{start_seconds:g} is invalid; "
                    f"splice times must increase, and be between 0 and {ROUND_SECONDS} s",
                    "invalid_argument",
                )
            splices.insert(0, (start_seconds, splice[2]))
        #: Pairs of (start seconds, arc name), in order.
        self._segments = [(0.0, name), *splices]
        self._file_signatures: dict[Path, tuple[int, int] | None] = {}
        self.schedule = self._load_schedule()

    def reload_if_changed(self) -> bool:
        """Reload `schedule` if one of its CSV files has changed, and return whether one had.

        Raises:
            KumiteError: If a changed file is invalid. Each version of a file raises only once.
        """
        signatures = {path: _get_file_signature(path) for path in self._file_signatures}
        if signatures == self._file_signatures:
            return False
        self._file_signatures = signatures
        self.schedule = self._load_schedule()
        return True

    def _load_schedule(self) -> ArcSchedule:
        return ArcSchedule(
            [(round(seconds * FPS), self._load_arc(name)) for seconds, name in self._segments]
        )

    def _load_arc(self, name: str) -> Arc:
        if points := BUILT_IN_ARCS.get(name.lower()):
            return Arc.from_points(
                [
                    (seconds * self._duration_seconds / ROUND_SECONDS, lead)
                    for seconds, lead in points
                ]
            )
        replay_match = _REPLAY_PATTERN.fullmatch(name)
        path = Path(replay_match[1] if replay_match else name)
        if (signature := _get_file_signature(path)) is None:
            raise KumiteError(
                f'there is no arc "{name}"; give {", ".join(BUILT_IN_ARCS)}, a CSV file, a replay, '
                "or a splice such as close+runaway@30",
                "not_found",
            )
        if replay_match:
            return _load_replay_arc(path, int(replay_match[2] or 1), self._character_directory)
        self._file_signatures[path] = signature
        return read_arc(path)


def _get_file_signature(path: Path) -> tuple[int, int] | None:
    """Return the modification time and the size of `path`, or None if it is not a file."""
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    file_status = path.stat()
    return file_status.st_mtime_ns, file_status.st_size


def _load_replay_arc(path: Path, round_number: int, character_directory: Path | None) -> Arc:
    """Return the arc of a replay's round. The mean lead of each second smooths out single hits."""
    from kumite_clients.analysis.replay_ranking import compute_hp_leads
    from kumite_protocol.replay.loader import load_replay

    replay = load_replay(path, character_directory)
    if not 1 <= round_number <= len(replay.rounds) or not len(replay.rounds[round_number - 1].keys):
        raise KumiteError(f"{path} has no round {round_number}", "not_found")
    leads = compute_hp_leads(replay, replay.resimulate_round(round_number - 1))
    points = [
        (start_frame / FPS + 0.5, float(np.mean(leads[start_frame : start_frame + FPS])))
        for start_frame in range(0, len(leads), FPS)
    ]
    return Arc.from_points([(0, 0), *points, (len(points), float(leads[-1]))])
