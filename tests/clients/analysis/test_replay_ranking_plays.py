"""Ranking the puppet-master's plays."""

from kumite_clients.analysis.replay_ranking import ReplayFeatures, compute_features, score_replays
from kumite_clients.arcs.model import BUILT_IN_ARCS
from play_samples import get_cached_play


def test_features_distinguish_the_built_in_arcs():
    features = {arc: compute_features(get_cached_play(arc)[1]) for arc in BUILT_IN_ARCS}
    assert max(features, key=lambda arc: features[arc].comeback) == "comeback"
    assert max(features, key=lambda arc: features[arc].closeness) == "close"
    assert features["see-saw"].lead_changes == 4 and features["runaway"].comeback < 15


FEATURES = [ReplayFeatures(0.1, 0, 300, 0, 0, 9), ReplayFeatures(0.9, 0, 100, 0, 0, 9)]


def test_weights_apply_to_standardized_features():
    assert score_replays(FEATURES, {"closeness": 2, "comeback": 1}, []) == [-1, 1]


def test_score_falls_with_distance_from_the_liked_replay():
    near_score, far_score = score_replays(FEATURES, {}, [ReplayFeatures(0.2, 0, 280, 0, 0, 9)])
    assert far_score < near_score < 0
