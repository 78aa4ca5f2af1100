"""No descendant of an AI outlives ``kumite play``."""

import os
import signal

import psutil
import pytest

from harness import TIMEOUT_SECONDS, is_running, wait_until

#: An AI that starts one child for each of `new_session_flags`, and prints their ids.
PARENT_AI_TEMPLATE = """
def act(self, observation):
    if observation.frame == 0:
        command = [sys.executable, "-c", "import time; time.sleep(99)"]
        children = [
            subprocess.Popen(command, start_new_session=is_new_session)
            for is_new_session in {new_session_flags}
        ]
        print(*(child.pid for child in children), flush=True)
    {last_statement}
"""


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_descendants_are_killed_when_play_receives_signal(cli, signal_number):
    new_session_flags = [False] if signal_number == signal.SIGKILL else [False, True]
    hanging_ai = cli.write_ai(
        PARENT_AI_TEMPLATE.format(
            new_session_flags=new_session_flags, last_statement="sum(range(10**15))"
        )
    )
    server = cli.start("play", hanging_ai, "mcts", "--json", start_new_session=True)
    descendant_pids = [int(pid) for pid in server.stderr.readline().split()]
    descendant_pids += [child.pid for child in psutil.Process(server.pid).children()]
    assert len(descendant_pids) == len(new_session_flags) + 2

    os.killpg(server.pid, signal_number)  # A terminal sends Ctrl-C to the whole process group.
    assert "Traceback" not in server.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert server.returncode == (-signal_number if signal_number == signal.SIGKILL else 130)
    wait_until(lambda: not any(map(is_running, descendant_pids)))


def test_descendants_are_killed_when_match_ends(cli):
    parent_ai = cli.write_ai(
        PARENT_AI_TEMPLATE.format(new_session_flags=[False, True], last_statement="")
    )
    process = cli.run("play", parent_ai, "machete", "--json", "--rounds", 1, "--hp", 1)
    child_pids = [int(pid) for pid in process.stderr.split()]
    assert len(child_pids) == 2
    wait_until(lambda: not any(map(is_running, child_pids)))
