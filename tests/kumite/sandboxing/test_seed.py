"""An untrusted entry cannot recover the seed of its match."""

import json
import re

from entrants import KICKER_SOURCE, needs_sandbox
from kumite import play
from untrusted_entries import LOCKSTEP_OPTIONS, write_untrusted_entry

SEED_SEARCH_SOURCE = """
def game_start(self, game):
    from kumite_engine.match import Match
    characters = (game.character,) * 2
    guesses = [Match(characters, seed=seed).create_briefing(1, 1).seed for seed in range(10)]
    print("seed", "guessed" if game.seed in guesses else game.seed, flush=True)
    sys.exit()
"""


@needs_sandbox
def test_untrusted_entry_gets_realtime_clock_and_repeatable_concealed_seed(cli):
    write_untrusted_entry(cli, SEED_SEARCH_SOURCE)
    processes = [cli.run("play", "untrusted.zip", "idle", "--seed=7", "--json") for _ in range(2)]
    result = json.loads(processes[0].stdout)
    assert (result["clock"], result["seed"]) == ("realtime", 7)
    first_seed, second_seed = (
        re.search(r"untrusted: seed (\w+)", process.stderr)[1] for process in processes
    )
    assert first_seed == second_seed and first_seed.isdigit()


@needs_sandbox
def test_seed_of_in_process_match_is_concealed(cli, capfd):
    class_body = KICKER_SOURCE + "def game_start(self, game): print('seed', game.seed)"
    write_untrusted_entry(cli, class_body)
    for ai_name in ("untrusted.zip", cli.write_ai(class_body)):
        play(cli.directory / ai_name, "idle", hp=1, rounds=1, seed=7)
    assert len(set(re.findall(r"seed (\d+)", "".join(capfd.readouterr())))) == 2


def test_league_database_with_seed_is_readable_only_by_owner(cli):
    options = ["--trusted", "--games=1", "--character=TIGER", *LOCKSTEP_OPTIONS]
    assert cli.run("league", "cup", "idle", "machete", *options).returncode == 0
    assert (cli.directory / "cup" / "league.sqlite").stat().st_mode & 0o077 == 0
