"""Generates plays in-process, without a server."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from kumite_clients.analysis.replay_ranking import compute_hp_leads
from kumite_clients.puppet.config import PuppetConfig
from kumite_clients.puppet.controller import PLAYER_NAMES, PuppetController
from kumite_clients.puppet.metrics import PlayMetrics
from kumite_clients.runner.in_process import play_game
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.match import Match
from kumite_engine.results import GameResult
from kumite_protocol.match_result import Timing
from kumite_protocol.replay.model import Replay
from kumite_protocol.replay.recorder import GameRecorder, ReplaySink


class PlayResult(NamedTuple):
    """The result of one generated game."""

    game_result: GameResult
    timing: Timing
    metrics: PlayMetrics
    #: P1's HP lead after each frame of the first round.
    hp_leads: np.ndarray


def generate_play(
    config: PuppetConfig, match: Match, replay_sink: ReplaySink | None, game_number: int
) -> PlayResult:
    """Play game `game_number` of `match`, and pass its replay to `replay_sink` if there is one."""
    controller = PuppetController(config, match.hp)
    drivers = {seat: AIDriver(ai) for seat, ai in enumerate(controller.seat_ais, 1)}
    recordings: list[tuple[Replay, str]] = []
    with GameRecorder(
        match, game_number, PLAYER_NAMES, lambda *recording: recordings.append(recording)
    ) as recorder:
        game_result, timing = play_game(match, game_number, drivers, recorder)
    ((replay, game_label),) = recordings
    if replay_sink is not None:
        replay_sink(replay, game_label)
    return PlayResult(
        game_result,
        timing,
        PlayMetrics.from_replay(replay, controller.round_arc),
        compute_hp_leads(replay, replay.resimulate_round(0)),
    )


def generate_plays(
    executor: Executor, config: PuppetConfig, match: Match, replay_sink: ReplaySink | None = None
) -> Iterator[PlayResult]:
    """Run `generate_play` on `executor` for every game of `match`. The results are in order."""
    game_numbers = range(1, match.games + 1)
    return executor.map(partial(generate_play, config, match, replay_sink), game_numbers)
