"""What `sensei` records about its opponent."""

from collections import Counter

from kumite import AI, Action, Keys, play
from kumite_clients.ais.sensei.action_encoding import INDEX_BY_ACTION, WAIT_INDEX
from kumite_clients.ais.sensei.ai import Sensei
from kumite_clients.ais.sensei.opponent_model import DECISION_FRAMES


class DelayedJumpAI(AI):
    def act(self, observation):
        return [Keys.NONE, Keys.NONE, Keys.UP] if observation.can_act else None


def test_model_records_an_action_with_the_pause_before_it():
    play(sensei := Sensei(iterations=30), DelayedJumpAI, rounds=1, seed=0)
    buckets = sensei.search._search_array["opponent_model"]["buckets"][0]
    decision_counts = Counter(
        decision
        for total_count, decisions in buckets[buckets["total_count"] > 0]
        for decision in decisions[:total_count]
    )
    expected = {WAIT_INDEX, INDEX_BY_ACTION[0, Action.JUMP] * DECISION_FRAMES + 2}
    assert {decision for decision, _ in decision_counts.most_common(2)} == expected
