"""Builds a `Match` from the options that commands, `kumite.play` and the environments accept.

This is separate from `match` so that an AI's process does not import the character registry.
"""

from collections.abc import Sequence
from pathlib import Path

from kumite_engine.characters.registry import choose_characters
from kumite_engine.constants import DEFAULT_HP, DEFAULT_ROUNDS
from kumite_engine.errors import KumiteError
from kumite_engine.match import Match, generate_seed


def create_match(
    character_names: str | Sequence[str] | None = None,
    character_directory: Path | str | None = None,
    hp: int | None = None,
    is_timed: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    games: int = 1,
    seed: int | None = None,
) -> Match:
    """Return the validated match that these options describe.

    Args:
        character_names: One name for both players, or one for each, as in `choose_characters`.
        character_directory: A directory with more characters.
        hp: The starting HP. None selects `DEFAULT_HP`, or no limit if `is_timed`.
        is_timed: Whether to play in the timed mode, which has no HP limit.
        rounds: The number of rounds in each game.
        games: The number of games.
        seed: The match's seed. None selects a random one.

    Raises:
        KumiteError: A value is invalid, or `is_timed` is combined with `hp`.
    """
    if is_timed and hp is not None:
        raise KumiteError(
            f"the timed mode has no HP limit, so timed cannot be combined with hp={hp}",
            "invalid_argument",
        )
    return Match(
        choose_characters(character_names, character_directory),
        DEFAULT_HP if hp is None and not is_timed else hp,
        rounds,
        games,
        generate_seed() if seed is None else seed,
    )
