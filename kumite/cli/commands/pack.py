"""The command ``kumite pack``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from kumite.cli import options


def pack_entry(
    ai_name: options.EntryArgument,
    output_path: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.zip", help="Write this file.  [default: NAME.zip]"),
    ] = None,
    entry_name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Give the packed entry this name.")
    ] = None,
) -> None:
    """Write an entry as a zip archive, and list the files that were packed and left out."""
    from kumite._packing import write_entry_archive
    from kumite.cli.output.entry_listing import print_packed_entry

    print_packed_entry(*write_entry_archive(ai_name, output_path, entry_name))
