"""Scheduling games in parallel among entries that change their saved data."""

import random
from concurrent.futures import Future
from itertools import permutations
from types import SimpleNamespace

import pytest

from kumite_engine.results import decide_game
from kumite_protocol.match_result import AnswerTimes, Timing
from kumite_server.jobs.model import Job, JobCompleted, PlayerReport
from kumite_server.league.database import open_database
from kumite_server.league.fixtures import Fixture
from kumite_server.league.scheduler import LeagueScheduler

EMPTY_TIMING = Timing(answer_ms=(AnswerTimes(), AnswerTimes()), round_seconds=[])


class RandomOrderExecutor:
    """Completes jobs in random order. A job's `match` is its fixture.

    The entry ``a`` appends a byte to its saved data in every game. The entry ``b`` starts to do so
    only after its first games, when the scheduler already runs its games in parallel.
    """

    worker_count = 4

    def __init__(self, seed):
        self._rng = random.Random(seed)
        self._running_jobs = []
        self.max_running_count = 0

    def submit(self, _run_job, job):
        self._running_jobs.append((future := Future(), job))
        self.max_running_count = max(self.max_running_count, len(self._running_jobs))
        assert sum("a" in job.match.entry_ids for _, job in self._running_jobs) <= 1
        return future

    def complete_random_job(self, *_):
        future, job = self._running_jobs.pop(self._rng.randrange(len(self._running_jobs)))
        writer_ids = {"a", "b"} if job.match.repeat else {"a"}
        reports = [
            PlayerReport(saved_archive=(archive or b"") + b"x" if entry_id in writer_ids else None)
            for entry_id, archive in zip(job.match.entry_ids, job.saved_archives, strict=True)
        ]
        future.set_result(
            JobCompleted(result=decide_game([]), timing=EMPTY_TIMING, replay=None, reports=reports)
        )
        return SimpleNamespace(done=[future])


@pytest.mark.parametrize("seed", range(5))
def test_each_stored_game_starts_from_the_latest_saved_data(tmp_path, monkeypatch, seed):
    executor = RandomOrderExecutor(seed)
    monkeypatch.setattr("kumite_server.league.scheduler.wait", executor.complete_random_job)
    fixtures = [
        Fixture("standard", "X", *entry_ids, repeat)
        for repeat in range(3)
        for entry_ids in permutations("abcde", 2)
    ]
    with open_database(tmp_path / "league.sqlite") as database:
        scheduler = LeagueScheduler(database, fixtures, set())
        games = scheduler.play_games(
            executor, None, lambda fixture: Job.model_construct(match=fixture)
        )
        assert sorted(fixture for fixture, _ in games) == sorted(fixtures)
        assert database.get_played_fixtures() == set(fixtures)
        assert executor.max_running_count == 4
        assert list(map(database.get_saved_data, "abc")) == [b"x" * 24, b"x" * 16, None]
