"""Matches inside the caller's process, with the real rules and delay but no sockets."""

from array import array
from collections.abc import Callable, Sequence
from os import PathLike, fspath
from pathlib import Path
from time import perf_counter

from kumite_clients.loader.entry_resolver import create_loader
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.constants import DEFAULT_ROUNDS, FPS
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match
from kumite_engine.match_factory import create_match
from kumite_engine.results import GameResult, RoundResult
from kumite_engine.round import Round
from kumite_protocol.constants import Clock
from kumite_protocol.entry.ai_spec import AISpec
from kumite_protocol.game_driver import GameDriver
from kumite_protocol.match_result import MatchResult, Timing
from kumite_protocol.replay.recorder import DirectorySink, GameRecorder, ReplaySink

#: An AI instance, an AI class, or an AI's name as on the command line.
type PlayerSource = AI | type[AI] | AISpec | str | PathLike[str]
#: Called before each frame with the value of `perf_counter`.
type HeartbeatCallback = Callable[[float], object]


def play(
    p1: PlayerSource,
    p2: PlayerSource,
    *,
    character: str | Sequence[str] | None = None,
    characters: Path | str | None = None,
    hp: int | None = None,
    timed: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    games: int = 1,
    seed: int | None = None,
    record: Path | str | None = None,
) -> MatchResult:
    """Play a match in this process, and return its result.

    The match runs in lockstep, with no deadlines. An exception in an AI reaches the caller.

    Args:
        p1: Player 1, as an AI instance, an AI class, or a name as on the command line.
        p2: Player 2, in the same forms.
        character: The name of both players' character, or one name for each player.
        characters: A directory in which to look for those characters.
        hp: The starting HP. None selects 400, or no limit if `timed`.
        timed: Whether to play with no HP limit, so that every round lasts 60 s.
        rounds: The number of rounds in a game.
        games: The number of games. The players swap sides after each game.
        seed: The seed of the match. None selects a random seed.
        record: A directory to write each game's replay to.

    Raises:
        KumiteError: An argument is invalid.
    """
    match = create_match(character, characters, hp, timed, rounds, games, seed)
    return play_match(match, p1, p2, None if record is None else DirectorySink(Path(record)))


def play_match(
    match: Match,
    p1: PlayerSource,
    p2: PlayerSource,
    replay_sink: ReplaySink | None = None,
    heartbeat: HeartbeatCallback | None = None,
) -> MatchResult:
    """Play `match` between `p1` and `p2`, and return its result.

    `replay_sink` receives the replay of each game, and `heartbeat` is called before each frame.
    """
    if isinstance(p1, AI) and p1 is p2:
        raise KumiteError(
            "p1 and p2 are the same AI instance; pass two instances, or pass the class",
            "invalid_argument",
        )
    (first_name, first_ai), (second_name, second_ai) = build_player(p1), build_player(p2)
    ai_drivers = {1: AIDriver(first_ai), 2: AIDriver(second_ai)}
    match_result = MatchResult.from_match(match, (first_name, second_name), Clock.LOCKSTEP)
    for game_number in range(1, match.games + 1):
        with GameRecorder(match, game_number, match_result.players, replay_sink) as recorder:
            game_result, timing = play_game(match, game_number, ai_drivers, recorder, heartbeat)
        match_result.games.append(game_result)
        match_result.timing.append(timing)
    return match_result


def build_player(player: PlayerSource) -> tuple[str, AI]:
    """Return the name of `player` and an instance of its AI, or raise `KumiteError`."""
    if isinstance(player, AISpec | str | PathLike):
        loader = create_loader(player if isinstance(player, AISpec) else fspath(player))
        return loader.label, loader.load()()
    ai = player() if isinstance(player, type) else player
    if not isinstance(ai, AI):
        raise KumiteError(
            f"a player must be an AI, an AI class or a name, got {player!r}", "invalid_argument"
        )
    return type(ai).__name__, ai


def play_game(
    match: Match,
    game_number: int,
    ai_drivers: dict[int, AIDriver],
    recorder: GameRecorder,
    heartbeat: HeartbeatCallback | None = None,
) -> tuple[GameResult, Timing]:
    """Play game `game_number`, from 1, of `match`, and return its result and timing.

    `ai_drivers` maps the player numbers 1 and 2 to their drivers. `recorder` records the game, and
    `heartbeat` is called before each frame.
    """
    answer_seconds = (array("d"), array("d"))
    first_driver, second_driver = ai_drivers.values()

    def play_round(round_state: Round) -> tuple[RoundResult, float]:
        recorder.start_round(round_state)
        round_started_at = perf_counter()
        while not round_state.is_over:
            first_started_at = perf_counter()
            if heartbeat:
                heartbeat(first_started_at)
            first_keys = first_driver.choose_keys(
                round_state.frame, *round_state.get_view(1), first_started_at + 1 / FPS
            )
            second_started_at = perf_counter()
            second_keys = second_driver.choose_keys(
                round_state.frame, *round_state.get_view(2), second_started_at + 1 / FPS
            )
            answer_seconds[1].append(perf_counter() - second_started_at)
            answer_seconds[0].append(second_started_at - first_started_at)
            if recorder.is_enabled:
                for player, ai_driver in ai_drivers.items():
                    if note := ai_driver.pop_note():
                        recorder.add_note(player, note)
            round_state.advance_frame(first_keys, second_keys)
        return round_state.get_result(), perf_counter() - round_started_at

    return GameDriver(ai_drivers).play_game(match, game_number, play_round, answer_seconds)
