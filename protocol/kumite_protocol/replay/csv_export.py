"""Formats a replay as CSV, with one row for each frame: its keys and the state after them."""

from collections.abc import Iterable, Iterator

from kumite_protocol.replay.model import Replay


def _join_cells(cells: Iterable[int], separator: str) -> str:
    return separator.join(map(str, cells))


def format_csv_chunks(replay: Replay, round_indices: range) -> Iterator[str]:
    """Yield the header line, and then the rows of each round in `round_indices` (from 0).

    No cell needs quoting.
    """
    yield ",".join(replay.build_round_arrays(0)) + "\n"
    for index in round_indices:
        columns = {name: array.tolist() for name, array in replay.build_round_arrays(index).items()}
        for name in ("p1_attack", "p2_attack"):
            # The last value is the age, which is -1 if there is no attack.
            columns[name] = [
                _join_cells(attack, ":") if attack[-1] >= 0 else "" for attack in columns[name]
            ]
        projectiles_by_row: list[list[str]] = [[] for _ in columns["frame"]]
        for row_index, *projectile in columns["projectiles"]:
            projectiles_by_row[row_index].append(_join_cells(projectile, ":"))
        columns["projectiles"] = map(" ".join, projectiles_by_row)
        yield "".join(_join_cells(row, ",") + "\n" for row in zip(*columns.values(), strict=True))
