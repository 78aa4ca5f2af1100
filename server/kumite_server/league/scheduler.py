"""Scheduling a league's remaining games on an executor, and storing their outcomes."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from kumite_engine.errors import KumiteError, convert_error
from kumite_server.jobs.model import (
    HostFault,
    InstallFailure,
    Job,
    JobCompleted,
    JobFunction,
    JobOutcome,
)
from kumite_server.league.database import LeagueDatabase
from kumite_server.league.fixtures import Fixture
from kumite_server.league.results import Exclusion
from kumite_system.executor import GameExecutor
from kumite_system.sanitize import escape_control_characters

logger = logging.getLogger(__name__)

#: A run stops after games of this many disjoint pairs fail with no game stored in between.
_MAX_FAILED_PAIR_COUNT = 4
#: The scheduler checks this often whether new workers have joined a cluster.
_POLL_INTERVAL_SECONDS = 5


class _RunningGame(NamedTuple):
    fixture: Fixture
    job: Job
    #: The version of each player's saved data when the game started.
    data_versions: tuple[int, int]


class LeagueScheduler:
    """Plays games in parallel, such that each starts from its players' latest saved data.

    An entry plays one game at a time until it has finished a game without changing its saved data.
    After that, the scheduler uses optimistic concurrency control: if the entry does change its
    data, its other running games started from a stale version, so they are played again.

    Args:
        database: The database in which games are stored.
        fixtures: Every game of the league, in the preferred order of play.
        played_fixtures: The games that earlier runs stored, which are skipped.
    """

    def __init__(
        self, database: LeagueDatabase, fixtures: Iterable[Fixture], played_fixtures: set[Fixture]
    ) -> None:
        self._database = database
        self._pending_fixtures = deque(
            fixture for fixture in fixtures if fixture not in played_fixtures
        )
        self._running_games: dict[Future[JobOutcome], _RunningGame] = {}
        #: By entry ID. Version 0 is the entry's original saved data.
        self._data_versions = Counter(database.get_entries_with_saved_data())
        self._entries_with_games = {
            entry_id for fixture in played_fixtures for entry_id in fixture.entry_ids
        }
        #: The entry IDs of the disjoint pairs whose games have failed since a game was last stored.
        self._failed_entry_ids: set[str] = set()
        #: By name, the entries that this run excluded because their dependencies did not install.
        self.excluded_entries: dict[str, Exclusion] = {}

    @property
    def remaining_game_count(self) -> int:
        """The number of games that are pending or running."""
        return len(self._pending_fixtures) + len(self._running_games)

    def play_games(
        self, executor: GameExecutor, run_job: JobFunction, create_job: Callable[[Fixture], Job]
    ) -> Iterator[tuple[Fixture, JobCompleted | HostFault]]:
        """Attempt every pending game, and yield each one that is stored or left unplayed.

        Args:
            executor: The executor on which games run.
            run_job: The function that a worker calls to play a job.
            create_job: Returns the job for a fixture. The scheduler adds the saved data.
        """
        while self.remaining_game_count:
            worker_count = executor.worker_count
            while len(self._running_games) < worker_count and (
                fixture := self._pop_ready_fixture()
            ):
                archives = tuple(map(self._database.get_saved_data, fixture.entry_ids))
                job = create_job(fixture).model_copy(update={"saved_archives": archives})
                game = _RunningGame(fixture, job, self._get_data_versions(fixture))
                self._running_games[executor.submit(run_job, job)] = game
            for future in wait(self._running_games, _POLL_INTERVAL_SECONDS, FIRST_COMPLETED).done:
                game, outcome = self._running_games.pop(future), _get_outcome(future)
                if isinstance(outcome, InstallFailure):
                    side = game.job.players.index(outcome.player)
                    self._exclude_entry(game.fixture.entry_ids[side], outcome)
                elif isinstance(outcome, HostFault):
                    self._count_failure(game.fixture)
                    yield game.fixture, outcome
                elif game.data_versions != self._get_data_versions(game.fixture):
                    logger.debug("Playing %s again, because its saved data is stale", game.fixture)
                    self._pending_fixtures.appendleft(game.fixture)
                else:
                    self._store_game(game.fixture, outcome)
                    yield game.fixture, outcome

    def _get_data_versions(self, fixture: Fixture) -> tuple[int, int]:
        return self._data_versions[fixture.p1], self._data_versions[fixture.p2]

    def _pop_ready_fixture(self) -> Fixture | None:
        """Remove and return the first pending fixture whose entries can both start a game now."""
        blocked_ids = {
            entry_id
            for game in self._running_games.values()
            for entry_id in game.fixture.entry_ids
            if self._data_versions[entry_id] or entry_id not in self._entries_with_games
        }
        for index, fixture in enumerate(self._pending_fixtures):
            if fixture.p1 not in blocked_ids and fixture.p2 not in blocked_ids:
                del self._pending_fixtures[index]
                return fixture
        return None

    def _store_game(self, fixture: Fixture, outcome: JobCompleted) -> None:
        self._database.add_game(fixture, outcome)
        self._failed_entry_ids.clear()
        for entry_id, report in zip(fixture.entry_ids, outcome.reports, strict=True):
            self._entries_with_games.add(entry_id)
            self._data_versions[entry_id] += report.saved_archive is not None

    def _exclude_entry(self, entry_id: str, failure: InstallFailure) -> None:
        logger.warning("%s is excluded: %s", failure.player.name, failure.reason)
        self.excluded_entries[failure.player.name] = Exclusion("install_failed", failure.reason)
        self._pending_fixtures = deque(
            fixture for fixture in self._pending_fixtures if entry_id not in fixture.entry_ids
        )

    def _count_failure(self, fixture: Fixture) -> None:
        """Count a host fault in `fixture`, and cancel the pending games after too many.

        Only disjoint pairs are counted, so that a few faulty entries cannot stop a league.
        """
        if self._failed_entry_ids.isdisjoint(fixture.entry_ids):
            self._failed_entry_ids.update(fixture.entry_ids)
        if len(self._failed_entry_ids) >= 2 * _MAX_FAILED_PAIR_COUNT:
            self._pending_fixtures.clear()


def _get_outcome(future: Future[JobOutcome]) -> JobOutcome:
    """Return the result of `future`. An exception becomes a `HostFault`, so the run continues."""
    try:
        return future.result()
    except (KumiteError, OSError) as error:
        return HostFault(reason=escape_control_characters(str(convert_error(error))))
    except Exception as error:
        return HostFault(reason=escape_control_characters(f"running the game raised {error!r}"))
