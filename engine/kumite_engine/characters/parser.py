"""Parses and formats FightingICE's two character files, as the game or a spreadsheet saves them."""

import re
from collections.abc import Mapping
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from kumite_engine.actions import Action, AttackType, Stance
from kumite_engine.characters.model import Character, Move, is_projectile
from kumite_engine.constants import MAX_PROJECTILES, ROUND_FRAMES
from kumite_engine.csv_reader import Row, parse_rows, read_text
from kumite_engine.errors import KumiteError

MOTION_FILE = "Motion.csv"
SETTING_FILE = "gSetting.txt"
MAX_FILE_BYTES = 1 << 20

# These ranges keep every value that a round computes within an int32.
_POSITION_RANGE = range(-5000, 5001)
_SIZE_RANGE = range(1, 5001)
_SPEED_RANGE = range(-1000, 1001)
_AMOUNT_RANGE = range(-10_000, 10_001)
_FRAME_RANGE = range(-ROUND_FRAMES, ROUND_FRAMES + 1)
_BOOLEANS = {"TRUE": True, "FALSE": False}

#: A range of integers, or a mapping from each allowed word to its value.
_AllowedValues = range | Mapping[str, Any]

#: The columns after the action's name, in the order of `Move`'s fields.
_COLUMNS: dict[str, _AllowedValues] = {
    "frameNumber": range(1, ROUND_FRAMES + 1),
    "speedX": _SPEED_RANGE,
    "speedY": _SPEED_RANGE,
    "hitAreaLeft": _POSITION_RANGE,
    "hitAreaRight": _POSITION_RANGE,
    "hitAreaUp": _POSITION_RANGE,
    "hitAreaDown": _POSITION_RANGE,
    "state": Stance.__members__,
    "attack.hitAreaLeft": _POSITION_RANGE,
    "attack.hitAreaRight": _POSITION_RANGE,
    "attack.hitAreaUp": _POSITION_RANGE,
    "attack.hitAreaDown": _POSITION_RANGE,
    "attack.speedX": _SPEED_RANGE,
    "attack.speedY": _SPEED_RANGE,
    "attack.StartUp": _FRAME_RANGE,
    "attack.Active": _FRAME_RANGE,
    "attack.HitDamage": _AMOUNT_RANGE,
    "attack.GuardDamage": _AMOUNT_RANGE,
    "attack.StartAddEnergy": _AMOUNT_RANGE,
    "attack.HitAddEnergy": _AMOUNT_RANGE,
    "attack.GuardAddEnergy": _AMOUNT_RANGE,
    "attack.GiveEnergy": _AMOUNT_RANGE,
    "attack.ImpactX": _SPEED_RANGE,
    "attack.ImpactY": _SPEED_RANGE,
    "attack.GiveGuardRecov": _FRAME_RANGE,
    "attack.AttackType": {str(attack_type.value): attack_type for attack_type in AttackType},
    "attack.DownProp": _BOOLEANS,
    "cancelAbleFrame": _FRAME_RANGE,
    "cancelAbleMotionLevel": _AMOUNT_RANGE,
    "motionLevel": _AMOUNT_RANGE,
    "control": _BOOLEANS,
    "landingFlag": _BOOLEANS,
}
_COLUMN_BY_FIELD = dict(zip((field.name for field in fields(Move)), _COLUMNS, strict=True))
_INDEX_BY_COLUMN = {name.lower(): index for index, name in enumerate(_COLUMNS, 1)}
#: The pairs of `Move` fields in which the first must not exceed the second.
_BOX_EDGE_FIELDS = [
    (f"{box}_{min_edge}", f"{box}_{max_edge}")
    for box in ("body", "attack")
    for min_edge, max_edge in (("left", "right"), ("top", "bottom"))
]
# A spreadsheet may add ".0" or ",00". Three zeros could follow a thousands separator, so they are
# refused.
_INTEGER_PATTERN = re.compile(r"([+-]?\d{1,12})(?:[.,]00?)?")


def _parse_cell(row: Row, index: int, column_name: str, allowed_values: _AllowedValues) -> Any:
    cell = row.get_cell(index)
    integer_match = _INTEGER_PATTERN.fullmatch(cell.replace("\N{MINUS SIGN}", "-"))
    if isinstance(allowed_values, Mapping):
        key = integer_match[1] if integer_match else cell.upper()
        if key in allowed_values:
            return allowed_values[key]
        expected = f"one of {', '.join(allowed_values)}"
    elif integer_match and int(integer_match[1]) in allowed_values:
        return int(integer_match[1])
    else:
        expected = f"an integer from {allowed_values[0]} to {allowed_values[-1]}"
    actual = f'"{cell[:40]}"' if cell else "an empty cell"
    raise row.create_error(column_name, f"expected {expected}, got {actual}")


def find_file(directory: Path, file_name: str) -> Path | None:
    """Return the file in `directory` whose name is `file_name` in any letter case, or None."""
    paths = (path for path in directory.iterdir() if path.name.lower() == file_name.lower())
    return next((path for path in sorted(paths) if path.is_file()), None)


def _read_character_file(directory: Path, file_name: str) -> str:
    if (path := find_file(directory, file_name)) is None:
        raise KumiteError(f"the character in {directory} has no {file_name}", "invalid_character")
    return read_text(path, MAX_FILE_BYTES)


