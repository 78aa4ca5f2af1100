"""Games that were played under different behaviour signatures are never ranked together."""

import json
import re
from pathlib import Path

from entrants import TRUST_OPTIONS, count_games
from kumite._league.signature_games import compute_ai_signature
from kumite_clients.ais import random, zoner
from leagues import ONE_GAME_OPTIONS, copy_stored_league, read_standings, run_league_command

ZONER_SOURCE = Path(zoner.__file__).read_text()


def test_only_the_games_of_a_changed_built_in_ai_are_played_again(cli):
    league_directory = copy_stored_league(cli)
    assert "130" in ZONER_SOURCE  # This is the distance at which zoner starts close combat.
    (cli.directory / "edited").mkdir()
    (cli.directory / "edited" / "zoner.py").write_text(ZONER_SOURCE.replace("130", "160"))
    patch_source = "import kumite_clients.ais as ais; ais.__path__.insert(0, 'edited')"
    result = run_league_command(cli, *TRUST_OPTIONS, patch_source=patch_source)
    assert result.returncode == 0, result.stderr
    assert count_games(league_directory) == 10 + 4
    warnings = [line for line in result.stderr.splitlines() if line.startswith("kumite:")]
    assert sum("zoner" in line for line in warnings) == 1
    assert {row["games"] for row in json.loads(result.stdout)["overall"]} == {4}


def test_games_under_other_rules_are_played_again_and_not_counted(cli):
    arguments = ["idle", "zoner", *ONE_GAME_OPTIONS]
    patch_source = """
    import pathlib, kumite_engine.results as results, kumite._league.signatures as signatures
    results.compute_score = lambda damage: (0, 0)
    signatures.get_cache_directory = pathlib.Path.cwd  # Do not write to the shared cache.
    """
    assert run_league_command(cli, *arguments, patch_source=patch_source).returncode == 0
    assert cli.run("league", "cup", *arguments).returncode == 0
    assert (count_games(cli.directory / "cup"), read_standings(cli)["played"]) == (2, 1)


def test_signature_is_unaffected_by_a_rename_or_by_another_ai(monkeypatch):
    expected = compute_ai_signature("zoner")
    attribute = re.search(r"self\.\w+(?= = )", ZONER_SOURCE)[0]
    renamed_source = re.sub(rf"{attribute}\b", f"{attribute}_renamed", ZONER_SOURCE)
    namespace = {"__name__": zoner.__name__}
    exec(renamed_source + "# A comment.\n", namespace)
    monkeypatch.setattr(zoner, "Zoner", namespace["Zoner"])
    monkeypatch.setattr(random.Random, "act", lambda self, observation: None)
    assert compute_ai_signature("zoner") == expected
