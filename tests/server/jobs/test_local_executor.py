"""`LocalExecutor` runs calls in worker processes, and replaces a worker that dies."""

import logging
import os
import time

import psutil
import pytest

from entrants import needs_sandbox, write_command_entry
from harness import TIMEOUT_SECONDS, expect_refusal, is_running, wait_until
from job_stubs import STUB_JOB
from kumite._jobs import run_job
from kumite_clients.loader.entry_resolver import create_entry
from kumite_protocol.constants import Clock
from kumite_server.jobs.local_executor import LocalExecutor
from kumite_server.jobs.model import EntryRef

#: The executor passes one argument, so `eval` stands in for a job function.
GET_PID_EXPRESSION = "__import__('os').getpid()"
LIST_DESCRIPTORS_SCRIPT = """
open_fds = [fd for fd in range(1024) if os.path.exists(f"/proc/self/fd/{fd}")]
print(open_fds, os.readlink("/proc/self/fd/0"))
"""


@pytest.fixture
def executor():
    with LocalExecutor(1) as executor:
        yield executor


def get_worker_pid(executor):
    return executor.submit(eval, GET_PID_EXPRESSION).result(TIMEOUT_SECONDS)


def test_calls_reuse_one_worker_process(executor):
    assert get_worker_pid(executor) == get_worker_pid(executor) != os.getpid()


def test_printed_output_does_not_corrupt_reply(executor):
    assert executor.submit(eval, "print('output') or 7").result(TIMEOUT_SECONDS) == 7


def test_dead_worker_is_replaced(executor):
    worker_pid = get_worker_pid(executor)
    psutil.Process(worker_pid).kill()
    assert executor.submit(bool, STUB_JOB).result(TIMEOUT_SECONDS)
    assert get_worker_pid(executor) != worker_pid


def test_traceback_of_worker_exception_is_logged_at_debug_level(executor, caplog, monkeypatch):
    logger = logging.getLogger("kumite_server.jobs.executor")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    with (
        caplog.at_level(logging.DEBUG, logger.name),
        expect_refusal("host_fault", "--verbose"),
    ):
        executor.submit(os.path.expanduser, STUB_JOB).result(TIMEOUT_SECONDS)
    assert "in expanduser" in caplog.text


@needs_sandbox
def test_sandboxed_entry_inherits_no_pipe_of_worker(executor, tmp_path):
    entry_directory = write_command_entry(tmp_path / "entry", LIST_DESCRIPTORS_SCRIPT)
    player = EntryRef.from_entry(create_entry(str(entry_directory)))
    job = STUB_JOB.model_copy(
        update={"players": (player, player), "clock": Clock.LOCKSTEP, "is_sandboxed": True}
    )
    outcome = executor.submit(run_job, job).result(TIMEOUT_SECONDS)
    assert outcome.reports[0].log == "[0, 1, 2] /dev/null\n"


def test_shutdown_stops_running_call(executor):
    worker_pid = get_worker_pid(executor)
    future = executor.submit(time.sleep, 10 * TIMEOUT_SECONDS)
    wait_until(future.running)
    executor.shutdown()
    assert not is_running(worker_pid)
    with expect_refusal("host_fault", "shut down"):
        future.result()
