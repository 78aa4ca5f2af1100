"""Finding, saving and loading checkpoint files."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from harness import BEAR, CRANE, TIGER, expect_refusal, override_moves
from kumite import KumiteError
from kumite_clients.rl.checkpoint import BUNDLED_TABLE_DIRECTORY, Checkpoint, CheckpointStore
from kumite_clients.rl.state_features import STATE_HASH_COUNT

BUNDLED_TIGER_PATH = BUNDLED_TABLE_DIRECTORY / "TIGER.npz"


@pytest.mark.parametrize("character", [TIGER, CRANE, BEAR], ids=repr)
def test_bundled_table_is_matched_by_moves_and_not_by_name(character):
    store = CheckpointStore(BUNDLED_TABLE_DIRECTORY)
    metadata = store.find_checkpoint(replace(character, name="ALIAS")).metadata
    assert metadata.character.name == character.name and metadata.rounds >= 3000
    assert store.find_checkpoint(override_moves(character, STAND_A={"hit_damage": 77})) is None


def test_characters_with_one_name_and_different_moves_get_separate_files(tmp_path):
    characters = [TIGER, override_moves(TIGER, STAND_A={"hit_damage": 7})]
    store = CheckpointStore(tmp_path)
    for character in characters:
        store.save_checkpoint(Checkpoint.create_blank(character))
    for character in characters:
        assert store.find_checkpoint(character).matches_character(character)


@pytest.mark.parametrize(
    ("array_name", "modify_array", "code", "message_part"),
    [
        (
            "about",
            lambda _: np.frombuffer(json.dumps({"version": 2}).encode(), np.uint8),
            "unsupported_version",
            "2",
        ),
        ("weights", lambda _: np.array([print], object), "invalid_file", "allow_pickle"),
        ("states", lambda states: states + STATE_HASH_COUNT, "invalid_file", "table.npz"),
        ("means", lambda means: means * np.nan, "invalid_file", "table.npz"),
        ("means", lambda means: means[1:], "invalid_file", "table.npz"),
        ("visits", lambda _: np.zeros(65 << 20, np.uint8), "invalid_file", "64 MB"),
    ],
    ids=["later_version", "pickle", "state_out_of_range", "nan", "wrong_shape", "too_large"],
)
def test_invalid_checkpoint_is_refused(tmp_path, array_name, modify_array, code, message_part):
    path = tmp_path / "table.npz"
    with np.load(BUNDLED_TIGER_PATH) as arrays:
        np.savez(path, **dict(arrays) | {array_name: modify_array(arrays[array_name])})
    with expect_refusal(code, message_part):
        Checkpoint.load(path)


def test_random_corruption_is_refused_or_has_no_effect(tmp_path):
    rng, path = random.Random(0), tmp_path / "table.npz"
    Checkpoint.create_blank(TIGER).save(path)
    original_bytes = path.read_bytes()
    for _ in range(300):
        corrupt_bytes = bytearray(original_bytes)
        corrupt_bytes[rng.choice([rng.randrange(900), -rng.randrange(1, 500)])] = rng.randrange(256)
        path.write_bytes(corrupt_bytes)
        try:
            assert Checkpoint.load(path).matches_character(TIGER)
        except KumiteError as error:
            assert str(error).startswith(str(path))
