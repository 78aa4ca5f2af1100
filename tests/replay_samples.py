"""Sample replay files, and functions that record or modify replays."""

import struct
import zlib

import msgpack

from harness import PROJECT_ROOT
from kumite import load_replay, play

#: This file has format version 1, and must load in every later release.
SAMPLE_PATH = PROJECT_ROOT / "tests" / "protocol" / "version-1.kumite"
SAMPLE_BYTES = SAMPLE_PATH.read_bytes()
SAMPLE_HEADER, SAMPLE_BODY = SAMPLE_BYTES[:15], zlib.decompress(SAMPLE_BYTES[15:])
#: The FightingICE replays in the reference directory that also have a trace.
DAT_REPLAY_NAMES = ["mash-zen", "mctsai-thunder-garnet", "moves-garnet-lud"]
UNLISTED_FRAME_COUNT = 300


def modify_sample(modify_fields):
    """Return the sample file, after `modify_fields` has changed its msgpack map in place."""
    fields = msgpack.unpackb(SAMPLE_BODY)
    modify_fields(fields)
    return SAMPLE_HEADER + zlib.compress(msgpack.packb(fields))


def record_game(directory, *players, **options):
    """Play one game in this process, and return the path of its replay under `directory`."""
    play(*players, record=directory / "games", **options)
    (path,) = (directory / "games").iterdir()
    return path


def write_unlisted_replay(directory):
    """Write the first frames of CRANE against BEAR as a ``.dat`` file, and return its path."""
    options = {"character": "CRANE,BEAR", "rounds": 1, "seed": 0}
    arrays = load_replay(record_game(directory, "random", "random", **options)).arrays()
    field_names = ("facing_right", "remaining", "action", "hp", "energy", "x", "y", "keys")
    file_bytes = struct.pack(">6i", -1, 400, -1, -1, 400, -1)
    for frame in range(UNLISTED_FRAME_COUNT):
        for side in ("p1", "p2"):
            field_values = [int(arrays[f"{side}_{name}"][frame]) for name in field_names]
            field_values[1] %= 256
            file_bytes += struct.pack(">3B4iB", *field_values)
    (path := directory / "unlisted.dat").write_bytes(file_bytes)
    return path
