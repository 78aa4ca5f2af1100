"""The ``kumite replay`` commands."""

import gzip
import json
import zlib

import pytest

from harness import REFERENCE_DIRECTORY, TIGER, get_refusal_code, requires_reference
from kumite import AI, Action, Keys
from replay_samples import (
    DAT_REPLAY_NAMES,
    SAMPLE_BYTES,
    SAMPLE_HEADER,
    SAMPLE_PATH,
    UNLISTED_FRAME_COUNT,
    modify_sample,
    record_game,
    write_unlisted_replay,
)


def test_summary_counts_hits_blocks_and_whiffs(cli):
    class Attacker(AI):
        def act(self, observation):
            frame = observation.frame
            if frame in (5, 300, 600, 640):
                return Action.STAND_B
            return Keys.RIGHT if 30 < frame % 300 < 280 and frame < 600 else None

    class Defender(AI):
        def act(self, observation):
            return Keys.RIGHT if observation.frame > 500 else None

    path = record_game(cli.directory, Attacker, Defender, rounds=1)
    attacker, defender = json.loads(cli.run("replay", "summary", path, "--json").stdout)["sides"]
    damage = TIGER.moves[Action.STAND_B].hit_damage
    counts = {"attacks": 4, "hits": 1, "blocks": 2, "whiffs": 1, "damage": damage}
    assert (attacker["moves"], defender["moves"]) == ([{"action": "STAND_B", **counts}], [])


def test_round_number_out_of_range_is_refused(cli):
    result = cli.run("replay", "export", SAMPLE_PATH, "--round", 3)
    assert get_refusal_code(result) == "invalid_argument" and "at most 2" in result.stderr


def change_one_key(fields):
    keys = fields["rounds"][1]["keys"]
    keys[1] = keys[1][:5] + bytes([Keys.UP]) + keys[1][6:]


INVALID_FILES = {
    "changed key": modify_sample(change_one_key),
    "truncated": SAMPLE_BYTES[:-20],
    "empty": b"",
    "wrong checksum": SAMPLE_BYTES[:-2] + b"??",
    "trailing bytes": SAMPLE_BYTES + b"\n",
    "later version": SAMPLE_BYTES[:14] + b"\x7f" + SAMPLE_BYTES[15:],
    "oversized contents": SAMPLE_HEADER + zlib.compress(bytes(65 << 20), 1),
    "oversized file": bytes(65 << 20),
    "another format": b"round,frame\n" * 9,
    "zero hp": modify_sample(lambda fields: fields.update(hp=[0, 0])),
    "empty move table": modify_sample(lambda fields: fields["characters"][0].__setitem__(1, "")),
    "missing hashes": modify_sample(lambda fields: fields["rounds"][0].update(hashes=b"")),
}
EXPECTED_SUBSTRINGS = {
    "changed key": "round 2, frame 5",
    "later version": "127",
    "oversized contents": "64 MB",
    "oversized file": "64 MB",
    "zero hp": "hp.0",
}


@pytest.mark.parametrize("case_name", INVALID_FILES)
def test_invalid_file_prints_one_error_line(cli, case_name):
    (cli.directory / "invalid.kumite").write_bytes(INVALID_FILES[case_name])
    for command, exit_status in (("verify", 1), ("export", 2)):
        result = cli.run("replay", command, "invalid.kumite")
        (line,) = result.stderr.splitlines()
        assert (result.returncode, result.stdout) == (exit_status, "")
        assert line.startswith("kumite: invalid.kumite: ") and line.endswith(" [invalid_replay]")
        assert EXPECTED_SUBSTRINGS.get(case_name, "") in line


@requires_reference
@pytest.mark.parametrize("name", DAT_REPLAY_NAMES)
def test_fightingice_replay_verifies_and_exports_its_reference_trace(cli, name):
    replay_path = REFERENCE_DIRECTORY / "replays" / f"{name}.dat"
    arguments = (replay_path, "--characters", REFERENCE_DIRECTORY / "characters")
    assert "frames agree" in cli.run("replay", "verify", *arguments).stdout
    trace_path = REFERENCE_DIRECTORY / "traces" / f"{name}.csv.gz"
    expected_lines = gzip.decompress(trace_path.read_bytes()).decode().splitlines()
    assert cli.run("replay", "export", *arguments).stdout.splitlines() == expected_lines


def test_unlisted_character_requires_the_character_option(cli):
    result = cli.run("replay", "summary", write_unlisted_replay(cli.directory))
    assert get_refusal_code(result) == "unknown_character" and "--character" in result.stderr


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("verify", "unfinished"),
        ("summary", "unfinished"),
        ("show", "CRANE"),
        ("export", f"\n1,{UNLISTED_FRAME_COUNT - 1},"),
        ("rank", "unlisted.dat"),
    ],
)
def test_every_command_accepts_the_character_option(cli, command, expected):
    path = write_unlisted_replay(cli.directory)
    result = cli.run("replay", command, path, "--character", "CRANE,BEAR")
    assert result.returncode == 0 and expected in result.stdout, result.stderr


@requires_reference
def test_third_party_replay_with_an_unlisted_character_verifies(cli):
    path = REFERENCE_DIRECTORY / "third-party-replays" / "v4.5-unlisted-character.dat"
    options = ("--characters", REFERENCE_DIRECTORY, "--character=ZEN", "--json")
    result = cli.run("replay", "summary", path, *options)
    assert result.returncode == 0, result.stderr
    summaries = json.loads(result.stdout)["rounds"]
    rounds = [(summary["frames"], summary["finished"]) for summary in summaries]
    assert rounds == [(3600, True), (15, False)]
