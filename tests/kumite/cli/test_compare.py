"""``kumite compare``."""

from entrants import SHORT_GAME_OPTIONS, TRUST_OPTIONS, write_command_entry
from harness import find_free_port, get_refusal_code, read_json_result
from kumite.cli.output.comparison_report import format_statistics
from kumite_server.comparison.runner import Comparison


def test_compare_stops_at_first_verdict(cli):
    idle_script = "import raw_client\nraw_client.choose_keys = lambda *_: 0\nplay(connect(), TOKEN)"
    write_command_entry(cli.directory / "passive", idle_script)
    write_command_entry(cli.directory / "kicker")
    process = cli.start("compare", "passive", "kicker", *SHORT_GAME_OPTIONS, "--json")
    comparison = read_json_result(process)
    assert (comparison["verdict"], comparison["rounds_won"]) == ("second", [0, comparison["games"]])
    assert comparison["games"] <= 20 and comparison["interval"][1] < 0.5


def test_unreachable_scheduler_is_refused(cli):
    address = f"127.0.0.1:{find_free_port()}"
    process = cli.run("compare", "idle", "random", "--scheduler", address, *TRUST_OPTIONS)
    assert get_refusal_code(process) == "connection_failed" and "Traceback" not in process.stderr


def test_ai_that_forfeits_both_opening_games_is_refused(cli):
    ai_name = cli.write_ai("def act(self, observation): 1 / 0")
    process = cli.run("compare", "idle", ai_name, *SHORT_GAME_OPTIONS, *TRUST_OPTIONS)
    assert get_refusal_code(process) == "ai_failed" and "Traceback" not in process.stderr


def test_statistics_count_draws():
    comparison = Comparison(players=("a", "b"), seed=0, games=4, rounds_won=(7, 3))
    assert "a has won 7 rounds, drawn 2 and lost 3" in format_statistics(comparison, 3)
