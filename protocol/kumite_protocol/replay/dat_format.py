"""Decodes FightingICE's ``.dat`` replays.

A file has a header of big-endian int32 values, and then a record for P1 and one for P2 on each
frame. For each side, the header has the character's index, preceded by -1 and the starting HP if
there is an HP limit.
"""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kumite_engine.actions import ALL_KEYS
from kumite_engine.characters.model import Character
from kumite_engine.characters.registry import (
    choose_characters,
    find_character,
    list_character_directories,
)
from kumite_engine.constants import ROUND_FRAMES
from kumite_engine.errors import KumiteError
from kumite_engine.match import MAX_HP, MAX_ROUNDS
from kumite_protocol.replay.model import InvalidReplayError, RecordedRound, Replay

#: FightingICE writes the index -1 for a character that is not in its list.
_CHARACTER_NAMES = {-1: None, 0: "ZEN", 1: "GARNET", 2: "LUD"}
_HP_MARKER = -1
#: The recorded fields that verification compares, with their dtypes.
_STATE_FIELDS = {
    "facing_right": "u1",
    "remaining": "i1",
    "action": "u1",
    **dict.fromkeys(("hp", "energy", "x", "y"), ">i4"),
}
_FIGHTER_DTYPE = np.dtype([*_STATE_FIELDS.items(), ("keys", "u1")])


def _parse_header(file_bytes: bytes) -> tuple[tuple[int, int] | None, list[str | None], int]:
    """Return the starting HP, the characters' names (None if unlisted), and the header's size."""
    # The padding makes a file that is too short fail the range checks.
    header_fields = struct.unpack(">6i", file_bytes[:24].ljust(24, b"\x7f"))
    hp = (
        (header_fields[1], header_fields[4])
        if header_fields[0] == header_fields[3] == _HP_MARKER
        else None
    )
    indices = (header_fields[2], header_fields[5]) if hp else header_fields[:2]
    has_valid_hp = all(1 <= side_hp <= MAX_HP for side_hp in hp or ())
    if not has_valid_hp or not all(index in _CHARACTER_NAMES for index in indices):
        raise InvalidReplayError("the file is neither a kumite replay nor a FightingICE replay")
    return hp, [_CHARACTER_NAMES[index] for index in indices], 24 if hp else 8


def _split_rounds(frames: Any, has_hp_limit: bool) -> list[RecordedRound]:
    """Split `frames` into rounds. The file does not mark their ends, so the HP determines them."""
    rounds: list[RecordedRound] = []
    while len(frames):
        if len(rounds) == MAX_ROUNDS:
            raise InvalidReplayError(f"the replay has more than {MAX_ROUNDS:,} rounds")
        knock_out_frames = (frames["hp"][:ROUND_FRAMES] <= 0).any(axis=1).nonzero()[0]
        frame_count = (
            knock_out_frames[0] + 1 if has_hp_limit and knock_out_frames.size else ROUND_FRAMES
        )
        round_frames, frames = frames[:frame_count], frames[frame_count:]
        expected_values = {
            f"p{side + 1}_{name}": round_frames[name][:, side]
            for side in (0, 1)
            for name in _STATE_FIELDS
        }
        keys = round_frames["keys"]
        if (invalid_frames := (keys > ALL_KEYS).any(axis=1).nonzero()[0]).size:
            raise InvalidReplayError(
                f"round {len(rounds) + 1}, frame {invalid_frames[0]}: keys must be from 0 to "
                f"{ALL_KEYS}, got {keys[invalid_frames[0]].max()}"
            )
        rounds.append(RecordedRound(keys, np.zeros(keys.shape, np.bool_), expected_values))
    return rounds


def _find_listed_character(name: str, directory: Path | None) -> Character:
    if name not in list_character_directories(directory):
        raise KumiteError(
            f"this FightingICE replay needs the character {name}; "
            "pass --characters with FightingICE's directory",
            "unknown_character",
        )
    return find_character(name, directory)


def _choose_unlisted_character(
    names: str | Sequence[str] | None, directory: Path | None, side: int
) -> Character:
    if names is None:
        raise KumiteError(
            f"this FightingICE replay does not name P{side + 1}'s character; "
            "pass --character NAME to kumite replay, or character to load_replay",
            "unknown_character",
        )
    return choose_characters(names, directory)[side]


def decode_replay(
    file_bytes: bytes, character_directory: Path | None, unlisted_names: str | Sequence[str] | None
) -> Replay:
    """Return the replay in `file_bytes`, without verifying it.

    Args:
        file_bytes: The contents of a ``.dat`` file.
        character_directory: A directory with characters that are neither built in nor imported.
        unlisted_names: The character of each side that the header does not name.

    Raises:
        InvalidReplayError: `file_bytes` is not a complete ``.dat`` file.
        KumiteError: A character cannot be found.
    """
    hp, names, header_size = _parse_header(file_bytes)
    if len(file_bytes) == header_size or (len(file_bytes) - header_size) % (
        2 * _FIGHTER_DTYPE.itemsize
    ):
        raise InvalidReplayError("the file is truncated")
    frames = np.frombuffer(file_bytes, _FIGHTER_DTYPE, offset=header_size).reshape(-1, 2)
    rounds = _split_rounds(frames, hp is not None)
    p1, p2 = (
        _find_listed_character(name, character_directory)
        if name
        else _choose_unlisted_character(unlisted_names, character_directory, side)
        for side, name in enumerate(names)
    )
    return Replay(("P1", "P2"), (p1, p2), hp, len(rounds), rounds)
