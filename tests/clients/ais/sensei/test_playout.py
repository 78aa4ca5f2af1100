"""How `sensei` samples the frames that the delay hides."""

from harness import TIGER, override_moves
from kumite import AI, Action, Keys
from kumite_clients.ais.sensei.ai import Sensei
from kumite_clients.runner.in_process import play_match
from kumite_engine.match import Match

ATTACK_FRAME = 100


class SingleAttackAI(AI):
    def act(self, observation):
        return Action.STAND_B if observation.frame == ATTACK_FRAME else None


def test_loss_of_control_puts_a_hidden_hit_in_the_sampled_state():
    sampled_hp_values = []

    class SampleRecorder(Sensei):
        def act(self, observation):
            self._pending_keys.clear()
            super().act(observation)
            is_hit_hidden = not observation.control and observation.me.hp == 400
            if observation.frame > ATTACK_FRAME and is_hit_hidden:
                assert self.search.rank_candidates(observation) == []
                fighters = self.search._search_array["sampled_state"]["fighters"]
                sampled_hp_values.append(fighters["hp"][0, 0])
            return Keys.NONE

    character = override_moves(TIGER, STAND_B={"attack_right": 900})
    match = Match((character, character), rounds=1, seed=0)
    play_match(match, SampleRecorder(iterations=1), SingleAttackAI())
    assert len(sampled_hp_values) == 14 and max(sampled_hp_values[-5:]) < 400