def _validate_header(row: Row) -> None:
    """Refuse a known column at the wrong index. Other names pass, as real headers have typos."""
    for index, cell in enumerate(row.cells[: len(_COLUMNS) + 1]):
        expected_index = _INDEX_BY_COLUMN.get(cell.lower(), index)
        if expected_index != index:
            raise row.create_error(
                cell,
                f"is column {index + 1} but must be column {expected_index + 1}, "
                "because columns are read by position",
            )


def _parse_move(row: Row, action: Action) -> Move:
    name = row.cells[0].upper()
    if name != action.name and name in Action.__members__:
        raise row.create_error(
            "motionName", f"expected {action}, got {name}; rows are read by position"
        )
    move = Move(
        *(_parse_cell(row, index, *column) for index, column in enumerate(_COLUMNS.items(), 1))
    )
    for min_field, max_field in _BOX_EDGE_FIELDS:
        if getattr(move, min_field) > getattr(move, max_field):
            raise row.create_error(
                _COLUMN_BY_FIELD[max_field],
                f"must be at least {_COLUMN_BY_FIELD[min_field]} ({getattr(move, min_field)}), "
                f"got {getattr(move, max_field)}",
            )
    return move


def _validate_projectiles(rows: list[Row], moves: tuple[Move, ...]) -> None:
    """Refuse a move table that could have more than `MAX_PROJECTILES` projectiles in flight."""
    actions = [action for action in Action if is_projectile(moves[action])]
    if not actions:
        return
    # Two launches are at least one start-up apart, except in the recovery from a block, whose
    # `remaining` is set by the attacker.
    min_interval = min(
        1 if "GUARD_RECOV" in action.name else moves[action].startup for action in actions
    )
    longest_action = max(actions, key=lambda action: moves[action].active)
    max_active_frames = MAX_PROJECTILES * max(min_interval, 1) - 1
    if moves[longest_action].active > max_active_frames:
        raise rows[longest_action].create_error(
            "attack.Active",
            f"more than {MAX_PROJECTILES} projectiles could be in flight at once; "
            f"use {max_active_frames} or less",
        )


def _parse_moves(path: Path, text: str) -> tuple[Move, ...]:
    rows: list[Row] = []
    for row in parse_rows(path, text):
        # Each row above the first row of numbers is a title or the header.
        if rows or sum(bool(_INTEGER_PATTERN.fullmatch(cell)) for cell in row.cells) > 4:
            rows.append(row)
        else:
            _validate_header(row)
    if not rows:
        raise KumiteError(f"{path} has no rows of moves", "invalid_character")
    moves = tuple(map(_parse_move, rows, Action, strict=False))
    if len(rows) != len(Action):
        raise rows[: len(Action) + 1][-1].create_error(
            "motionName",
            f"the table has {len(rows)} rows of moves, expected {len(Action)} "
            f"(from {min(Action)} to {max(Action)})",
        )
    _validate_projectiles(rows, moves)
    return moves


def load_character(directory: Path) -> Character:
    """Return the character whose files are in `directory`, named after that directory.

    Raises:
        KumiteError: A file is missing or invalid.
    """
    motion_text, setting_text = (
        _read_character_file(directory, name) for name in (MOTION_FILE, SETTING_FILE)
    )
    return parse_character(directory.resolve().name, motion_text, setting_text, directory)


@lru_cache(maxsize=32)  # Thousands of replays in a directory contain the same few characters.
def parse_character(name: str, motion_text: str, setting_text: str, directory: Path) -> Character:
    """Return the character `name`, from the text of ``Motion.csv`` and ``gSetting.txt``.

    `directory` is used only in error messages.

    Raises:
        KumiteError: Either text is invalid.
    """
    moves = _parse_moves(directory / MOTION_FILE, motion_text)
    rows = list(parse_rows(directory / SETTING_FILE, setting_text))
    if len(rows) < 2:
        raise KumiteError(
            f'{directory / SETTING_FILE} must have two lines: "width,height" and then "pivot"',
            "invalid_character",
        )
    size_row, pivot_row = rows[:2]
    # Older files have no start offsets.
    p1_offset, p2_offset = (
        _parse_cell(pivot_row, index, column_name, _POSITION_RANGE)
        if any(pivot_row.cells[2:])
        else 0
        for index, column_name in ((2, "start_offset_p1"), (3, "start_offset_p2"))
    )
    return Character(
        name=name,
        width=_parse_cell(size_row, 0, "width", _SIZE_RANGE),
        height=_parse_cell(size_row, 1, "height", _SIZE_RANGE),
        pivot=_parse_cell(pivot_row, 0, "pivot", _POSITION_RANGE),
        start_offsets=(p1_offset, p2_offset),
        moves=moves,
    )


def _format_cell(field_value: int) -> str:
    return str(field_value if isinstance(field_value, bool | Stance) else int(field_value))


@lru_cache(maxsize=32)
def format_character(character: Character) -> tuple[str, str]:
    """Return the text of the character's ``Motion.csv``, without a header, and ``gSetting.txt``."""
    motion_text = "".join(
        f"{action},{','.join(map(_format_cell, vars(move).values()))}\n"
        for action, move in zip(Action, character.moves, strict=True)
    )
    offsets = ",".join(map(str, character.start_offsets))
    return motion_text, f"{character.width},{character.height}\n{character.pivot},0,{offsets}\n"


def validate_character(character: Character) -> Character:
    """Return `character`, which came from another process, after the checks that a file gets.

    Raises:
        ValueError: The character is invalid. A pydantic validator must raise this type.
    """
    try:
        return parse_character(character.name, *format_character(character), Path())
    except KumiteError as error:
        raise ValueError(str(error)) from None
