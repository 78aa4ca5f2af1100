"""The CPU affinity of a client."""

import pytest

from kumite_system.cpu_scheduling import get_usable_cores


@pytest.mark.skipif(len(get_usable_cores()) != 2, reason="a client is pinned only on two cores")
def test_client_is_pinned_to_one_core_until_its_responses_are_slow(cli):
    ai_name = cli.write_ai("""
        def act(self, observation):
            time.sleep(0.003 * (observation.frame < 30))
            if observation.frame in (0, 30):
                print(len(os.sched_getaffinity(0)))
    """)
    options = ["--json", "--clock=lockstep", "--rounds=1", "--hp=1"]
    assert cli.run("play", ai_name, "machete", *options).stderr.split() == ["1", "2"]
