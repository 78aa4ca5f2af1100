"""The engine reproduces every field of every frame in recordings of FightingICE 4.5."""

import csv
import lzma
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import pytest

from harness import REFERENCE_DIRECTORY, read_trace, requires_reference
from kumite import AIR_ACTIONS, GROUND_ACTIONS, Action, Fighter, find_character
from kumite_engine.constants import MAX_ENERGY, ROUND_FRAMES, STAGE_WIDTH
from kumite_engine.match import Match
from kumite_engine.round import iter_rounds

REFERENCE_CHARACTERS = ("zen", "garnet", "lud")
REFERENCE_TRACE_NAMES = [
    *(f"moves-{p1}-{p2}" for p1 in REFERENCE_CHARACTERS for p2 in REFERENCE_CHARACTERS),
    *(f"mash-{name}" for name in REFERENCE_CHARACTERS),
    "machete-mctsai-zen",
    "mctsai-thunder-garnet",
    "thunder-machete-zen",
]
RECORDING_DIRECTORY = Path(__file__).with_name("recordings")
BUILT_IN_CHARACTERS = ("tiger", "crane", "bear")
RECORDING_NAMES = [
    f"{'hp200' if p1 == p2 else 'timed'}-{p1}-{p2}"
    for p1 in BUILT_IN_CHARACTERS
    for p2 in BUILT_IN_CHARACTERS
]


def build_row(round_number, state, keys):
    """Return the CSV row for `state`, independently of the product's exporter."""
    row = {"round": round_number, "frame": state.frame, "p1_keys": keys[0], "p2_keys": keys[1]}
    for prefix, fighter in (("p1", state.p1), ("p2", state.p2)):
        row |= {f"{prefix}_{name}": int(getattr(fighter, name)) for name in Fighter._fields[:14]}
        row[f"{prefix}_attack"] = ":".join(map(str, fighter.attack[:5])) if fighter.attack else ""
    row["projectiles"] = " ".join(
        ":".join(map(str, (projectile.owner, *projectile[:5]))) for projectile in state.projectiles
    )
    return {name: str(cell) for name, cell in row.items()}


def assert_rows_match(match, recorded_rows):
    rows = iter(recorded_rows)
    for current_round in iter_rounds(match, game_number=1):
        while not current_round.is_over:
            row = next(rows)
            keys = int(row["p1_keys"]), int(row["p2_keys"])
            current_round.advance_frame(*keys)
            assert build_row(current_round.number, current_round.state, keys) == row
    assert next(rows, None) is None


@requires_reference
@pytest.mark.parametrize("trace_name", REFERENCE_TRACE_NAMES)
def test_reference_trace_is_reproduced(trace_name):
    name_parts = trace_name.split("-")
    is_timed = name_parts[0] == "moves"
    names = name_parts[1:] if is_timed else name_parts[-1:] * 2
    characters = tuple(find_character(name, REFERENCE_DIRECTORY / "characters") for name in names)
    assert_rows_match(Match(characters, hp=None if is_timed else 400), read_trace(trace_name))


def load_recording(recording_name):
    """Return the `Match` that FightingICE played, and its rows."""
    mode, *names = recording_name.split("-")
    characters = tuple(find_character(name, RECORDING_DIRECTORY / "characters") for name in names)
    match = Match(characters, None, rounds=1) if mode == "timed" else Match(characters, 200)
    with lzma.open(RECORDING_DIRECTORY / f"{recording_name}.csv.xz", "rt") as file:
        return match, list(csv.DictReader(file))


@pytest.mark.parametrize("recording_name", RECORDING_NAMES)
def test_recording_of_built_in_characters_is_reproduced(recording_name):
    assert_rows_match(*load_recording(recording_name))


def detect_mechanics(match, side, previous_row, row):
    """Return whether each mechanic occurs for `side` in `row`, judged from recorded values only."""
    own_prefix, opponent_prefix = ("p1_", "p2_") if side == 0 else ("p2_", "p1_")
    character, action = match.characters[side], Action(int(row[own_prefix + "action"]))
    move, x, hp = character.moves[action], int(row[own_prefix + "x"]), int(row[own_prefix + "hp"])
    left, right = move.body_left, move.body_right
    if row[own_prefix + "facing_right"] == "0":
        left, right = character.width - right, character.width - left
    has_started = row[own_prefix + "action"] != previous_row[own_prefix + "action"]
    has_hit = int(row[opponent_prefix + "hp"]) < int(previous_row[opponent_prefix + "hp"])
    was_attacking = int(previous_row[own_prefix + "action"]) >= Action.THROW_A
    owners = [projectile[0] for projectile in row["projectiles"].split()]
    return {
        action: True,
        "projectile": str(side + 1) in owners,
        "projectile hit": has_hit
        and len(owners) < len(previous_row["projectiles"].split())
        and not previous_row[own_prefix + "attack"],
        "special hit": has_hit and action >= Action.STAND_D_DF_FA,
        "combo bonus": has_hit and int(row[own_prefix + "hit_count"]) >= 4,
        "cancel": has_started
        and was_attacking
        and action >= Action.THROW_A
        and previous_row[own_prefix + "control"] == "0",
        "left corner": x + left == 0,
        "right corner": x + right == STAGE_WIDTH,
        "knock-out": match.hp is not None and hp <= 0,
        "negative HP in the timed mode": match.hp is None and hp < 0,
        "time over": int(row["frame"]) == ROUND_FRAMES - 1,
        "full energy": int(row[own_prefix + "energy"]) == MAX_ENERGY,
    }


def test_recordings_cover_every_mechanic_and_every_move():
    observed_mechanics = defaultdict(set)
    for match, rows in map(load_recording, RECORDING_NAMES):
        for previous_row, row in pairwise(rows):
            for side in (0, 1) if previous_row["round"] == row["round"] else ():
                mechanics = detect_mechanics(match, side, previous_row, row)
                observed_mechanics[match.characters[side].name] |= set(
                    filter(mechanics.get, mechanics)
                )
    assert set(mechanics) - set().union(*observed_mechanics.values()) == set()
    expected = {*GROUND_ACTIONS, *AIR_ACTIONS, Action.THROW_HIT, Action.THROW_SUFFER}
    expected |= {Action.STAND_GUARD_RECOV, Action.CROUCH_GUARD_RECOV, Action.DOWN, Action.RISE}
    for name in BUILT_IN_CHARACTERS:
        assert expected - observed_mechanics[name.upper()] == set()
