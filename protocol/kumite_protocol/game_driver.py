"""The order of a game's hooks, and the collection of its results and timing.

The server, in-process play and the training environments all run their games through `GameDriver`.
The frames of a round are left to the caller, so the driver adds no work to a frame.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from kumite_engine.faults import Faults
from kumite_engine.match import Briefing, Match
from kumite_engine.results import GameResult, RoundResult, decide_game
from kumite_engine.round import Round, iter_rounds
from kumite_protocol.match_result import AnswerTimes, Timing


class PlayerHooks(Protocol):
    """The events that one player receives. In each result, that player is player 1."""

    def game_start(self, game: Briefing) -> None:
        """Receive the settings of the game that is starting."""

    def round_start(self, number: int) -> None:
        """Receive the `number`, from 1, of the round that is starting."""

    def round_end(self, result: RoundResult) -> None:
        """Receive the `result` of a finished round."""

    def game_end(self, result: GameResult) -> None:
        """Receive the `result` of the game."""


class GameDriver:
    """Calls the hooks of `players`, a mapping from player number, in order, and decides each game.

    Call `play_game` to run a whole game. A caller that cannot block, such as a training
    environment, calls `start_game` and then `end_round` after each round. This is a state machine
    and not a generator because an environment can be pickled in the middle of a game.
    """

    def __init__(self, players: Mapping[int, PlayerHooks]) -> None:
        self._players = players

    def play_game(
        self,
        match: Match,
        game_number: int,
        play_round: Callable[[Round], tuple[RoundResult | None, float]],
        answer_seconds: Sequence[Sequence[float]],
    ) -> tuple[GameResult, Timing]:
        """Play one game of `match`, and return its result and timing.

        Args:
            match: The settings of the match.
            game_number: The number of the game in the match, from 1.
            play_round: Plays the frames of a round. It returns the round's result, or None if a
                fault interrupted the round, and the round's duration in seconds.
            answer_seconds: Each player's response times, which `play_round` appends to.
        """
        rounds, round_seconds = iter_rounds(match, game_number), []
        game_result = self.start_game(
            lambda player: match.create_briefing(game_number, player), match.rounds
        )
        while game_result is None:
            round_result, duration_seconds = play_round(next(rounds))
            round_seconds.append(round(duration_seconds, 4))
            game_result = self.end_round(round_result)
        first_times, second_times = map(AnswerTimes.from_seconds, answer_seconds)
        return game_result, Timing(
            answer_ms=(first_times, second_times),
            round_seconds=round_seconds[: len(game_result.rounds)],  # Omit an interrupted round.
        )

    def start_game(
        self, create_briefing: Callable[[int], Briefing], round_count: int
    ) -> GameResult | None:
        """Start a game of `round_count` rounds and its first round, abandoning any earlier game.

        `create_briefing` takes a player's number. Return None, or the game's result if a player
        forfeited before the first round.
        """
        self._round_count = round_count
        self._round_results: list[RoundResult] = []
        self._call_hooks(lambda player, hooks: hooks.game_start(create_briefing(player)))
        return self._start_round_or_end_game()

    def end_round(self, result: RoundResult | None) -> GameResult | None:
        """End the current round, whose `result` is None if a fault interrupted it.

        Return the game's result, or None if the next round has started.
        """
        if result is not None:
            self._round_results.append(result)
            self._call_hooks(lambda player, hooks: hooks.round_end(result.as_player(player)))
        return self._start_round_or_end_game()

    def _start_round_or_end_game(self) -> GameResult | None:
        if len(self._round_results) < self._round_count and not self._has_fault():
            self._call_hooks(lambda _, hooks: hooks.round_start(len(self._round_results) + 1))
            return None
        result = decide_game(self._round_results, self._collect_faults())
        self._call_hooks(lambda player, hooks: hooks.game_end(result.as_player(player)))
        return result

    # An in-process player's hooks block, and its failures are exceptions. A subclass for remote
    # players overrides the following three methods.

    def _call_hooks(self, call_hook: Callable[[int, PlayerHooks], None]) -> None:
        for player, hooks in self._players.items():
            call_hook(player, hooks)

    def _has_fault(self) -> bool:
        return False

    def _collect_faults(self) -> Faults:
        """Return each player's fault. This is called once, just before the game is decided."""
        return None, None
