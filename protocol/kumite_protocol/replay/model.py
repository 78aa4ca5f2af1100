"""The data model of a replay. Only the keys are stored, and every state is simulated again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kumite_engine.characters.model import Character
from kumite_engine.errors import KumiteError
from kumite_engine.faults import Faults
from kumite_engine.records import NO_ATTACK
from kumite_engine.resimulation import RoundTrace
from kumite_engine.results import Forfeit, clamp_hp_pair, get_forfeit, get_winner
from kumite_engine.simulator import Simulator
from kumite_engine.state import Box, Fighter

#: A fighter's scalar fields, in the order of the CSV columns.
_FIGHTER_COLUMNS = Fighter._fields[: Fighter._fields.index("attack")]


class InvalidReplayError(KumiteError):
    """A file is not a valid replay, or simulating its keys does not give the recorded states."""

    code = "invalid_replay"


class Note(NamedTuple):
    """A line of text that the AI on `side` (0 for P1, or 1 for P2) attached to `frame`."""

    frame: int
    side: int
    text: str


@dataclass
class RecordedRound:
    """One round of a replay.

    Attributes:
        keys: The keys that were held, indexed by frame and then by side.
        late_flags: Whether the answer was late, indexed like `keys`.
        expected_values: The recorded values that verification compares, each indexed by frame. The
            names are ``hash`` in a ``.kumite`` file, and columns such as ``p1_hp`` in a ``.dat``.
        notes: The AIs' notes.
    """

    keys: NDArray[np.uint8]
    late_flags: NDArray[np.bool_]
    expected_values: dict[str, NDArray[Any]]
    notes: list[Note] = field(default_factory=list)


@dataclass(repr=False)
class Replay:
    """A recorded game. Every pair is ordered by side, (P1, P2), not by player.

    Attributes:
        names: The players' names.
        characters: The players' characters.
        hp: The starting HP, or None in the timed mode.
        planned_rounds: The number of rounds in the game if it is played to the end.
        rounds: The rounds that began. The last one may be unfinished.
        faults: Each side's reason to forfeit, or None.
    """

    names: tuple[str, str]
    characters: tuple[Character, Character]
    hp: tuple[int, int] | None
    planned_rounds: int
    rounds: list[RecordedRound]
    faults: Faults = (None, None)

    def __repr__(self) -> str:
        return f"<Replay of {self.names[0]!r} v {self.names[1]!r}, {len(self.rounds)} rounds>"

    @property
    def forfeit(self) -> Forfeit | None:
        """The first of `faults`, in which `player` is 1 for P1 or 2 for P2, or None."""
        return get_forfeit(self.faults)

    @cached_property
    def round_winners(self) -> list[int | None]:
        """The winner of each finished round: 1 for P1, 2 for P2, or None for a draw."""
        traces = self.resimulate_rounds()
        return [get_winner(*self.get_final_hp(trace)) for trace in traces if trace.is_finished]

    @property
    def is_finished(self) -> bool:
        """Whether the recording reaches a forfeit, or the end of the last planned round."""
        return self.forfeit is not None or (
            len(self.rounds) >= self.planned_rounds and self.resimulate_round(-1).is_finished
        )

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(*self.characters)

    def resimulate_round(self, index: int) -> RoundTrace:
        """Return the trace of ``rounds[index]``, or an empty trace if the game never began."""
        keys = self.rounds[index].keys if self.rounds else np.zeros((0, 2), np.uint8)
        return RoundTrace(self._simulator, self.hp, keys)

    def resimulate_rounds(self) -> Iterator[RoundTrace]:
        """Return an iterator over the trace of each round."""
        return map(self.resimulate_round, range(len(self.rounds)))

    def get_final_hp(self, trace: RoundTrace) -> tuple[int, int]:
        """Return P1's and P2's HP at the end of `trace`, clamped as in a result."""
        state = trace.get_state(len(trace) - 1)
        return clamp_hp_pair((state.p1.hp, state.p2.hp), self.hp is not None)

    def verify(self) -> None:
        """Simulate every round, and compare the states with the recording.

        Raises:
            InvalidReplayError: They differ. The message names the first frame that differs.
        """
        for round_number, trace in enumerate(self.resimulate_rounds(), 1):
            differences = list(_iter_differences(self.rounds[round_number - 1], trace))
            if (end_frames := trace.frames["is_round_end"][:-1].nonzero()[0]).size:
                differences.append((end_frames[0] + 1, "the round had already ended"))
            if not trace.is_finished and round_number < len(self.rounds):
                differences.append(
                    (len(trace), "the frame is missing, but the round had not ended")
                )
            if differences:
                frame, message = min(differences, key=lambda difference: difference[0])
                raise InvalidReplayError(f"round {round_number}, frame {frame} differs: {message}")

    def arrays(self) -> dict[str, NDArray[np.int32]]:
        """Return an array for each CSV column, with a row for each frame of each round.

        A row of ``p1_attack`` or ``p2_attack`` has five values: left, right, top, bottom and age.
        The age is -1 if there is no attack. ``projectiles`` has a row for each projectile on each
        frame: the index of that frame's row, the owner (1 or 2), and the same five values.
        """
        rounds = [self.build_round_arrays(index) for index in range(max(len(self.rounds), 1))]
        row_offset = 0
        for columns in rounds:
            columns["projectiles"][:, 0] += row_offset
            row_offset += len(columns["frame"])
        return {name: np.concatenate([columns[name] for columns in rounds]) for name in rounds[0]}

    def build_round_arrays(self, index: int) -> dict[str, NDArray[np.int32]]:
        """Return the same columns as `arrays`, for only ``rounds[index]``."""
        trace = self.resimulate_round(index)
        frames, keys = np.arange(len(trace)), trace.fighters["inputs"]["keys"]
        columns: dict[str, Any] = {
            "round": np.full(len(trace), index + 1),
            "frame": frames,
            "p1_keys": keys[:, 0],
            "p2_keys": keys[:, 1],
        }
        for prefix, fighter in zip(("p1", "p2"), trace.fighters.T, strict=True):
            columns |= {f"{prefix}_{name}": fighter[name] for name in _FIGHTER_COLUMNS}
            has_no_attack = fighter["attack"]["action"][:, None] == NO_ATTACK
            attacks = np.column_stack(_get_attack_columns(fighter["attack"]))
            columns[f"{prefix}_attack"] = np.where(has_no_attack, [0, 0, 0, 0, -1], attacks)
        row_indices = np.repeat(frames, np.diff(trace.frames["projectile_end_index"], prepend=0))
        columns["projectiles"] = np.column_stack(
            [
                row_indices,
                trace.projectiles["owner"] + 1,
                *_get_attack_columns(trace.projectiles["attack"]),
            ]
        )
        return {name: column.astype(np.int32) for name, column in columns.items()}


def _get_attack_columns(attacks: Any) -> list[Any]:
    """Return the left, right, top, bottom and age arrays of the `AttackRecord` array `attacks`."""
    return [*(attacks["box"][edge] for edge in Box._fields), attacks["age"]]


def _iter_differences(
    recorded_round: RecordedRound, trace: RoundTrace
) -> Iterator[tuple[int, str]]:
    """Yield the first frame on which each recorded field differs from `trace`, with a message."""
    for name, expected in recorded_round.expected_values.items():
        # Any name other than "hash" has the form "p1_hp".
        column = (
            trace.frames[name] if name == "hash" else trace.fighters[name[3:]][:, int(name[1]) - 1]
        )
        actual = column.astype(expected.dtype)  # FightingICE truncates `remaining` to a byte.
        for frame in (actual != expected).nonzero()[0][:1]:
            yield (
                frame,
                f"{name} is recorded as {expected[frame]}, but simulates as {actual[frame]}",
            )
