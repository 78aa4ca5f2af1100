"""``kumite puppet`` and ``kumite arc``, and ranking the plays that they generate."""

import json

import pytest

from entrants import get_running_pids, list_descendants
from harness import get_refusal_code, read_json_result
from kumite import load_replay

QUICK_OPTIONS = ["--iterations", 40, "--seed", 5]


def test_live_and_batch_plays_are_identical_and_never_swap_sides(cli):
    command = ["puppet", "runaway", "--games=2", "--character=BEAR,CRANE", *QUICK_OPTIONS, "--json"]
    live_result = read_json_result(cli.start(*command, "--clock", "lockstep"))
    batch_result = read_json_result(cli.start(*command, "--headless", "--record", "plays"))
    assert live_result["games"] == batch_result["games"]
    assert live_result["players"] == batch_result["players"]
    assert [game["winner"] for game in live_result["games"]] == [1, 1]
    assert [len(game["rounds"]) for game in live_result["games"]] == [1, 1]
    metric_keys = ["error", "damage", "entropy", "idle", "easy_hits"]
    assert list(map(list, batch_result["plays"])) == [metric_keys] * 2
    replays = map(load_replay, (cli.directory / "plays").iterdir())
    assert [(replay.characters[0].name, replay.hp) for replay in replays] == [("BEAR", None)] * 2


def test_live_play_reloads_a_valid_arc_and_ignores_an_invalid_one(cli):
    (arc_path := cli.directory / "arc.csv").write_text("seconds,hp_lead\n0,0\n5,50\n")
    options = ["--iterations=1500", "--clock=lockstep", "--rounds=3", "--record=replays"]
    process = cli.start("puppet", "arc.csv", *options)
    process.stdout.readline()
    arc_path.write_text("seconds,hp_lead\n0,oops\n")
    assert "Round 1" in process.stdout.readline()
    arc_path.write_text("seconds,hp_lead\n0,0\n9,-90\n")
    assert process.wait(120) == 0
    (replay,) = map(load_replay, (cli.directory / "replays").iterdir())
    final_leads = [hp[0] - hp[1] for hp in map(replay.get_final_hp, replay.resimulate_rounds())]
    assert len(final_leads) == 3
    assert abs(final_leads[0] - 50) < 15 and abs(final_leads[2] + 90) < 15
    notes = [note.text for recorded_round in replay.rounds for note in recorded_round.notes]
    assert any("arc.csv line 2" in note for note in notes)
    assert notes[-1] == "following the new arc"


def test_killed_client_forfeits_and_is_restarted_for_the_next_game(cli):
    process = cli.start("puppet", "close", "--games=2", "--clock=lockstep", "--iterations=500")
    process.stdout.readline()
    client_process = next(
        descendant
        for descendant in list_descendants(process.pid)
        if "puppet.client_main" in str(descendant.cmdline())
    )
    client_process.kill()
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 0 and output.count("Round 1") == 1
    assert output.count("signal 9") == 2  # Once for each seat of the first game.
    assert not get_running_pids([client_process])


def test_steep_arc_is_played_after_a_warning(cli):
    (cli.directory / "steep.csv").write_text("seconds,hp_lead\n0,0\n30,0\n31,300\n")
    result = cli.run("puppet", "steep.csv", "--headless", *QUICK_OPTIONS)
    assert result.returncode == 0
    assert result.stderr.startswith("kumite: the arc is too steep from 30.0")


@pytest.mark.parametrize(
    ("command_line", "code", "message_part"),
    [
        ("puppet cliffhanger", "not_found", "cliffhanger"),
        ("puppet close --winner 2", "invalid_argument", "--hp"),
        ("puppet close --hp 9 --winner 3", "invalid_setting", "winner"),
        ("puppet close --zeal -1", "invalid_setting", "zeal"),
        ("puppet close --discount 0.2", "invalid_argument", "--discount"),
        ("puppet close --method=paper --persona=zoning", "invalid_argument", "--persona"),
        ("puppet close --persona shy", "invalid_setting", "rushdown"),
        ("play sparring:arc=none.csv idle", "not_found", "none.csv"),
        ("replay rank . --prefer gore", "invalid_argument", "gore"),
        ("replay rank nowhere", "not_found", "nowhere"),
    ],
)
def test_invalid_arguments_are_refused_in_one_line(cli, command_line, code, message_part):
    result = cli.run(*command_line.split())
    assert get_refusal_code(result) == code
    assert message_part in result.stderr and len(result.stderr.splitlines()) == 1


@pytest.fixture(scope="module")
def cli_with_plays(module_cli):
    """A harness whose directory has two plays each of three arcs, and a truncated replay."""
    for arc in ("comeback", "runaway", "close"):
        module_cli.run("puppet", arc, "--headless", "--games=2", "--record", arc, *QUICK_OPTIONS)
        for index, path in enumerate(sorted((module_cli.directory / arc).iterdir())):
            path.rename(module_cli.directory / f"{arc}{index}.kumite")
    (module_cli.directory / "truncated.kumite").write_bytes(b"KUMITE")
    return module_cli


@pytest.mark.parametrize(
    ("options", "expected_prefix"),
    [
        (["--prefer", "comeback"], "comeback"),
        (["--prefer", "closeness=2, Comeback=-1"], "close"),
        (["--like", "runaway0.kumite"], "runaway1.kumite"),
    ],
)
def test_rank_lists_the_preferred_play_first(cli_with_plays, options, expected_prefix):
    result = cli_with_plays.run("replay", "rank", ".", "--json", *options)
    assert result.returncode == 1 and "truncated.kumite" in result.stderr
    assert json.loads(result.stdout)["replays"][0]["file"].startswith(expected_prefix)


def test_rank_prints_a_header_and_one_line_per_play(cli_with_plays):
    assert len(cli_with_plays.run("replay", "rank", ".").stdout.splitlines()) == 7


def test_arc_prints_the_arc_of_a_replay(cli_with_plays):
    assert cli_with_plays.run("arc", "close0.kumite").stdout.startswith("seconds,hp_lead\n0,0\n")
