"""The ``.kumite`` file format: a magic string, a version, and one zlib-compressed msgpack map."""

import struct
import zlib
from dataclasses import astuple
from pathlib import Path
from typing import Annotated

import msgpack
import numpy as np
from pydantic import BaseModel, Field, ValidationError

from kumite_engine.actions import ALL_KEYS
from kumite_engine.characters.parser import MAX_FILE_BYTES, format_character, parse_character
from kumite_engine.constants import ROUND_FRAMES
from kumite_engine.errors import KumiteError
from kumite_engine.faults import Fault, FaultCode, Faults
from kumite_engine.match import MAX_ROUNDS, Hp, RoundCount
from kumite_engine.results import Forfeit, migrate_forfeit
from kumite_protocol.messages import MAX_NOTE_LENGTH, MAX_REASON_LENGTH
from kumite_protocol.replay.model import InvalidReplayError, Note, RecordedRound, Replay

MAGIC = b"KUMITE-REPLAY"
VERSION = 1
#: The limit on the size of a file, and also on the size of its decompressed contents.
MAX_BYTES = 64 << 20

_HEADER_STRUCT = struct.Struct(f">{len(MAGIC)}sH")
#: Set in the byte of a frame's keys if the player's answer was late.
_LATE_FLAG = 128

_FrameBytes = Annotated[bytes, Field(strict=True, max_length=ROUND_FRAMES)]
_FileText = Annotated[str, Field(max_length=MAX_FILE_BYTES)]
_Name = Annotated[str, Field(max_length=4096)]
_Reason = Annotated[str, Field(max_length=3 * MAX_REASON_LENGTH)]
_StoredFault = tuple[FaultCode, _Reason, int | None, int | None]
_StoredNote = tuple[
    Annotated[int, Field(ge=0, lt=ROUND_FRAMES)],
    Annotated[int, Field(ge=0, le=1)],
    Annotated[str, Field(max_length=MAX_NOTE_LENGTH)],
]


class _StoredRound(BaseModel):
    keys: tuple[_FrameBytes, _FrameBytes]
    hashes: _FrameBytes
    notes: list[_StoredNote] = Field(fail_fast=True)


class _StoredReplay(BaseModel):
    """The schema of the msgpack map. Every pair is (P1, P2)."""

    names: tuple[_Name, _Name]
    #: Each is a name, and the text of Motion.csv and of gSetting.txt.
    characters: tuple[tuple[_Name, _FileText, _FileText], tuple[_Name, _FileText, _FileText]]
    hp: tuple[Hp, Hp] | None
    planned_rounds: RoundCount
    rounds: list[_StoredRound] = Field(max_length=MAX_ROUNDS, fail_fast=True)
    #: The player and message of the first fault. An older file has this, and no `faults`.
    forfeit: tuple[Annotated[int, Field(ge=1, le=2)], _Reason] | None
    faults: tuple[_StoredFault | None, _StoredFault | None] | None = None

    def get_faults(self) -> Faults:
        if self.faults is not None:
            p1_fault, p2_fault = (fault and Fault(*fault) for fault in self.faults)
            return p1_fault, p2_fault
        return (None, None) if self.forfeit is None else migrate_forfeit(Forfeit(*self.forfeit))


def _encode_round(recorded_round: RecordedRound) -> dict[str, object]:
    flagged_keys = recorded_round.keys | recorded_round.late_flags * np.uint8(_LATE_FLAG)
    return {
        "keys": [side_keys.tobytes() for side_keys in flagged_keys.T],
        "hashes": recorded_round.expected_values["hash"].tobytes(),
        "notes": recorded_round.notes,
    }


def encode_replay(replay: Replay) -> bytes:
    """Return the contents of the ``.kumite`` file for `replay`, whose rounds must have hashes."""
    fields = {
        "names": replay.names,
        "characters": [
            (character.name, *format_character(character)) for character in replay.characters
        ],
        "hp": replay.hp,
        "planned_rounds": replay.planned_rounds,
        "rounds": list(map(_encode_round, replay.rounds)),
        "forfeit": replay.forfeit and (replay.forfeit.player, replay.forfeit.reason),
        "faults": [fault and astuple(fault) for fault in replay.faults],
    }
    body = msgpack.packb(fields, unicode_errors="replace")
    return _HEADER_STRUCT.pack(MAGIC, VERSION) + zlib.compress(body, 9)


def _create_damage_error(reason: object) -> InvalidReplayError:
    return InvalidReplayError(f"the file is damaged: {reason}")


def _decompress_body(file_bytes: bytes) -> bytes:
    """Check the version in the header of `file_bytes`, and return the decompressed remainder."""
    if len(file_bytes) < _HEADER_STRUCT.size:
        raise InvalidReplayError("the file is truncated")
    if (version := _HEADER_STRUCT.unpack_from(file_bytes)[1]) != VERSION:
        raise InvalidReplayError(
            f"the file has format version {version}, but this kumite reads version {VERSION}. "
            "Upgrade kumite"
        )
    decompressor = zlib.decompressobj()
    try:
        body = decompressor.decompress(file_bytes[_HEADER_STRUCT.size :], MAX_BYTES + 1)
    except zlib.error:
        raise _create_damage_error("the compressed data or its checksum is invalid") from None
    if len(body) > MAX_BYTES:
        raise InvalidReplayError(f"the decompressed data exceeds the limit of {MAX_BYTES >> 20} MB")
    if not decompressor.eof:
        raise InvalidReplayError("the file is truncated")
    if decompressor.unused_data:
        raise _create_damage_error("there are extra bytes after the compressed data")
    return body


def _decode_round(stored_round: _StoredRound, round_number: int) -> RecordedRound:
    if not len(stored_round.keys[0]) == len(stored_round.keys[1]) == len(stored_round.hashes):
        raise _create_damage_error(
            f"the keys and hashes of round {round_number} have different lengths"
        )
    flagged_keys = np.column_stack([np.frombuffer(keys, np.uint8) for keys in stored_round.keys])
    return RecordedRound(
        keys=flagged_keys & np.uint8(ALL_KEYS),
        late_flags=flagged_keys >= _LATE_FLAG,
        expected_values={"hash": np.frombuffer(stored_round.hashes, np.uint8)},
        notes=sorted(map(Note._make, stored_round.notes)),
    )


def decode_replay(file_bytes: bytes) -> Replay:
    """Return the replay in `file_bytes`, from a ``.kumite`` file, without verifying it.

    Raises:
        InvalidReplayError: `file_bytes` is damaged or too large, or has another format version.
    """
    body = _decompress_body(file_bytes)
    try:
        stored_replay = _StoredReplay.model_validate(
            msgpack.unpackb(body, max_array_len=2 * ROUND_FRAMES, max_map_len=64)
        )
        p1, p2 = (
            parse_character(name, motion_text, setting_text, Path(name[:40]))
            for name, motion_text, setting_text in stored_replay.characters
        )
    except ValidationError as error:
        first_error = error.errors()[0]
        field_path = ".".join(map(str, first_error["loc"]))
        raise _create_damage_error(f"{field_path}: {first_error['msg']}") from None
    except (ValueError, TypeError, KumiteError) as error:
        raise _create_damage_error(error) from None
    return Replay(
        stored_replay.names,
        (p1, p2),
        stored_replay.hp,
        stored_replay.planned_rounds,
        [
            _decode_round(stored_round, round_number)
            for round_number, stored_round in enumerate(stored_replay.rounds, 1)
        ],
        stored_replay.get_faults(),
    )
