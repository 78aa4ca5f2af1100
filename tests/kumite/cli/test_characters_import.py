"""A character that ``kumite characters import`` has imported."""

import re
import shutil

import pytest

from harness import read_json_result
from kumite_engine.characters.registry import BUILT_IN_DIRECTORY


@pytest.fixture(autouse=True)
def import_character(cli):
    destination = cli.directory / "ice" / "data" / "characters" / "Panda"
    shutil.copytree(BUILT_IN_DIRECTORY / "BEAR", destination)
    assert "Imported PANDA" in cli.run("characters", "import", "ice").stdout


def test_imported_character_is_listed_after_the_built_in_ones(cli):
    names = re.findall(r"^ *([A-Z]{4,})\b", cli.run("characters").stdout, re.MULTILINE)
    assert names == ["BEAR", "CRANE", "TIGER", "PANDA"]


def test_imported_character_has_a_move_table(cli):
    output = cli.run("characters", "show", "panda").stdout
    assert re.search(r"STAND_F_D_DFB +6 2 3B .* throw", output)
    assert len(read_json_result(cli.start("characters", "show", "panda", "--json"))["moves"]) == 56


def test_imported_character_plays_a_match(cli):
    result = cli.play_match("machete", "idle", "--character", "panda,crane", "--hp", 1)
    assert result["characters"] == ["PANDA", "CRANE"]
