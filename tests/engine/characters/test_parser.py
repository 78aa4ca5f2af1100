"""Parsing ``Motion.csv`` and ``gSetting.txt``."""

import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness import REFERENCE_DIRECTORY, TIGER, expect_refusal, requires_reference
from kumite_engine.actions import Action
from kumite_engine.characters.parser import load_character
from kumite_engine.characters.registry import BUILT_IN_DIRECTORY, find_character
from kumite_engine.errors import KumiteError
from kumite_engine.playout import RANDOM
from kumite_engine.simulator import Simulator

TABLE_TEXT = (BUILT_IN_DIRECTORY / "TIGER" / "Motion.csv").read_text()
TABLE_LINES = TABLE_TEXT.splitlines()


@pytest.fixture
def character_directory(tmp_path):
    return shutil.copytree(BUILT_IN_DIRECTORY / "TIGER", tmp_path / "PUMA")


def replace_cell(line_number, column_name, text):
    """Return TIGER's move table with one cell replaced by `text`."""
    rows = [line.split(",") for line in TABLE_LINES]
    rows[line_number - 1][rows[0].index(column_name)] = text
    return "\n".join(map(",".join, rows))


@requires_reference
@pytest.mark.parametrize(
    "subdirectory", ["characters", "other-characters/2017", "other-characters/2019"]
)
def test_fightingice_files_load(subdirectory):
    zen, garnet, lud = (
        find_character(name, REFERENCE_DIRECTORY / subdirectory)
        for name in ("zen", "garnet", "lud")
    )
    assert (zen.width, zen.pivot, zen.moves[Action.STAND_D_DF_FC].hit_damage) == (400, 140, 120)
    expected_offsets = (0, 0) if "2017" in subdirectory else (-60, 40)
    assert garnet.start_offsets == lud.start_offsets == expected_offsets


TABLE_VARIANTS = {
    "crlf and bom": b"\xef\xbb\xbf" + TABLE_TEXT.replace("\n", "\r\n").encode(),
    "cr": TABLE_TEXT.replace("\n", "\r").encode(),
    "semicolons": TABLE_TEXT.replace(",", ";").encode(),
    "utf-16 with tabs": TABLE_TEXT.replace(",", "\t").encode("utf-16"),
    "lower case": TABLE_TEXT.lower().encode(),
    "title row": f"Tigre, modifié\n,,,\n{TABLE_TEXT}".encode("cp1252"),
    "empty rows": TABLE_TEXT.replace("\n", "\n\n,,,\n").encode(),
    "no header": "\n".join(TABLE_LINES[1:]).encode(),
    "spaces": TABLE_TEXT.replace(",", " , ").encode(),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', TABLE_TEXT).encode(),
    "decimals": re.sub(r"\d+", r"\g<0>.0", TABLE_TEXT).encode(),
    "extra columns": TABLE_TEXT.replace("\n", ",note,\n").encode(),
    "renamed row": TABLE_TEXT.replace("NEUTRAL", "ニュートラル").encode("shift_jis"),
    "misspelt header": TABLE_TEXT.replace("HitDamage", "HitDamege").encode(),
}


@pytest.mark.parametrize("variant", TABLE_VARIANTS)
def test_spreadsheet_variants_parse_to_the_same_character(character_directory, variant):
    (character_directory / "Motion.csv").write_bytes(TABLE_VARIANTS[variant])
    assert load_character(character_directory) == replace(TIGER, name="PUMA")


#: The text of each invalid table, by the location that its error must name.
INVALID_TABLES = {
    "Motion.csv line 31, attack.StartUp": replace_cell(31, "attack.StartUp", "5f"),
    "line 31, attack.HitDamage": replace_cell(31, "attack.HitDamage", "1.000"),
    "line 4, speedX": replace_cell(4, "speedX", ""),
    "line 4, frameNumber": replace_cell(4, "frameNumber", "0"),
    "line 4, state": replace_cell(4, "state", "FLY"),
    "line 4, control": replace_cell(4, "control", "maybe"),
    "line 4, attack.AttackType": replace_cell(4, "attack.AttackType", "5"),
    "line 4, hitAreaRight": replace_cell(4, "hitAreaRight", "0"),
    "line 45, attack.Active": replace_cell(45, "attack.Active", "3000"),
    "line 1, speedY": replace_cell(1, "speedX", "speedY"),
    "line 10, motionName": "\n".join(TABLE_LINES[:9] + TABLE_LINES[10:]),
    "line 56, motionName": "\n".join(TABLE_LINES[:-1]),
    "line 58, motionName": TABLE_TEXT + TABLE_LINES[-1],
    "line 57, ": TABLE_TEXT[:-40],
}


@pytest.mark.parametrize("location", INVALID_TABLES)
def test_invalid_table_error_names_line_and_column(character_directory, location):
    (character_directory / "Motion.csv").write_text(INVALID_TABLES[location])
    with expect_refusal("invalid_file", location):
        load_character(character_directory)


def test_oversized_table_is_refused(character_directory):
    (character_directory / "Motion.csv").write_text("x" * 2**21)
    with expect_refusal("limit_exceeded", "Motion.csv"):
        load_character(character_directory)


def test_invalid_setting_error_names_line_and_column(character_directory):
    (character_directory / "gSetting.txt").write_text("300,320\n150,0,left,70\n")
    with expect_refusal("invalid_file", "gSetting.txt line 2, start_offset_p1"):
        load_character(character_directory)


def test_missing_setting_file_is_refused(character_directory):
    (character_directory / "gSetting.txt").unlink()
    with expect_refusal("invalid_character", "gSetting.txt"):
        load_character(character_directory)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(2, 57),
    st.sampled_from(TABLE_LINES[0].split(",")),
    st.integers(-4000, 4000).map(str) | st.text(max_size=4),
)
def test_arbitrary_cell_is_refused_or_simulates(
    character_directory, line_number, column_name, text
):
    table_text = replace_cell(line_number, column_name, text)
    (character_directory / "Motion.csv").write_text(table_text, encoding="utf-8")
    try:
        character = load_character(character_directory)
    except KumiteError as error:
        assert "Motion.csv" in str(error)
    else:
        simulator = Simulator(character, character, seed=0)
        assert simulator.play(simulator.start(), [RANDOM], [RANDOM], 3600).frame == 3599
