"""``kumite new``, ``check`` and ``warm``."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from kumite._sandboxing.policy import apply_trust
from kumite.cli import options
from kumite.cli.output.text import print_line


def create_new_entry(
    directory: Annotated[
        Path, Argument(metavar="NAME", help="The directory to create. It also names the entry.")
    ],
) -> None:
    """Create a working entry, with an AI, a manifest and a test."""
    from kumite._new_entry import write_template_entry

    write_template_entry(directory)
    quoted_path = shlex.quote(str(directory))
    print_line(f"Created an entry in {directory}. Edit {directory / 'ai.py'}, and then run:")
    for command in (f"play {quoted_path} machete", f"check {quoted_path}", f"pack {quoted_path}"):
        print_line(f"  kumite {command}")


def check_entry_compliance(
    entry_name: options.EntryArgument,
    is_trusted: options.TrustedOption = False,
    as_json: options.JsonOption = False,
    fightingice: options.FightingIceOption = None,
) -> None:
    """Play an entry under a league's limits, and report how close it comes to each limit."""
    from kumite._entry_evaluation import check_entry
    from kumite.cli.output.check_report import print_check_report

    report = check_entry(entry_name, trusted=is_trusted, fightingice=fightingice)
    if as_json:
        print(report.model_dump_json(ensure_ascii=True))
    else:
        print_check_report(report)
    raise Exit(0 if report.passed else 1)


def warm_caches(
    entry_names: Annotated[
        list[str] | None,
        Argument(metavar="[ENTRY]...", help="Also install and compile these entries."),
    ] = None,
    is_trusted: options.TrustedOption = False,
    fightingice: options.FightingIceOption = None,
) -> None:
    """Compile the engine and the built-in AIs now, so that the first match starts sooner."""
    from kumite._client_launcher import create_launcher
    from kumite._precompile import precompile_all_kernels
    from kumite_clients.loader.entry_resolver import parse_ai

    specs = [parse_ai(name) for name in entry_names or []]
    uses_sandbox = apply_trust(specs, is_trusted=is_trusted)
    launchers = [
        create_launcher(spec, is_sandboxed=uses_sandbox and spec.is_untrusted) for spec in specs
    ]
    precompile_all_kernels()
    for launcher in launchers:
        launcher.prepare_client()
