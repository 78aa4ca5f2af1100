"""Markdown tables for the experiments' reports."""

from collections.abc import Mapping, Sequence


def format_markdown_table(rows: Sequence[Mapping[str, object]]) -> str:
    """Return a Markdown table of `rows`, each of which maps the same headings to its cells."""
    lines = (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows))
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)
