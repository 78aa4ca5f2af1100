"""``kumite league`` reveals neither timing nor seeds to an untrusted entry."""

import json
import re
import shutil

import pytest

from entrants import SHORT_GAME_OPTIONS, needs_sandbox, write_command_entry, write_entry
from harness import TIGER, TIMEOUT_SECONDS, get_refusal_code
from kumite_engine.match import Match, derive_seed
from leagues import (
    ONE_GAME_OPTIONS,
    copy_stored_league,
    execute_sql,
    read_standings,
    run_league_command,
)


def read_announced_clock(cli, *arguments):
    """Start the league ``cup``, stop it when it announces its games, and return its clock."""
    process = cli.start("league", "cup", *arguments)
    announcement = next((line for line in process.stderr if "games remaining" in line), "")
    process.terminate()
    process.wait(TIMEOUT_SECONDS)
    return re.search(r"on the (\w+) clock", announcement)[1]


@needs_sandbox
@pytest.mark.parametrize("clock_options", [[], ["--clock=fast"]], ids=["automatic", "explicit"])
def test_untrusted_entry_does_not_inherit_the_fast_clock(cli, clock_options):
    options = ["--character=TIGER", "--rounds=1", "--hp=1", "--games=1", *clock_options]
    assert run_league_command(cli, "machete", "zoner", *options).returncode == 0
    write_command_entry(cli.directory / "cup" / "entries" / "untrusted")
    assert read_announced_clock(cli) == "realtime"
    assert read_standings(cli)["played"] >= 1


@needs_sandbox
@pytest.mark.parametrize("options", [[], ["--clock=realtime"]], ids=["automatic", "explicit"])
def test_format_1_league_on_the_fast_clock_resumes_in_realtime(cli, options):
    league_directory = copy_stored_league(cli)
    execute_sql(league_directory, "UPDATE facts SET json = replace(json, 'lockstep', 'fast')")
    assert read_announced_clock(cli, *options) == "realtime"
    assert read_standings(cli)["played"] == 9


@needs_sandbox
def test_untrusted_entry_in_a_lockstep_league_requires_an_explicit_clock(cli):
    assert run_league_command(cli, "zoner", "idle", *ONE_GAME_OPTIONS).returncode == 0
    write_command_entry(cli.directory / "cup" / "entries" / "untrusted")
    assert get_refusal_code(cli.run("league", "cup")) == "settings_changed"
    assert read_announced_clock(cli, "--clock=lockstep") == "lockstep"


@needs_sandbox
def test_format_1_lockstep_league_requires_an_explicit_clock_only_for_new_untrusted_entries(cli):
    league_directory = copy_stored_league(cli)
    assert read_announced_clock(cli) == "lockstep"
    shutil.rmtree(league_directory)
    for path in (copy_stored_league(cli) / "entries").iterdir():
        if not path.name.startswith(("idle", "zoner")):
            path.move_into(cli.directory)
    write_command_entry(league_directory / "entries" / "untrusted")
    assert get_refusal_code(cli.run("league", "cup")) == "settings_changed"


@pytest.mark.parametrize("is_trusted", [pytest.param(False, marks=needs_sandbox), True])
def test_only_a_trusted_entrys_seed_derives_from_the_league_seed_alone(cli, is_trusted):
    write_entry(cli.directory / "probe", "def game_start(self, game): print(game.seed); 1 / 0")
    options = [*SHORT_GAME_OPTIONS, "--seed=2027", "--games=1", "--logs=logs"]
    run_league_command(cli, "probe", "idle", *options, *(["--trusted"] if is_trusted else []))
    logs = "".join(path.read_text() for path in (cli.directory / "logs").iterdir())
    predicted_seeds = []
    for player, names in enumerate((["probe", "idle"], ["idle", "probe"]), 1):
        game_seed = derive_seed(2027, json.dumps(["standard", "TIGER", *names, 0]))
        predicted_seeds.append(
            Match((TIGER, TIGER), seed=game_seed).create_briefing(1, player).seed
        )
    (actual_seed,) = [int(line) for line in logs.splitlines() if line.isdecimal()]
    assert (actual_seed in predicted_seeds) == is_trusted
