"""Finding, choosing and importing characters."""

import shutil
from dataclasses import replace

import pytest

from harness import BEAR, CRANE, TIGER, expect_refusal, override_moves, write_character
from kumite_engine.actions import Action
from kumite_engine.characters.registry import choose_characters, find_character, import_characters

CUSTOM_CHARACTER = replace(TIGER, name="PUMA")


@pytest.fixture
def custom_directory(tmp_path):
    return write_character(CUSTOM_CHARACTER, tmp_path / "original") / "PUMA"


@pytest.fixture
def modified_directory(tmp_path):
    return write_character(
        override_moves(CUSTOM_CHARACTER, FORWARD_WALK={"speed_x": 9}), tmp_path / "modified"
    )


def test_imported_character_loads_after_its_source_is_deleted(custom_directory):
    assert import_characters(custom_directory.parent) == ["PUMA"]
    shutil.rmtree(custom_directory)
    assert find_character("puma").moves == TIGER.moves


def test_import_is_idempotent(custom_directory):
    assert import_characters(custom_directory) == import_characters(custom_directory) == ["PUMA"]


def test_import_refuses_to_overwrite_by_default(custom_directory, modified_directory):
    import_characters(custom_directory)
    with expect_refusal("already_exists", "PUMA"):
        import_characters(modified_directory)
    assert find_character("PUMA").moves == TIGER.moves


def test_import_overwrites_on_request(custom_directory, modified_directory):
    import_characters(custom_directory)
    import_characters(modified_directory, should_replace=True)
    assert find_character("PUMA").moves[Action.FORWARD_WALK].speed_x == 9


def test_import_refuses_a_built_in_name(tmp_path):
    with expect_refusal("name_conflict", "BEAR"):
        import_characters(write_character(BEAR, tmp_path))


def test_one_invalid_character_aborts_the_whole_import(custom_directory):
    invalid_directory = shutil.copytree(custom_directory, custom_directory.parent / "ZEBRA")
    (invalid_directory / "Motion.csv").write_text("")
    with expect_refusal("invalid_character", "ZEBRA"):
        import_characters(custom_directory.parent)
    with expect_refusal("unknown_character", "PUMA"):
        find_character("PUMA")


def test_default_character_is_tiger():
    assert choose_characters(None, None) == (TIGER, TIGER)


def test_names_ignore_case_and_spaces():
    assert choose_characters("bear, Crane", None) == (BEAR, CRANE)


def test_directory_supplies_the_default_character(custom_directory):
    assert choose_characters(None, custom_directory.parent) == (CUSTOM_CHARACTER, CUSTOM_CHARACTER)


def test_directory_adds_to_the_built_in_characters(custom_directory):
    assert choose_characters("puma,bear", custom_directory) == (CUSTOM_CHARACTER, BEAR)
