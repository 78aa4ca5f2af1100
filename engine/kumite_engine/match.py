"""A match's settings, and the briefing that each player receives before each game.

`Match` is the one validated model of the settings. A pydantic model that stores a setting declares
it with the same type (`Hp` or `RoundCount`), and so enforces the same range.
"""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from kumite_engine.characters.model import Character
from kumite_engine.constants import DEFAULT_HP, DEFAULT_ROUNDS
from kumite_engine.errors import KumiteError
from kumite_engine.results import swap_if

MAX_HP = 1_000_000
MAX_ROUNDS = 1000
MAX_GAMES = 1_000_000
# A seed fits in a double, so JSON and msgpack preserve it in any language.
_SEED_BITS = 53


class _SettingRange(NamedTuple):
    """The range of the integer setting `name`, from 1 to `maximum` inclusive."""

    name: str
    maximum: int

    def validate_value(self, setting_value: object) -> None:
        if type(setting_value) is not int or not 1 <= setting_value <= self.maximum:
            raise KumiteError(
                f"{self.name} must be an integer from 1 to {self.maximum:,}, "
                f"got {setting_value!r:.80}",
                "invalid_argument",
            )

    def __get_pydantic_core_schema__(self, source_type: Any, handler: Callable[..., Any]) -> Any:
        """Apply the range to a pydantic field. With this hook, the engine needs no pydantic."""
        return handler(source_type) | {"ge": 1, "le": self.maximum}


_HP_RANGE = _SettingRange("hp", MAX_HP)
_ROUNDS_RANGE = _SettingRange("rounds", MAX_ROUNDS)
_GAMES_RANGE = _SettingRange("games", MAX_GAMES)
Hp = Annotated[int, _HP_RANGE]
RoundCount = Annotated[int, _ROUNDS_RANGE]


def generate_seed() -> int:
    """Return an unpredictable seed."""
    return secrets.randbits(_SEED_BITS)


def derive_seed(seed: int, purpose: str) -> int:
    """Return a seed that is determined by `seed` and `purpose`, but does not reveal `seed`.

    Changing the text of a `purpose` changes every seeded game that depends on it.
    """
    digest = hashlib.sha256(f"{purpose} of {seed}".encode()).digest()
    return int.from_bytes(digest[:8]) >> 64 - _SEED_BITS


@dataclass(frozen=True)
class Briefing:
    """Everything that an AI is told before a game.

    Attributes:
        number: The game's number, from 1.
        games: The number of games in the match.
        rounds: The number of rounds in each game.
        hp: The starting HP, or None in the timed mode, where HP starts at 0 and only decreases.
        side: 0 for P1, who starts on the left, or 1 for P2.
        character: The AI's own character.
        opponent_character: The opponent's character.
        seed: A seed that is specific to this player and game.
    """

    number: int
    games: int
    rounds: int
    hp: Hp | None
    side: int
    character: Character
    opponent_character: Character
    seed: int


@dataclass(frozen=True)
class Match:
    """The settings of a series of games between players 1 and 2.

    Attributes:
        characters: The characters of players 1 and 2, who keep them in every game.
        hp: The starting HP, or None for the timed mode.
        rounds: The number of rounds in each game.
        games: The number of games.
        seed: The seed from which each player's seed for each game is derived.
        swaps_sides: Whether the players swap sides after each game.

    Raises:
        KumiteError: `hp`, `rounds` or `games` is not an integer in its range.
    """

    characters: tuple[Character, Character]
    hp: int | None = DEFAULT_HP
    rounds: int = DEFAULT_ROUNDS
    games: int = 1
    seed: int = field(default_factory=generate_seed)
    swaps_sides: bool = True

    def __post_init__(self) -> None:
        _HP_RANGE.validate_value(DEFAULT_HP if self.hp is None else self.hp)
        _ROUNDS_RANGE.validate_value(self.rounds)
        _GAMES_RANGE.validate_value(self.games)

    def get_side(self, game_number: int, player: int) -> int:
        """Return 0 if `player` (1 or 2) is P1 in game `game_number` (from 1), or else 1."""
        return (game_number + player) % 2 if self.swaps_sides else player - 1

    def create_briefing(self, game_number: int, player: int) -> Briefing:
        """Return the briefing of `player` (1 or 2) for game `game_number` (from 1)."""
        seed = derive_seed(derive_seed(self.seed, f"game {game_number}"), f"player {player}")
        characters = swap_if(self.characters, player - 1)
        side = self.get_side(game_number, player)
        return Briefing(game_number, self.games, self.rounds, self.hp, side, *characters, seed)
