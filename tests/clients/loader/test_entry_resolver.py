"""Turning the AI names that users write into entries."""

import zipfile

import pytest

from entrants import KICKER_SOURCE, TRUST_OPTIONS, write_entry, write_files
from harness import get_refusal_code, read_json_result
from kumite_protocol.entry.model import Entry

SHORT_GAME_OPTIONS = ["--hp=1", "--rounds=1", "--clock=lockstep"]
MODEL_READER_BODY = (
    KICKER_SOURCE + "def __init__(self, model): assert open(model).read() == 'weights'"
)
LONG_AI_NAME = (
    "mcts:iterations=35,every_frame=false,patient=true,"
    "exploration=11.37,expand_after=21,depth=3,horizon=117"
)


def count_round_wins(cli, ai_name):
    """Return how many of two rounds against ``idle`` the AI wins when it runs as an entry."""
    process = cli.start("compare", ai_name, "idle", "--max-games=2", "--json", *SHORT_GAME_OPTIONS)
    return read_json_result(process)["rounds_won"][0]


def test_option_value_may_have_an_archive_suffix(cli):
    (cli.directory / "ppo.zip").write_text("weights")
    ai_name = cli.write_ai(MODEL_READER_BODY) + ":model=ppo.zip"
    assert cli.play_match(ai_name, "idle", *SHORT_GAME_OPTIONS)["games"][0]["winner"] == 1


@pytest.mark.parametrize("is_absolute", [False, True])
def test_single_file_entry_includes_the_files_that_its_options_name(cli, is_absolute):
    write_files(cli.directory, {"runs/model.bin": "weights"})
    model_path = cli.directory / "runs/model.bin" if is_absolute else "runs/model.bin"
    assert count_round_wins(cli, f"{cli.write_ai(MODEL_READER_BODY)}:model={model_path}") == 2


def test_single_file_entry_includes_the_modules_that_it_imports(cli):
    modules = {
        "helper.py": "from tools.moves import REACH",
        "tools/__init__.py": "",
        "tools/moves.py": "from .constants import REACH",
        "tools/constants.py": "REACH = 100",
    }
    write_files(cli.directory, modules)
    assert count_round_wins(cli, cli.write_ai(KICKER_SOURCE, preamble="import helper")) == 2


def test_single_file_entry_excludes_credentials_in_its_saved_data(cli):
    write_files(cli.directory, {"my_ai.data/id_rsa": "key", "my_ai.data/table": "1"})
    assert cli.run("pack", cli.write_ai("")).returncode == 0
    assert set(Entry.open(cli.directory / "my_ai.zip").saved_files) == {"table"}


def test_single_file_in_a_league_does_not_include_other_entries(cli):
    write_files(cli.directory, {"cup/entries/bob.py": "SECRET = 1"})
    ai_name = cli.write_ai("", "cup/entries/alice.py", preamble="import bob")
    assert cli.run("pack", ai_name).returncode == 0
    with zipfile.ZipFile(cli.directory / "alice.zip") as archive:
        assert set(archive.namelist()) == {"alice.py", "kumite.toml"}


def test_submit_refuses_a_single_file_that_imports_another_ai(cli):
    (cli.directory / "inbox").mkdir()
    cli.write_ai(KICKER_SOURCE, "inbox/bob.py")
    ai_name = cli.write_ai("", "inbox/alice.py", preamble="import bob")
    assert get_refusal_code(cli.run("submit", ai_name, "cup", *TRUST_OPTIONS)) == "invalid_entry"


def test_entry_with_top_level_relative_imports_plays(cli):
    files = {"helper.py": "REACH = 1"}
    write_entry(cli.directory / "bot", KICKER_SOURCE, "from .helper import REACH", files=files)
    assert count_round_wins(cli, "bot") == 2


def test_long_names_stay_distinct_when_shortened(cli):
    assert len(LONG_AI_NAME) > 100
    options = ["--json", "--games=1", "--character=TIGER", *SHORT_GAME_OPTIONS, *TRUST_OPTIONS]
    process = cli.start("league", "cup", LONG_AI_NAME, LONG_AI_NAME + "0", *options)
    standings = read_json_result(process)
    assert len({row["name"] for row in standings["overall"]}) == 2
    assert standings["played"] == 1


def test_entry_named_like_a_built_in_ai_is_ambiguous(cli):
    write_entry(cli.directory / "Random")
    process = cli.run("pack", "Random")
    assert get_refusal_code(process) == "ambiguous_input"
    assert "./Random" in process.stderr


def test_new_version_of_an_archive_starts_from_its_own_saved_data(cli):
    class_body = "def game_start(self, game): print('has', open('saved/x').read())"
    options = ["--rounds=1", "--hp=1", "--clock=fast", *TRUST_OPTIONS]
    for saved_text in ("old", "new"):
        write_entry(cli.directory / "x", class_body, files={"saved/x": saved_text})
        cli.run("pack", "x")
        assert f"has {saved_text}" in cli.run("play", "x.zip", "machete", *options).stdout
