"""The plays that the default search generates."""

import numpy as np
import pytest

from harness import CRANE, TIGER, override_moves
from kumite import Action
from kumite_clients.analysis.replay_ranking import find_action_starts
from kumite_clients.arcs.arc_loader import ArcLoader
from kumite_engine.characters.model import is_projectile
from play_samples import generate_verified_play, get_cached_play


def test_tracking_error_is_half_that_of_pm_mcts_with_similar_damage():
    hill_climbing_metrics = get_cached_play("see-saw")[0].metrics
    pm_mcts_metrics = get_cached_play("see-saw", method="paper")[0].metrics
    assert hill_climbing_metrics.tracking_error < pm_mcts_metrics.tracking_error / 2 < 6
    assert hill_climbing_metrics.damage > 0.75 * pm_mcts_metrics.damage
    assert hill_climbing_metrics.entropy > 0.8 * pm_mcts_metrics.entropy


def test_slow_free_special_attack_does_not_break_tracking():
    special_attack = {"start_energy": 0, "projectile_speed_x": 3, "active": 150}
    character = override_moves(CRANE, STAND_D_DF_FC=special_attack)
    play_result, _ = generate_verified_play("close", character=character)
    target_leads = ArcLoader("close").schedule.spliced_arc.hp_lead
    assert np.abs(play_result.hp_leads - target_leads).max() < 30


def test_play_is_determined_by_its_seed():
    digests = [
        generate_verified_play("close", seed=seed, iteration_count=30)[0]
        .game_result.rounds[0]
        .digest
        for seed in (1, 1, 2)
    ]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("arc", "requested_winner", "knockout_seconds", "expected_winner"),
    [
        ("comeback", None, 57, 1),
        ("runaway", 2, 45, 2),
        ("close", 1, 30, 1),
        ("close+runaway@30", None, 57, 1),
    ],
)
def test_knockout_has_the_expected_winner_and_time(
    arc, requested_winner, knockout_seconds, expected_winner
):
    play_result, _ = generate_verified_play(
        arc, 400, winner=requested_winner, knockout_seconds=knockout_seconds
    )
    (round_result,) = play_result.game_result.rounds
    assert round_result.winner == expected_winner and min(round_result.hp) == 0
    assert round_result.frames / 60 == pytest.approx(knockout_seconds, abs=2)


def test_distance_energy_and_combo_targets_are_followed(tmp_path):
    (arc_path := tmp_path / "arc.csv").write_text(
        "seconds,hp_lead,distance,energy_lead,combo\n"
        "0,0\n5,0,400\n15,0,400\n25,0,,-80\n35,0,,-80\n45,0,,,3\n55,100,,,3\n"
    )
    play_result, replay = generate_verified_play(arc_path)
    trace = replay.resimulate_round(0)
    assert abs(np.mean([trace.get_state(frame).distance for frame in range(420, 900)]) - 400) < 40
    energies = trace.fighters["energy"][1680:2100]
    assert abs(np.mean(energies[:, 0] - energies[:, 1]) + 80) < 20
    assert trace.fighters["hit_count"][2700:3300, 0].max() >= 3
    assert play_result.metrics.tracking_error < 8


def test_personas_change_the_actions_and_preserve_tracking():
    play_result, replay = generate_verified_play("see-saw", personas=("rushdown", "zoning"))
    trace = replay.resimulate_round(0)
    started_actions = np.where(find_action_starts(trace), trace.fighters["action"], 0)
    projectile_counts, forward_counts, backward_counts = (
        np.isin(started_actions, actions).sum(axis=0)
        for actions in (
            [action for action in Action if is_projectile(TIGER.moves[action])],
            [Action.DASH, Action.FOR_JUMP],
            [Action.BACK_STEP, Action.BACK_JUMP],
        )
    )
    assert projectile_counts[1] > 3 * projectile_counts[0]
    assert forward_counts[0] > 2 * forward_counts[1]
    assert backward_counts[1] > 2 * backward_counts[0]
    assert play_result.metrics.tracking_error < 4 and play_result.metrics.damage > 900
