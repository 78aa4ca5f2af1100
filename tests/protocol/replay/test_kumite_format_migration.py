"""A replay that was stored before replays had `faults` can still be read."""

import zlib

import msgpack

from kumite import play
from kumite_protocol.replay.kumite_format import MAGIC, decode_replay


def test_replay_without_faults_is_migrated(tmp_path):
    play("machete", "idle", hp=1, rounds=1, record=tmp_path)
    replay_bytes, header_size = next(tmp_path.glob("*.kumite")).read_bytes(), len(MAGIC) + 2
    fields = msgpack.unpackb(zlib.decompress(replay_bytes[header_size:]))
    fields["forfeit"] = [2, "crashed with A; player 2 too: crashed with B"]
    del fields["faults"]
    replay = decode_replay(replay_bytes[:header_size] + zlib.compress(msgpack.packb(fields)))
    assert [fault.message for fault in replay.faults] == ["crashed with B", "crashed with A"]
