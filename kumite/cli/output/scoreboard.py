"""The text output of a match: a line for each round and game, and a summary table."""

from typing import IO

from kumite.cli.output.text import print_line
from kumite_clients.runner.connection import Connection
from kumite_engine.constants import FPS
from kumite_engine.faults import format_faults
from kumite_engine.results import GameResult, RoundResult
from kumite_protocol.constants import Clock
from kumite_protocol.match_result import MatchResult
from kumite_protocol.messages import FeedEvent, FeedGame, FeedRoundEnd, Goodbye

_SUMMARY_HEADERS = ("games won", "drawn", "lost", "late frames", "max response time")


def format_game_result(result: GameResult, names: tuple[str, str]) -> str:
    """Return one line that says which of the players `names` won the game, and how."""
    outcome = "Nobody wins" if result.winner is None else f"{names[result.winner - 1]} wins"
    if result.forfeit is not None:
        return f"{outcome}. {format_faults(names, result.faults)}"
    draw_count = len(result.rounds) - sum(result.rounds_won)
    draws_text = f", with {draw_count} drawn" if draw_count else ""
    return f"{outcome}, {max(result.rounds_won)} to {min(result.rounds_won)} in rounds{draws_text}"


class MatchPrinter:
    """Prints the events of a match as they happen, and then a summary.

    Args:
        clock: The clock to name in the heading.
        seed: The seed to name in the heading, or None if it is unknown.
        as_json: Whether to print only the result, as JSON.
        file: The destination of the text, by default standard output.
    """

    def __init__(
        self,
        clock: Clock,
        seed: int | None = None,
        as_json: bool = False,
        file: IO[str] | None = None,
    ) -> None:
        self._clock = clock
        self._seed = seed
        self._as_json = as_json
        self._file = file
        self._names = ("", "")

    def handle_event(self, event: FeedEvent) -> None:
        """Print the start of a game, or the result of a round or a game."""
        if self._as_json:
            return
        if isinstance(event, FeedGame):
            self._print_game_heading(event)
        elif isinstance(event, FeedRoundEnd):
            print_line(f"  Round {event.round}  {self._format_round(event.result)}", self._file)
        else:
            print_line(format_game_result(event.result, self._names), self._file)

    def print_feed(self, feed: Connection) -> None:
        """Print the events that arrive on the spectator connection `feed`, until the match ends."""
        while not isinstance(message := feed.receive(), Goodbye):
            if isinstance(message, FeedEvent):
                self.handle_event(message)

    def print_summary(self, result: MatchResult) -> None:
        """Print `result` as JSON, or as a table with a row for each player."""
        if self._as_json:
            print(result.model_dump_json(ensure_ascii=True))
            return
        # Importing Rich earlier would delay the start of every match.
        from kumite.cli.output.plain_table import print_table

        rows = (
            (name, *_format_summary_cells(result, player_index))
            for player_index, name in enumerate(self._names)
        )
        print_line("", self._file)
        print_table(
            ("player", *_SUMMARY_HEADERS), {"player"}, rows, is_compact=False, file=self._file
        )

    def _print_game_heading(self, game: FeedGame) -> None:
        (first_name, second_name), is_first_heading = game.names, self._names == ("", "")
        self._names = (
            (f"{first_name} (1)", f"{second_name} (2)") if first_name == second_name else game.names
        )
        if is_first_heading:
            players = " v ".join(
                f"{name} as {character.name}"
                for name, character in zip(self._names, game.characters, strict=True)
            )
            seed_text = "" if self._seed is None else f", seed {self._seed}"
            print_line(f"{players}; {self._clock} clock{seed_text}", self._file)
        if game.games > 1:
            print_line(f"Game {game.game} of {game.games}", self._file)

    def _format_round(self, result: RoundResult) -> str:
        outcome = "drawn" if result.winner is None else f"won by {self._names[result.winner - 1]}"
        return (
            f"HP {result.hp[0]:>4} : {result.hp[1]:<4}  "
            f"score {result.score[0]:>4} : {result.score[1]:<4}  "
            f"{result.frames / FPS:4.1f} s  {outcome}"
        )


def _format_summary_cells(result: MatchResult, player_index: int) -> list[str]:
    """Return one player's cells under `_SUMMARY_HEADERS`. If both players forfeit, both lose."""
    win_count = sum(game.winner == player_index + 1 for game in result.games)
    draw_count = sum(game.winner is None and game.forfeit is None for game in result.games)
    rounds = [round_result for game in result.games for round_result in game.rounds]
    frame_count = sum(round_result.frames for round_result in rounds) + sum(
        timing.unfinished_frames for timing in result.timing
    )
    late_count = sum(round_result.late[player_index] for round_result in rounds) + sum(
        timing.unfinished_late[player_index] for timing in result.timing
    )
    return [
        *map(str, (win_count, draw_count, len(result.games) - win_count - draw_count)),
        f"{late_count:,} of {frame_count:,}",
        f"{max(timing.answer_ms[player_index].max for timing in result.timing):.1f} ms",
    ]
