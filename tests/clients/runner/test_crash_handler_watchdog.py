"""The watchdog interrupts an AI that hangs, and ignores time for which the host was suspended."""

import signal

from harness import TIMEOUT_SECONDS
from suspension import start_script, suspend_process_tree

AI_TIMEOUT_STATUS = 3


def start_under_watchdog(cli, statement):
    script = f"""
from kumite_clients.runner.crash_handler import AITimeout, Watchdog
watchdog = Watchdog(0.6)
watchdog.is_armed = True
watchdog.reset_timer(time.perf_counter())
try:
    {statement}
except AITimeout:
    sys.exit({AI_TIMEOUT_STATUS})
watchdog.close()
"""
    return start_script(cli, script)


def test_watchdog_does_not_count_suspension(cli):
    process = start_under_watchdog(cli, "wait_for_resume()")
    suspend_process_tree(cli, process, 1.2)
    assert process.wait(TIMEOUT_SECONDS) == 0


def test_watchdog_interrupts_sleep(cli):
    assert start_under_watchdog(cli, "time.sleep(99)").wait(TIMEOUT_SECONDS) == AI_TIMEOUT_STATUS


def test_watchdog_kills_native_code_and_prints_traceback(cli):
    process = start_under_watchdog(cli, "sum(range(10**12))")
    assert "in <module>" in process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert process.returncode == -signal.SIGPROF
