"""The list of a league's games. A game's identity does not depend on which other entries exist."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from math import comb
from typing import NamedTuple

from kumite_engine.errors import KumiteError
from kumite_engine.results import swap_if
from kumite_server.league.results import Stage, StageFormat
from kumite_server.league.settings import LeagueSettings

MAX_FIXTURE_COUNT = 2_000_000


class Fixture(NamedTuple):
    """One scheduled game. The field names are columns of the database's ``games`` table."""

    format: StageFormat
    character: str
    #: The IDs of the two entries, as `Candidate.get_entry_id` returns them.
    p1: str
    p2: str
    #: The index that distinguishes games whose other fields are equal.
    repeat: int

    @property
    def entry_ids(self) -> tuple[str, str]:
        """The IDs of P1 and P2."""
        return self.p1, self.p2


def list_fixtures(
    settings: LeagueSettings, entry_ids: Sequence[str], opponent_id: str | None
) -> list[Fixture]:
    """Return every game of a league, stage by stage. Each entry's games are spread over a stage.

    Args:
        settings: The settings that give the stages and the number of games for each pair.
        entry_ids: The IDs of the entries.
        opponent_id: The ID of the speedrunning opponent, if the league has one.

    Raises:
        KumiteError: If there would be more than `MAX_FIXTURES` games.
    """
    game_count = sum(
        settings.get_games_per_pair(stage)
        * (len(entry_ids) if stage.is_speedrun else comb(len(entry_ids), 2))
        for stage in settings.stages
    )
    if game_count > MAX_FIXTURE_COUNT:
        raise KumiteError(
            f"the league would have {game_count:,} games, and the limit is {MAX_FIXTURE_COUNT:,}. "
            "Use fewer entries, stages or games for each pair",
            "limit_exceeded",
        )
    return [
        Fixture(stage.format, stage.character, *swap_if(pair, game_index % 2), game_index // 2)
        for stage in settings.stages
        for game_index, pair in product(
            range(settings.get_games_per_pair(stage)),
            _generate_pairs(stage, sorted(entry_ids), opponent_id),
        )
    ]


def _generate_pairs(
    stage: Stage, entry_ids: list[str], opponent_id: str | None
) -> Iterable[tuple[str, str]]:
    """Return the P1 and P2 of the first game of each pair in `stage`."""
    if stage.is_speedrun:
        return [(entry_id, opponent_id) for entry_id in entry_ids] if opponent_id else []
    index_pairs = sorted(combinations(range(len(entry_ids)), 2), key=lambda pair: pair[1] - pair[0])
    id_pairs = (
        (entry_ids[low_index], entry_ids[high_index]) for low_index, high_index in index_pairs
    )
    # The IDs are hashes. Their parity chooses P1, so that an odd number of games favours nobody.
    return (swap_if(pair, (int(pair[0][-1], 16) + int(pair[1][-1], 16)) % 2) for pair in id_pairs)
