"""On one core, a clock with deadlines is refused, because the players would compete for it."""

import json
import os

import pytest

from entrants import SHORT_GAME_OPTIONS, TRUST_OPTIONS, run_game_job, write_command_entry
from harness import expect_refusal
from job_stubs import run_stub_job
from kumite_engine.errors import KumiteError
from kumite_server.process.client_process import pin_to_core


@pytest.fixture
def single_core():
    with pin_to_core(min(os.sched_getaffinity(0))):
        yield


def test_league_with_deadlines_is_refused(cli, single_core):
    options = [*SHORT_GAME_OPTIONS, "--games=1", "--clock=fast", *TRUST_OPTIONS]
    process = cli.run("league", "cup", "idle", "machete", *options)
    assert process.returncode == 2 and "--clock lockstep" in process.stderr
    assert process.stderr.endswith("[insufficient_cores]\n")


def test_worker_refuses_job_with_deadlines(single_core):
    with pytest.raises(KumiteError) as worker_error:
        run_game_job("idle", is_sandboxed=False, hp=1)
    with expect_refusal("insufficient_cores", "--clock lockstep"):
        run_stub_job(worker_error.value)


def test_check_uses_lockstep_and_reports_fault_code(cli, single_core):
    write_command_entry(cli.directory / "exiting", "sys.exit(1)")
    report = json.loads(cli.run("check", "exiting", "--json").stdout)
    assert (report["clock"], report["failure"]["code"]) == ("lockstep", "process_exited")
