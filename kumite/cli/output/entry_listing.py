"""Prints the contents of a packed entry, in a bounded number of lines."""

from pathlib import Path

from kumite.cli.output.text import print_line
from kumite_protocol.entry.exclusion_report import format_exclusions
from kumite_protocol.entry.model import Entry
from kumite_protocol.limits import MB

_MAX_ROW_COUNT = 40


def print_packed_entry(entry: Entry, archive_path: Path) -> None:
    """Print a summary of the archive of `entry`, its files, and the files that were left out."""
    archive_size = _format_size(archive_path.stat().st_size)
    summary = f"{archive_path}: {entry.name}, {len(entry.files):,} files, {archive_size}"
    for line in (summary, *_format_files(entry), *format_exclusions(entry.exclusions)):
        print_line(line)


def _format_size(byte_count: int) -> str:
    return f"{byte_count / MB:.1f} MB" if byte_count >= MB / 10 else f"{byte_count / 1024:.1f} KB"


def _format_files(entry: Entry) -> list[str]:
    """Return a line for each file of `entry`, or for each top-level directory if it has many."""
    sizes_by_path: dict[str, list[int]] = {}
    for name, file in entry.files.items():
        path = name if len(entry.files) <= _MAX_ROW_COUNT else "".join(name.partition("/")[:2])
        sizes_by_path.setdefault(path, []).append(len(file.contents))
    paths_by_size = sorted(sizes_by_path, key=lambda path: (-sum(sizes_by_path[path]), path))
    lines = ["Packed:"]
    for path in sorted(paths_by_size[:_MAX_ROW_COUNT]):
        sizes = sizes_by_path[path]
        suffix = f" ({len(sizes):,} files)" if len(sizes) > 1 else ""
        lines.append(f"  {_format_size(sum(sizes)):>9}  {path}{suffix}")
    if omitted_count := sum(len(sizes_by_path[path]) for path in paths_by_size[_MAX_ROW_COUNT:]):
        lines.append(f"  and {omitted_count:,} smaller files")
    return lines
