"""Playing two entries against each other until a sequential test reaches a verdict."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from itertools import batched, islice

from pydantic import BaseModel

from kumite_engine.errors import KumiteError
from kumite_engine.match import derive_seed
from kumite_engine.results import GameResult, decide_game, swap_if
from kumite_server.comparison.sequential_test import SequentialTest, Verdict
from kumite_server.jobs.model import HostFault, InstallFailure, Job, JobFunction, JobOutcome
from kumite_system.executor import GameExecutor


class Comparison(BaseModel):
    """The result of a comparison. The field names are ``--json`` keys."""

    players: tuple[str, str]
    seed: int
    #: None if the maximum number of games was reached first.
    verdict: Verdict | None = None
    games: int = 0
    rounds_won: tuple[int, int] = (0, 0)
    #: The first player's share of the rounds, in which a draw counts half.
    share: float = 0.5
    #: The confidence interval of `share`.
    interval: tuple[float, float] = (0.0, 1.0)
    #: For each player, the number of forfeits with each message.
    forfeits: tuple[dict[str, int], dict[str, int]] = ({}, {})
    #: For each player, the number of forfeits with each fault code.
    forfeit_codes: tuple[dict[str, int], dict[str, int]] = ({}, {})


def run_comparison(
    executor: GameExecutor,
    run_job: JobFunction,
    template_job: Job,
    sequential_test: SequentialTest,
    max_game_count: int,
    on_pair: Callable[[Comparison], object] = lambda comparison: None,
) -> Comparison:
    """Play pairs of games with the sides swapped, until `sequential_test` has a verdict.

    Args:
        executor: Runs the games.
        run_job: The function that `executor` calls for each game.
        template_job: The players and settings of every game. Each game's seed derives from its
            seed, and each game starts from the saved data that the entries came with.
        sequential_test: Receives the first player's share of the rounds of each pair.
        max_game_count: The maximum number of games. An odd number is rounded down.
        on_pair: Called with the result so far after each pair.

    Raises:
        KumiteError: An entry cannot be installed or forfeits both games of the first pair, or the
            host cannot complete a game.
    """
    comparison = Comparison(
        players=(template_job.players[0].name, template_job.players[1].name),
        seed=template_job.match.seed,
    )
    round_count = template_job.match.rounds
    results = _iter_results(executor, run_job, template_job, max_game_count - max_game_count % 2)
    for pair_results in batched(results, 2, strict=True):
        awarded_rounds = [result.count_awarded_rounds(round_count) for result in pair_results]
        first_win_count, second_win_count = map(sum, zip(*awarded_rounds, strict=True))
        sequential_test.add_sample(0.5 + (first_win_count - second_win_count) / (4 * round_count))
        comparison.games += 2
        comparison.rounds_won = (
            comparison.rounds_won[0] + first_win_count,
            comparison.rounds_won[1] + second_win_count,
        )
        comparison.share, comparison.interval = sequential_test.mean, sequential_test.interval
        comparison.verdict = sequential_test.verdict
        _count_forfeits(comparison, pair_results)
        on_pair(comparison)
        if comparison.verdict is not None:
            break
    return comparison


def _count_forfeits(comparison: Comparison, pair_results: tuple[GameResult, ...]) -> None:
    for index, name in enumerate(comparison.players):
        faults = [fault for result in pair_results if (fault := result.faults[index])]
        if len(faults) == comparison.games:
            raise KumiteError(f"{name} forfeits both opening games: {faults[0]}", "ai_failed")
        message_counts, code_counts = comparison.forfeits[index], comparison.forfeit_codes[index]
        message_counts |= Counter(message_counts) + Counter(fault.message for fault in faults)
        code_counts |= Counter(code_counts) + Counter(fault.code for fault in faults)


def _iter_results(
    executor: GameExecutor, run_job: JobFunction, template_job: Job, game_count: int
) -> Iterator[GameResult]:
    """Yield the results in the order of submission, with the players in their original order.

    The order of completion would bias the test, because short games would count first.
    """
    pending_jobs = (_create_job(template_job, game_index) for game_index in range(game_count))
    futures: deque[Future[JobOutcome]] = deque()
    for game_index in range(game_count):
        for job in islice(pending_jobs, max(executor.worker_count - len(futures), 0)):
            futures.append(executor.submit(run_job, job))
        outcome = futures.popleft().result()
        if isinstance(outcome, InstallFailure):
            raise KumiteError(f"{outcome.player.name}: {outcome.reason}", "install_failed")
        if isinstance(outcome, HostFault):
            raise KumiteError(
                f"game {game_index + 1} has no result: {outcome.reason}. "
                "Stop other work on this machine, lower --jobs, or pass --clock lockstep",
                "host_fault",
            )
        side = game_index % 2
        rounds = [round_result.as_player(side + 1) for round_result in outcome.result.rounds]
        yield decide_game(rounds, swap_if(outcome.result.faults, side))


def _create_job(template_job: Job, game_index: int) -> Job:
    is_swapped, match = game_index % 2 == 1, template_job.match
    seed = derive_seed(match.seed, f"game {game_index}")
    match = replace(match, characters=swap_if(match.characters, is_swapped), seed=seed)
    players = swap_if(template_job.players, is_swapped)
    return template_job.model_copy(update={"match": match, "players": players})
