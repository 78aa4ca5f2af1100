"""The results of rounds and games.

Every pair is ordered by player, (player 1, player 2), whichever sides the players were on. A winner
is 1, 2, or None for a draw.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

from kumite_engine.faults import Fault, FaultCode, Faults
from kumite_engine.hp import clamp_hp

#: In a result that was stored without `faults`, this joins the reasons of both players.
_LEGACY_SEPARATOR = "; player 2 too: "
#: Replaces the opponent's fault in the result that a player receives.
_WITHHELD_FAULT = Fault("withheld", "forfeited")


def swap_if[T](pair: tuple[T, T], condition: int) -> tuple[T, T]:
    """Return `pair`, reversed if `condition` is true. This converts between players and sides."""
    return (pair[1], pair[0]) if condition else pair


def get_winner(player1_points: int, player2_points: int) -> int | None:
    """Return the player (1 or 2) with more points, such as HP or rounds won, or None for a tie."""
    return None if player1_points == player2_points else 1 if player1_points > player2_points else 2


def clamp_hp_pair(hp: tuple[int, int], has_hp_limit: bool) -> tuple[int, int]:
    """Return both values of `hp` after `clamp_hp`."""
    return clamp_hp(hp[0], has_hp_limit), clamp_hp(hp[1], has_hp_limit)


def compute_score(damage_dealt: tuple[int, int]) -> tuple[int, int]:
    """Return each player's share of `damage_dealt`, out of 1000. With no damage, each gets 500."""
    first_damage, second_damage = max(damage_dealt[0], 0), max(damage_dealt[1], 0)
    total_damage = first_damage + second_damage
    first_score = round(Fraction(1000 * first_damage, total_damage)) if total_damage else 500
    return first_score, 1000 - first_score


@dataclass(frozen=True)
class RoundResult:
    """The result of one finished round.

    Attributes:
        frames: The number of frames that were played.
        hp: Each player's final HP. With an HP limit, it is at least 0.
        score: Each player's share of the damage that was dealt, out of 1000.
        late: For each player, the number of frames on which no answer arrived in time, so that the
            previous keys were held.
        digest: A hash of all the keys and the final state. Equal digests mean identical rounds.
    """

    frames: int
    hp: tuple[int, int]
    score: tuple[int, int]
    late: tuple[int, int]
    digest: str

    @classmethod
    def from_final_hp(
        cls,
        frame_count: int,
        hp: tuple[int, int],
        hp_limit: int | None,
        late_frame_counts: tuple[int, int] = (0, 0),
        digest: str = "",
    ) -> RoundResult:
        """Return the result of a round that ended with the unclamped `hp`.

        `hp_limit` is the starting HP, or None in the timed mode. The other parameters set the
        attributes of the same meaning.
        """
        hp, starting_hp = clamp_hp_pair(hp, hp_limit is not None), hp_limit or 0
        score = compute_score((starting_hp - hp[1], starting_hp - hp[0]))
        return cls(frame_count, hp, score, late_frame_counts, digest)

    @property
    def winner(self) -> int | None:
        """The player with more HP, or None for a draw."""
        return get_winner(*self.hp)

    def as_player(self, player: int) -> RoundResult:
        """Return this result with `player` (1 or 2) as player 1."""
        return replace(
            self,
            hp=swap_if(self.hp, player == 2),
            score=swap_if(self.score, player == 2),
            late=swap_if(self.late, player == 2),
        )


@dataclass(frozen=True)
class Forfeit:
    """The number of the first player who has a fault, with that fault's message and code."""

    player: int
    reason: str
    code: FaultCode = "unknown"


def get_forfeit(faults: Faults) -> Forfeit | None:
    """Return the first of `faults` as a `Forfeit`, or None if neither player has a fault."""
    for player, fault in enumerate(faults, 1):
        if fault is not None:
            return Forfeit(player, fault.message, fault.code)
    return None


def migrate_forfeit(forfeit: Forfeit, *, is_double: bool | None = None) -> Faults:
    """Return the faults of a result that was stored with only `forfeit`.

    `is_double` is whether both players forfeited, or None to infer that from the reason's text.
    """
    first_reason, separator, second_reason = forfeit.reason.partition(_LEGACY_SEPARATOR)
    faults: Faults = (Fault(forfeit.code, forfeit.reason), None)
    if is_double or (is_double is None and separator):
        faults = (
            Fault(forfeit.code, first_reason),
            Fault(forfeit.code, second_reason or first_reason),
        )
    return swap_if(faults, forfeit.player - 1)


@dataclass(frozen=True)
class GameResult:
    """The result of one game.

    Attributes:
        winner: 1, 2, or None if the game was drawn or both players forfeited.
        forfeit: The first of `faults`, or None if neither player forfeited.
        rounds: The results of the rounds that were finished.
        faults: Each player's reason to forfeit, or None.
    """

    winner: int | None
    forfeit: Forfeit | None
    rounds: tuple[RoundResult, ...]
    faults: Faults = (None, None)

    def __post_init__(self) -> None:
        if self.forfeit is not None and not any(self.faults):
            faults = migrate_forfeit(self.forfeit, is_double=self.winner is None)
            object.__setattr__(self, "faults", faults)
            object.__setattr__(self, "forfeit", get_forfeit(faults))

    @property
    def rounds_won(self) -> tuple[int, int]:
        """The number of finished rounds that each player won."""
        winners = [result.winner for result in self.rounds]
        return winners.count(1), winners.count(2)

    def count_awarded_rounds(self, round_count: int) -> tuple[int, int]:
        """Return the rounds that a league awards to each player, in a game of `round_count` rounds.

        A forfeit awards every round to the opponent.
        """
        if self.forfeit is None:
            return self.rounds_won
        return round_count * (self.winner == 1), round_count * (self.winner == 2)

    def as_player(self, player: int) -> GameResult:
        """Return this result with `player` as player 1, and the opponent's fault withheld."""
        own_fault, opponent_fault = swap_if(self.faults, player - 1)
        faults = (own_fault, opponent_fault and _WITHHELD_FAULT)
        winner = self.winner and (1 if self.winner == player else 2)
        rounds = tuple(result.as_player(player) for result in self.rounds)
        return GameResult(winner, get_forfeit(faults), rounds, faults)


def decide_game(rounds: list[RoundResult], faults: Faults = (None, None)) -> GameResult:
    """Return the result of a game with these finished `rounds` and `faults`.

    A player with a fault loses, and if both have one, neither wins. Without faults, the player who
    won more rounds wins.
    """
    result = GameResult(None, get_forfeit(faults), tuple(rounds), faults)
    points = (faults[0] is None, faults[1] is None) if any(faults) else result.rounds_won
    return replace(result, winner=get_winner(*points))
