"""A job is retried after a host failure or lag, so that neither causes an entry to lose."""

import pytest

from harness import expect_refusal
from job_stubs import create_outcome, run_stub_job
from kumite_server.jobs.model import HostFault, WorkerError


def test_lag_on_every_attempt_gives_host_fault():
    assert isinstance(run_stub_job(create_outcome(server_lag=9)), HostFault)


@pytest.mark.parametrize(
    ("fault_code", "should_count"), [("answer_timeout", False), ("memory_limit", True)]
)
def test_only_timeout_is_retried_after_stall(fault_code, should_count):
    outcome = run_stub_job(create_outcome(fault_code, stall_seconds=9), create_outcome())
    assert (outcome.result.forfeit is not None) == should_count


def test_worker_error_is_retried():
    assert run_stub_job(WorkerError("a worker died"), create_outcome()) == create_outcome()


def test_unexpected_exception_on_every_attempt_raises_host_fault():
    with expect_refusal("host_fault", "ZeroDivisionError"):
        run_stub_job(ZeroDivisionError())
