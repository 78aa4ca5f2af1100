"""How `rl-mcts` learns during a match, and when it saves."""

from dataclasses import replace

import numpy as np

from harness import BEAR, TIGER, expect_refusal, override_moves
from kumite import play
from kumite_clients.ais import rl_mcts
from kumite_clients.ais.mirror_mcts import MirrorMcts
from kumite_clients.ais.rl_mcts import RlMcts
from kumite_clients.rl.checkpoint import Checkpoint, CheckpointStore
from kumite_clients.runner.in_process import play_match
from kumite_engine.match import Match
from search_samples import measure_mean_score

TIGER_MATCH = Match((TIGER, TIGER), rounds=1, seed=0)


def test_opponent_model_raises_the_score_against_machete():
    baseline_score, adaptive_score = (
        measure_mean_score(RlMcts(iterations=350, adapt=probability, blank=True), "machete")
        for probability in (0, 0.9)
    )
    assert adaptive_score > baseline_score + 50


def test_thesis_option_changes_only_the_defaults():
    assert RlMcts(thesis=True).playout_config == MirrorMcts().playout_config
    default_probability = RlMcts().playout_config.opponent_model_probability
    ai = RlMcts(thesis=True, adapt=default_probability)
    assert ai.playout_config.opponent_model_probability > 0


def test_learning_is_saved_only_with_the_save_option(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(rl_mcts.logger, "handlers", [caplog.handler])
    character = replace(override_moves(TIGER, STAND_A={"hit_damage": 7}), name="ODD")
    match = Match((character, BEAR), rounds=1, seed=0)
    play_match(match, ai := RlMcts(iterations=20), "random")
    assert any(
        record.levelname == "WARNING" and "ODD" in record.message for record in caplog.records
    )
    decision_count = ai.move_prior.rows["visits"].sum()
    assert decision_count > 10 and not list(tmp_path.glob("*.npz"))
    for round_count in (1, 2):
        play_match(match, RlMcts(iterations=20, table=tmp_path, save=True), "random")
        checkpoint = Checkpoint.load(tmp_path / "ODD.npz")
        assert checkpoint.metadata.rounds == round_count
        assert checkpoint.metadata.against[0].name == "BEAR"
    assert checkpoint.parameters.visits.sum() > decision_count


def test_table_file_of_another_character_is_refused(tmp_path):
    character = replace(override_moves(TIGER, STAND_A={"hit_damage": 7}), name="ODD")
    Checkpoint.create_blank(character).save(tmp_path / "ODD.npz")
    with expect_refusal("settings_changed", "ODD"):
        play(RlMcts(table=tmp_path / "ODD.npz"), "idle")


def test_blank_option_adds_to_the_saved_table(tmp_path):
    visit_counts = []
    for round_count in (1, 2):
        ai = RlMcts(iterations=20, table=tmp_path, blank=True, save=True)
        play(ai, "random", rounds=1, seed=0)
        checkpoint = CheckpointStore(tmp_path).find_checkpoint(TIGER)
        assert checkpoint.metadata.rounds == round_count
        visit_counts.append(checkpoint.parameters.visits.sum())
    assert visit_counts[1] == 2 * visit_counts[0] > 0


def test_table_path_may_contain_a_comma(tmp_path):
    store = CheckpointStore(tmp_path / "one, two")
    store.save_checkpoint(Checkpoint.create_blank(TIGER))
    play(f"rl-mcts:iterations=9,table={tmp_path}/one, two,save=true", "idle", hp=9, rounds=1)
    assert store.find_checkpoint(TIGER).metadata.rounds == 1


def test_two_players_that_save_to_one_table_merge_their_updates(tmp_path):
    np.savez(tmp_path / "unrelated.npz", np.zeros(1))
    reference_ais = [RlMcts(iterations=20, blank=True) for _ in range(2)]
    play_match(TIGER_MATCH, *reference_ais)
    play_match(TIGER_MATCH, *(RlMcts(iterations=20, table=tmp_path, save=True) for _ in range(2)))
    checkpoint = Checkpoint.load(tmp_path / "TIGER.npz")
    assert checkpoint.metadata.rounds == 2
    expected_visit_count = sum(ai.move_prior.rows["visits"].sum() for ai in reference_ais)
    assert checkpoint.parameters.visits.sum() == expected_visit_count


def test_saving_to_a_locked_table_is_refused(tmp_path):
    with CheckpointStore(tmp_path).acquire_lock(TIGER), expect_refusal("in_use"):
        play_match(TIGER_MATCH, RlMcts(iterations=20, table=tmp_path, save=True), "idle")
