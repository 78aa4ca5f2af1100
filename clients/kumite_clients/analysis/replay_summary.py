"""Summarises a replay: the result of each round, and statistics for each side's moves.

The field names of these classes are the keys of ``kumite replay summary --json``.
"""

from collections import Counter
from dataclasses import astuple, dataclass

from kumite_engine.actions import Action, AttackType, Outcome
from kumite_engine.faults import Faults
from kumite_engine.results import Forfeit
from kumite_protocol.replay.model import Replay


@dataclass(frozen=True)
class MoveStatistics:
    """One side's totals for one move.

    Attributes:
        action: The name of the move's action, or ``total``.
        attacks: The number of attacks that appeared. A move that was interrupted during its
            start-up is not counted.
        hits: The number of attacks that hit.
        blocks: The number of attacks that were blocked.
        whiffs: The number of attacks that neither hit nor were blocked.
        damage: The total damage, including that through a guard and in excess of a knock-out.
    """

    action: str
    attacks: int
    hits: int
    blocks: int
    whiffs: int
    damage: int


@dataclass(frozen=True)
class SideSummary:
    """A player's `name` and `character`, the `moves` that it used, and their `total`."""

    name: str
    character: str
    #: Sorted by damage, from highest to lowest.
    moves: list[MoveStatistics]
    total: MoveStatistics


@dataclass(frozen=True)
class RoundSummary:
    """A round's length in `frames`, P1's and P2's final `hp`, and whether it was `finished`."""

    frames: int
    hp: tuple[int, int]
    finished: bool


@dataclass(frozen=True)
class ReplaySummary:
    """The summary of a replay. `sides` and `faults` are ordered by side, (P1, P2)."""

    sides: list[SideSummary]
    rounds: list[RoundSummary]
    forfeit: Forfeit | None
    faults: Faults


def summarize_replay(replay: Replay) -> ReplaySummary:
    """Simulate `replay`, and return its summary."""
    # The keys are (side, action), and (side, action, outcome).
    attack_counts: Counter[tuple[int, int]] = Counter()
    damage_totals: Counter[tuple[int, int]] = Counter()
    outcome_counts: Counter[tuple[int, int, int]] = Counter()
    rounds = []
    for trace in replay.resimulate_rounds():
        rounds.append(RoundSummary(len(trace), replay.get_final_hp(trace), trace.is_finished))
        is_new_attack = trace.fighters["remaining"] == trace.fighters["attack_due"]
        sides, actions = is_new_attack.nonzero()[1], trace.fighters["action"][is_new_attack]
        attack_counts.update(zip(sides.tolist(), actions.tolist(), strict=True))
        for _, side, action, outcome, damage in trace.hits.tolist():
            outcome_counts[side, action, outcome] += 1
            damage_totals[side, action] += damage

    def summarize_side(side: int) -> SideSummary:
        character, moves = replay.characters[side], []
        for action, move in zip(Action, character.moves, strict=True):
            hit_count = outcome_counts[side, action, Outcome.HIT]
            block_count = outcome_counts[side, action, Outcome.BLOCKED]
            # The point box of an action with no attack type counts only when it connects.
            if attack_count := (
                hit_count + block_count
                if move.attack_type is AttackType.NONE
                else attack_counts[side, action]
            ):
                counts = (
                    attack_count,
                    hit_count,
                    block_count,
                    attack_count - hit_count - block_count,
                )
                moves.append(MoveStatistics(action.name, *counts, damage_totals[side, action]))
        moves.sort(key=lambda statistics: (-statistics.damage, -statistics.attacks))
        totals = (sum(astuple(statistics)[index] for statistics in moves) for index in range(1, 6))
        return SideSummary(
            replay.names[side], character.name, moves, MoveStatistics("total", *totals)
        )

    return ReplaySummary(
        [summarize_side(0), summarize_side(1)], rounds, replay.forfeit, replay.faults
    )
