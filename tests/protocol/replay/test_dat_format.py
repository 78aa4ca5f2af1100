"""FightingICE's ``.dat`` file format."""

import pytest

from harness import REFERENCE_DIRECTORY, expect_refusal, requires_reference
from kumite_protocol.replay.loader import load_replay
from replay_samples import UNLISTED_FRAME_COUNT, write_unlisted_replay

ZEN_REPLAY_PATH = REFERENCE_DIRECTORY / "replays" / "mash-zen.dat"
#: The offset of each field's lowest byte in a fighter's record of 20 bytes.
FIELD_OFFSETS = {
    "facing_right": 0,
    "remaining": 1,
    "action": 2,
    "hp": 6,
    "energy": 10,
    "x": 14,
    "y": 18,
}


@requires_reference
@pytest.mark.parametrize("field_name", FIELD_OFFSETS)
def test_verification_compares_every_recorded_field(tmp_path, field_name):
    file_bytes = bytearray((REFERENCE_DIRECTORY / "replays" / "moves-garnet-lud.dat").read_bytes())
    file_bytes[8 + 40 * 3700 + 20 + FIELD_OFFSETS[field_name]] ^= 1
    (tmp_path / "corrupt.dat").write_bytes(file_bytes)
    with expect_refusal("invalid_replay", f"round 2, frame 100 differs: p2_{field_name} "):
        load_replay(tmp_path / "corrupt.dat", REFERENCE_DIRECTORY)


@requires_reference
def test_missing_character_is_refused():
    with expect_refusal("unknown_character", "ZEN"):
        load_replay(ZEN_REPLAY_PATH)


@requires_reference
def test_different_character_version_fails_verification():
    with expect_refusal("invalid_replay", "round 1"):
        load_replay(ZEN_REPLAY_PATH, REFERENCE_DIRECTORY / "other-characters" / "2017")


@requires_reference
def test_truncated_frame_is_refused(tmp_path):
    (tmp_path / "truncated.dat").write_bytes(ZEN_REPLAY_PATH.read_bytes()[:-1])
    with expect_refusal("invalid_replay", "truncated.dat"):
        load_replay(tmp_path / "truncated.dat", REFERENCE_DIRECTORY)


def test_character_parameter_supplies_unlisted_characters(tmp_path):
    replay = load_replay(write_unlisted_replay(tmp_path), character="CRANE,BEAR")
    assert [character.name for character in replay.characters] == ["CRANE", "BEAR"]
    assert len(replay.rounds[0].keys) == UNLISTED_FRAME_COUNT and not replay.is_finished
