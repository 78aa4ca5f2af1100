"""A job, its outcomes and an executor, for tests that play no game."""

import pickle

from harness import TIGER
from kumite_engine.faults import Fault
from kumite_engine.match import Match
from kumite_engine.results import decide_game
from kumite_protocol.constants import Clock
from kumite_protocol.match_result import AnswerTimes, Timing
from kumite_server.jobs.executor import JobExecutor
from kumite_server.jobs.model import EntryRef, Job, JobCompleted, PlayerReport

STUB_JOB = Job(
    match=Match((TIGER, TIGER)),
    players=(EntryRef("a", "a"), EntryRef("b", "b")),
    clock=Clock.FAST,
    is_sandboxed=False,
)


class StubExecutor(JobExecutor):
    """Its one worker sends `replies`, which are outcomes or exceptions, and repeats the last."""

    _worker_count = 1

    def __init__(self, *replies):
        super().__init__()
        self._replies = list(replies)

    def _send_request(self, request):
        return pickle.dumps(self._replies.pop(0) if len(self._replies) > 1 else self._replies[0])

    def _stop_workers(self):
        pass


def create_outcome(fault_code=None, **timing_fields):
    """Return a game with no rounds, in which player 1 forfeits if there is a `fault_code`."""
    return JobCompleted(
        result=decide_game([], (fault_code and Fault(fault_code, "message"), None)),
        timing=Timing(answer_ms=(AnswerTimes(), AnswerTimes()), round_seconds=[], **timing_fields),
        replay=None,
        reports=(PlayerReport(), PlayerReport()),
    )


def run_stub_job(*replies):
    """Return the outcome of a job whose attempts receive `replies`."""
    with StubExecutor(*replies) as executor:
        return executor.submit(repr, STUB_JOB).result()
