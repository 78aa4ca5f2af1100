"""The metrics of a play."""

import pytest

from harness import FREE_PROJECTILE_CHARACTER
from kumite import AI, Action
from kumite_clients.analysis.replay_ranking import compute_features
from kumite_clients.arcs.model import Arc
from kumite_clients.puppet.metrics import PlayMetrics
from kumite_clients.runner.in_process import play_match
from kumite_engine.match import Match


class ProjectileAI(AI):
    def act(self, observation):
        return Action.STAND_D_DF_FA if observation.can_act else None


def test_metrics_for_projectile_ai_against_idle():
    match, replays = Match((FREE_PROJECTILE_CHARACTER,) * 2, None, 1, seed=0), []
    play_match(match, ProjectileAI, "idle", lambda replay, _: replays.append(replay))
    (replay,) = replays
    metrics = PlayMetrics.from_replay(replay, Arc.from_points([(0, 0)]))
    assert metrics.easy_hit_fraction > 0.95 and metrics.entropy < 0.2 < metrics.idle_fraction < 0.5
    assert metrics.damage == -replay.get_final_hp(replay.resimulate_round(0))[1] > 100
    features = compute_features(replay)
    assert (features.lead_changes, features.comeback, features.specials) == (0, 0, 0)
    assert features.pace == pytest.approx(metrics.damage / 60, abs=0.01)
