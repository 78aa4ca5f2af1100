"""The timeout for compiling or installing ignores time for which the host was suspended."""

from harness import TIMEOUT_SECONDS
from suspension import start_script, suspend_process_tree

PARENT_SOURCE = """
from kumite_system.child_process import ChildProcess
command = "sleep 0.1; touch waiting; until [ -e resumed ]; do sleep 0.01; done"
sys.exit(0 if ChildProcess(["sh", "-c", command], os.environ).wait_for_exit(1) else 3)
"""


def test_wait_for_exit_does_not_count_suspension(cli):
    process = start_script(cli, PARENT_SOURCE)
    suspend_process_tree(cli, process, 1.2)
    assert process.wait(TIMEOUT_SECONDS) == 0
