"""The strength and the options of `sensei`."""

import random
from statistics import fmean

import pytest

from harness import BEAR, CRANE, TIGER, override_moves
from kumite import AI, Action, Keys, play
from kumite_clients.ais.sensei.ai import Sensei
from kumite_clients.runner.in_process import play_match
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.match import Match
from kumite_engine.round import iter_rounds


def measure_hp_leads(player, opponent, character=TIGER, **settings):
    """Play a match, and return `player`'s HP lead at the end of each round."""
    match_result = play_match(Match((character, character), seed=3, **settings), player, opponent)
    return [result.hp[0] - result.hp[1] for game in match_result.games for result in game.rounds]


@pytest.mark.parametrize("opponent", ["machete", "mcts:iterations=350", "rl-mcts:iterations=350"])
@pytest.mark.parametrize("character", [CRANE, BEAR], ids=repr)
def test_sensei_beats_other_ais_with_an_equal_budget(opponent, character):
    hp_leads = measure_hp_leads("sensei:iterations=350", opponent, character, rounds=1, games=2)
    assert fmean(hp_leads) > 100


def test_sensei_finds_the_only_damaging_move_of_a_new_character():
    overrides = {action.name: {"hit_damage": 0, "guard_damage": 0} for action in Action}
    overrides["AIR_UB"] = {"hit_damage": 50, "attack_bottom": 300}
    character = override_moves(TIGER, **overrides)
    assert measure_hp_leads("sensei:iterations=300", "idle", character, rounds=1) == [400]


def test_strength_increases_with_level():
    mean_leads = [
        fmean(measure_hp_leads(f"sensei:iterations=200,level={level}", "machete"))
        for level in (1, 6, 10)
    ]
    assert mean_leads[0] < 0 < mean_leads[2] and mean_leads == sorted(mean_leads)


def test_sensei_keeps_its_lead_at_the_end_of_a_timed_round():
    class LateAttackAI(AI):
        def act(self, observation):
            if observation.frame > 3300 and observation.can_act:
                return Action.STAND_B if observation.distance < 130 else Action.DASH

    result = play("sensei:iterations=60", LateAttackAI, timed=True, rounds=1, seed=0)
    sensei_hp, opponent_hp = result.games[0].rounds[0].hp
    assert sensei_hp > -40 and opponent_hp < -400


def test_sensei_wins_when_observations_are_skipped():
    match, rng = Match((TIGER, TIGER), rounds=2, seed=0), random.Random(0)
    driver = AIDriver(Sensei(iterations=100))
    driver.game_start(match.create_briefing(1, 1))
    for game_round in iter_rounds(match, game_number=1):
        driver.round_start(game_round.number)
        while not game_round.is_over:
            keys = driver.choose_keys(game_round.frame, *game_round.get_view(1), 0)
            for _ in range(rng.choice([1] * 30 + [2, 5, 40])):
                game_round.advance_frame(keys, rng.choice([0, Keys.B, Keys.LEFT]))
                if game_round.is_over:
                    break
        assert game_round.get_result().winner == 1


@pytest.mark.parametrize("option", ["level=0", "level=11", "objective=fast", "horizon=301"])
def test_out_of_range_option_exits_2(cli, option):
    process = cli.run("play", f"sensei:{option}", "idle")
    assert process.returncode == 2 and option in process.stderr
