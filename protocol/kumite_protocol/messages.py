"""The messages of the protocol. `docs/protocol.md` says when each message is sent.

The attribute names are the field names on the wire, so renaming one changes the protocol.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from kumite_engine.actions import ALL_KEYS
from kumite_engine.characters.model import Character
from kumite_engine.characters.parser import validate_character
from kumite_engine.constants import DELAY, ROUND_FRAMES
from kumite_engine.faults import FaultCode, ResignCode
from kumite_engine.match import Briefing
from kumite_engine.results import GameResult, RoundResult
from kumite_protocol.constants import Clock

MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 120
MAX_REASON_LENGTH = 500
#: The number of frames between consecutive points of a `Target`.
TARGET_STEP_FRAMES = 15

type SeatNumber = Annotated[int, Field(strict=True, ge=1, le=2)]
type Target = Annotated[
    list[Annotated[int, Field(strict=True, ge=-(2**31), lt=2**31)]],
    Field(
        min_length=ROUND_FRAMES // TARGET_STEP_FRAMES, max_length=ROUND_FRAMES // TARGET_STEP_FRAMES
    ),
]
# A client validates these, because the server may be untrusted and compiled code checks no bounds.
type FrameIndex = Annotated[int, Field(ge=0, lt=ROUND_FRAMES)]
type Side = Annotated[int, Field(ge=0, le=1)]
type ValidatedCharacter = Annotated[Character, AfterValidator(validate_character)]


def _validate_briefing(game: Briefing) -> Briefing:
    for character in (game.character, game.opponent_character):
        validate_character(character)
    if game.side not in (0, 1):
        raise ValueError(f"side must be 0 or 1, got {game.side}")
    return game


class Message(BaseModel):
    """The base class of all messages."""

    # A process builds only the validators that it uses, which shortens its start-up.
    model_config = ConfigDict(defer_build=True)


# Messages from a client.


class Hello(Message):
    """Requests the seat or the spectator feed that `token` belongs to."""

    type: Literal["hello"] = "hello"
    version: int
    token: str
    name: str = Field(default="anonymous", min_length=1, max_length=MAX_NAME_LENGTH)
    #: Whether the client has yet to load its AI. If so, it replies to `Welcome` with `Ready`.
    loading: bool = False


class Ready(Message):
    """The reply to the start or end of a game or a round."""

    type: Literal["ready"] = "ready"
    seat: SeatNumber


class Answer(Message):
    """The reply to an observation."""

    type: Literal["answer"] = "answer"
    seat: SeatNumber
    frame: int = Field(strict=True)
    keys: int = Field(strict=True, ge=0, le=ALL_KEYS)
    #: Text for spectators and the replay. The opponent never receives it.
    note: str | None = Field(default=None, max_length=MAX_NOTE_LENGTH)
    #: For spectators: the HP lead of P1 that the client aims for during the round.
    target: Target | None = None


class Resign(Message):
    """Forfeits the current game. A client may send it at any time."""

    type: Literal["resign"] = "resign"
    seat: SeatNumber
    reason: str = Field(min_length=1, max_length=MAX_REASON_LENGTH)
    code: ResignCode = "resigned"


ClientMessage = Hello | Ready | Answer | Resign


# Messages to any client.


class Welcome(Message):
    """Accepts a `Hello`."""

    type: Literal["welcome"] = "welcome"
    version: int
    #: The client's seat, or None for a spectator.
    seat: SeatNumber | None
    clock: Clock
    #: The timeout for a reply, or None if there is none.
    silence_seconds: float | None
    #: The names of the int32s in a state's header, in each fighter, and in each projectile.
    layout: dict[str, tuple[str, ...]]


ErrorCode = Literal[
    "wrong_version", "bad_token", "seat_taken", "feed_full", "bad_message", "forfeit"
]


class Error(Message):
    """Rejects a message or, with the code "forfeit", reports that `seat` forfeits and is freed."""

    type: Literal["error"] = "error"
    code: ErrorCode
    message: str
    seat: SeatNumber | None = None
    #: The cause of the forfeit, or None for a rejected message.
    fault_code: FaultCode | None = None


class Ping(Message):
    """Shows that the server is still running. It needs no reply."""

    type: Literal["ping"] = "ping"


class Goodbye(Message):
    """Ends the match."""

    type: Literal["goodbye"] = "goodbye"
    #: False if the server was stopped before the end of the match.
    finished: bool


# Requests to a player. Each request needs exactly one reply.


class GameStart(Message):
    """Starts a game, with the settings in `game`."""

    type: Literal["game_start"] = "game_start"
    seat: SeatNumber
    game: Annotated[Briefing, AfterValidator(_validate_briefing)]


class RoundStart(Message):
    """Starts the round numbered `round`, from 1."""

    type: Literal["round_start"] = "round_start"
    seat: SeatNumber
    round: int


class ObservationMessage(Message):
    """Requests the player's keys for one frame."""

    type: Literal["observation"] = "observation"
    seat: SeatNumber
    #: The frame whose keys are being chosen.
    frame: FrameIndex
    #: The state after ``frame - 15``, without the opponent's keys, or None before there is one.
    state: bytes | None
    #: Whether the player's own fighter has control, with no delay.
    control: bool
    #: The player's keys as the server applied them, with one byte for each frame since `state`.
    keys: bytes = Field(max_length=DELAY - 1)
    #: The time of sending, in seconds on the server's clock.
    sent: float = Field(allow_inf_nan=False)
    #: The seconds from `sent` to the deadline.
    budget: float = Field(allow_inf_nan=False)


class RoundEnd(Message):
    """Ends a round. In `result`, the receiver is player 1."""

    type: Literal["round_end"] = "round_end"
    seat: SeatNumber
    result: RoundResult


class GameEnd(Message):
    """Ends a game. In `result`, the receiver is player 1."""

    type: Literal["game_end"] = "game_end"
    seat: SeatNumber
    result: GameResult


Request = GameStart | RoundStart | ObservationMessage | RoundEnd | GameEnd


# Messages to a spectator. Each pair holds seat 1 and then seat 2.


class FeedGame(Message):
    """Starts the game numbered `game`, from 1, out of `games`."""

    type: Literal["feed_game"] = "feed_game"
    game: int
    games: int
    rounds: int
    hp: int | None
    names: tuple[str, str]
    characters: tuple[ValidatedCharacter, ValidatedCharacter]
    #: 0 for the seat that is P1 in this game's states, and 1 for the other.
    sides: tuple[Side, Side]


class FeedFrame(Message):
    """Reports one frame that was played."""

    type: Literal["feed_frame"] = "feed_frame"
    round: int
    frame: FrameIndex
    #: The complete state after `frame`, with no delay.
    state: bytes
    keys: tuple[int, int]
    #: The number of each player's late frames so far in this round.
    late: tuple[int, int]
    #: Each player's latest response time.
    answer_ms: tuple[float, float]
    notes: tuple[str | None, str | None]


class FeedTarget(Message):
    """Reports the latest target that a player sent."""

    type: Literal["feed_target"] = "feed_target"
    target: Target


class FeedRoundEnd(Message):
    """Reports the result of a round."""

    type: Literal["feed_round_end"] = "feed_round_end"
    round: int
    result: RoundResult


class FeedGameEnd(Message):
    """Reports the result of a game."""

    type: Literal["feed_game_end"] = "feed_game_end"
    game: int
    result: GameResult


FeedEvent = FeedGame | FeedRoundEnd | FeedGameEnd
ServerMessage = Welcome | Error | Ping | Goodbye | Request | FeedEvent | FeedFrame | FeedTarget
