"""The ``kumite characters`` commands."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from kumite.cli.options import CharacterDirectoryOption, JsonOption
from kumite.cli.output.text import print_line

app = Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def parse_group_options(
    context: Context,
    directory: CharacterDirectoryOption = None,
    should_print_json: JsonOption = False,
) -> None:
    """List, show and import characters."""
    # These options have the same effect before the subcommand as after it.
    context.obj = {"directory": directory, "should_print_json": should_print_json}
    if context.invoked_subcommand is None:
        list_characters(context)


@app.command("list")
def list_characters(
    context: Context,
    directory: CharacterDirectoryOption = None,
    should_print_json: JsonOption = False,
) -> None:
    """List the characters that are known by name."""
    from kumite.cli.output.plain_table import print_table
    from kumite_engine.characters.registry import describe_characters

    descriptions = describe_characters(directory or context.obj["directory"])
    if should_print_json or context.obj["should_print_json"]:
        rows = [{"name": name, "about": description} for name, description in descriptions.items()]
        print(json.dumps({"characters": rows}))
    else:
        print_table(("", ""), {""}, descriptions.items(), is_compact=False)


@app.command("show")
def show_character(
    context: Context,
    name: Annotated[str, Argument(help="The character's name, in any letter case.")],
    directory: CharacterDirectoryOption = None,
    should_print_json: JsonOption = False,
) -> None:
    """Show a character's moves. With --json, print every column of all 56 moves."""
    from kumite.cli.output.character_report import print_moves
    from kumite_engine.actions import Action
    from kumite_engine.characters.registry import find_character

    character = find_character(name, directory or context.obj["directory"])
    if should_print_json or context.obj["should_print_json"]:
        moves = {action.name: vars(character.moves[action]) for action in Action}
        print(json.dumps(vars(character) | {"moves": moves}))
    else:
        print_moves(character)


@app.command("import")
def import_directory(
    context: Context,
    directory: Annotated[
        Path, Argument(help="FightingICE's directory, or any directory of characters.")
    ],
    should_replace: Annotated[
        bool, Option("--replace", help="Overwrite imported characters of the same name.")
    ] = False,
    should_print_json: JsonOption = False,
) -> None:
    """Copy the characters in a directory, so that they are known by name."""
    from kumite_engine.characters.registry import get_import_directory, import_characters

    names = import_characters(directory, should_replace=should_replace)
    if should_print_json or context.obj["should_print_json"]:
        print(json.dumps({"imported": names}))
    else:
        print_line(f"Imported {', '.join(names)} to {get_import_directory()}")
