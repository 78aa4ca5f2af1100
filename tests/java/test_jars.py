"""Java entries. Most of these tests need FightingICE 4.5 in FIGHTINGICE_HOME."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from entrants import TRUST_OPTIONS, run_game_job
from harness import expect_refusal, read_json_result
from kumite import play

FIGHTINGICE_HOME = Path(os.environ.get("FIGHTINGICE_HOME", "absent"))
JAR_DIRECTORY = FIGHTINGICE_HOME / "data" / "ai"
JAR_PATHS = sorted(JAR_DIRECTORY.glob("*.jar"))
requires_fightingice = pytest.mark.skipif(
    not JAR_PATHS, reason="FIGHTINGICE_HOME has no FightingICE 4.5"
)
SHORT_GAME_OPTIONS = ["--rounds=1", "--hp=10", "--clock=lockstep", "--seed=0"]


def run_probe(cli, check_name):
    """Run the function `check_name` of probe.py in a new process, and return its counts."""
    command = [sys.executable, Path(__file__).with_name("probe.py"), check_name]
    return read_json_result(cli.spawn_process(command))


@pytest.fixture(scope="module")
def conversion_counts(module_cli):
    return run_probe(module_cli, "check_frame_conversion")


@pytest.fixture
def empty_jar(cli, monkeypatch):
    """The path of an empty jar, in an environment without FIGHTINGICE_HOME."""
    monkeypatch.delenv("FIGHTINGICE_HOME", raising=False)
    (path := cli.directory / "X.jar").write_bytes(b"")
    return path


@requires_fightingice
def test_frame_data_getters_match_state(conversion_counts):
    assert conversion_counts["attacks"] > 30 and conversion_counts["projectiles"] > 30


@requires_fightingice
def test_java_simulator_matches_engine_on_built_in_character(conversion_counts):
    assert conversion_counts["equal_simulations"] > 0.95 * 400


@requires_fightingice
def test_built_in_machete_matches_jar_decisions(cli):
    counts = run_probe(cli, "compare_machete_decisions")
    assert counts["states"] > 1000 and counts["equal_decisions"] >= 0.95 * counts["states"]


@requires_fightingice
@pytest.mark.parametrize("jar_path", JAR_PATHS, ids=lambda path: path.stem)
def test_jar_finishes_round_or_reports_missing_library(cli, jar_path):
    data_directory = cli.directory / "data"
    shutil.copytree(FIGHTINGICE_HOME / "data" / "aiData", data_directory / "aiData")
    (data_directory / "ai").mkdir()
    jar_copy = shutil.copy(jar_path, data_directory / "ai")
    options = ["--characters", FIGHTINGICE_HOME, *SHORT_GAME_OPTIONS]
    (game,) = cli.play_match(jar_copy, "mcts:iterations=200", *options)["games"]
    if jar_path.stem == "RHEA_PI":
        assert "org.apache.log4j" in game["forfeit"]["reason"]
    else:
        assert game["forfeit"] is None and game["rounds"][0]["frames"] > 15


@requires_fightingice
@pytest.mark.usefixtures("cli")
def test_jar_plays_built_in_character_in_sandbox():
    job = run_game_job(JAR_DIRECTORY / "SimpleAI.jar", "machete", is_sandboxed=not TRUST_OPTIONS)
    assert job.result.forfeit is None, job.reports[0].log


@requires_fightingice
def test_packed_jar_contains_only_its_own_data(cli):
    cli.run("pack", JAR_DIRECTORY / "SimpleAI.jar")
    member_names = zipfile.ZipFile(cli.directory / "SimpleAI.zip").namelist()
    assert {name.rpartition("/")[0] for name in member_names} == {"", "saved/SimpleAI"}


@requires_fightingice
def test_renamed_jar_forfeits_with_missing_class_name(cli):
    shutil.copy(JAR_DIRECTORY / "RandomAI.jar", cli.directory / "Renamed.jar")
    (game,) = cli.play_match("Renamed.jar", "idle", *SHORT_GAME_OPTIONS)["games"]
    assert "Renamed" in game["forfeit"]["reason"]


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [([], "--fightingice DIR"), (["--fightingice=."], "no FightingICE.jar")],
)
def test_play_without_fightingice_exits_2(cli, empty_jar, options, expected_message):
    process = cli.run("play", empty_jar.name, "idle", *options)
    assert process.returncode == 2 and expected_message in process.stderr


def test_league_without_fightingice_reports_install_failed(cli, empty_jar):
    process = cli.run("league", "cup", empty_jar.name, "idle", "--character=BEAR", *TRUST_OPTIONS)
    assert process.returncode == 1 and "[install_failed]" in process.stderr


def test_in_process_play_rejects_jar(empty_jar):
    with expect_refusal("unsupported"):
        play(empty_jar, "idle")
