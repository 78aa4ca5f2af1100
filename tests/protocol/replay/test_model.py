"""The arrays of a replay."""

from kumite_protocol.replay.loader import load_replay
from replay_samples import SAMPLE_PATH


def test_arrays_match_the_state_of_every_frame():
    replay = load_replay(SAMPLE_PATH)
    arrays = replay.arrays()
    states = [
        trace.get_state(frame)
        for trace in replay.resimulate_rounds()
        for frame in range(len(trace))
    ]
    assert arrays["p2_x"].tolist() == [state.p2.x for state in states]
    attack_ages = [state.p1.attack.age if state.p1.attack else -1 for state in states]
    assert arrays["p1_attack"][:, 4].tolist() == attack_ages
    projectile_rows = [
        [row_index, projectile.owner, *projectile[:5]]
        for row_index, state in enumerate(states)
        for projectile in state.projectiles
    ]
    assert projectile_rows and arrays["projectiles"].tolist() == projectile_rows
