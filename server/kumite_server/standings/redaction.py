"""Removing private text from the standings: paths, URLs, and text that an entry chose."""

import builtins
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from kumite_engine.faults import Fault, FaultCode
from kumite_server.league.results import LeagueResults
from kumite_system.sanitize import escape_control_characters

_URL_PATTERN = re.compile(r"\b[a-z][a-z0-9+]*://[^\s'\"]+", re.IGNORECASE)
#: A directory name may contain spaces, but cannot end in one. ``: `` and quotes end a path.
_DIRECTORY_NAME_REGEX = r"""(?:[^/\\'":]|:(?!\s)|\b'\b)+?(?<!\s)"""
_PATH_PREFIX_REGEX = rf"(?:[A-Za-z]:\\|/)(?:{_DIRECTORY_NAME_REGEX}[/\\]+)+"
_TEXT_PATH_PREFIX_PATTERN = re.compile(rf"(?<![\w./\\<~]){_PATH_PREFIX_REGEX}")
_NAME_PATH_PREFIX_PATTERN = re.compile(rf"(?:^|(?<==)){_PATH_PREFIX_REGEX}")

#: The codes whose messages contain no text from the entry. Messages that database format 1 stored
#: have the code ``unknown``, and are published too.
_PUBLIC_MESSAGE_CODES: set[FaultCode] = {
    "answer_timeout",
    "busy_thread_limit",
    "compile_timeout",
    "connect_timeout",
    "connection_limit",
    "core_limit",
    "disconnected",
    "hook_timeout",
    "memory_limit",
    "output_limit",
    "prepare_timeout",
    "process_killed",
    "shared_process_ended",
    "thread_limit",
    "traffic_limit",
    "unknown",
}
#: The text that is published instead of a message that can contain text from the entry.
_PUBLIC_DESCRIPTIONS: dict[FaultCode, str] = {
    "bad_message": "sent a bad message",
    "command_not_started": "its command could not be started",
    "compiled_code_limit": "its compiled code exceeded a limit",
    "crashed": "crashed",
    "import_failed": "could not import a name",
    "invalid_ai": "its AI could not be loaded",
    "missing_file": "could not find a file",
    "missing_module": "could not find a module",
    "network_unreachable": "could not reach the network",
    "process_exited": "its process exited",
    "read_only_path": "could not write to a read-only path",
    "resigned": "resigned",
    "saved_data_limit": "its saved data exceeded a limit",
    "unexpected_reply": "sent an unexpected reply",
}
_EXCEPTION_NAMES = {
    name
    for name, builtin in vars(builtins).items()
    if isinstance(builtin, type) and issubclass(builtin, BaseException)
}


def redact_text(text: str) -> str:
    """Return `text` with no URL, and with each absolute path reduced to its last component."""
    text = _URL_PATTERN.sub("<URL>", text)
    with suppress(RuntimeError):  # There may be no home directory.
        if (home_directory := Path.home()).name:  # This is usually the user's name.
            text = re.sub(rf"(?<![\w/]){re.escape(str(home_directory))}(?![\w/\\-])", "~", text)
    return _TEXT_PATH_PREFIX_PATTERN.sub("", text)


def redact_names(names: Iterable[str]) -> dict[str, str]:
    """Map each of `names` to a unique name whose absolute paths keep only their last component.

    An entry's name contains a path if an option does, as in ``rl-mcts:table=/tables/a.npz``.
    """
    public_names = {name: name for name in names}
    used_names = set(public_names)
    for name in public_names:
        if (public_name := _NAME_PATH_PREFIX_PATTERN.sub("", name)) != name:
            while public_name in used_names:
                public_name += "'"
            used_names.add(public_name)
            public_names[name] = public_name
    return public_names


def describe_fault(fault: Fault) -> str:
    """Return the public description of `fault`, which contains no text that the entry chose.

    An entry could otherwise publish whatever it can read, such as a withheld character's data.
    """
    if fault.code in _PUBLIC_MESSAGE_CODES:
        return redact_text(fault.message)
    description = _PUBLIC_DESCRIPTIONS.get(fault.code, fault.code)
    words = re.findall(r"\w+", fault.message)
    exception_name = next((word for word in words if word in _EXCEPTION_NAMES), None)
    if exception_name is None:
        return description
    if fault.code == "crashed":
        return f"crashed with {exception_name}"
    return f"{description} ({exception_name})"


def redact_results(results: LeagueResults) -> LeagueResults:
    """Return a copy of `results` in which the names, exclusions and unplayed games are public.

    The faults in its records are unchanged. `describe_fault` gives their public descriptions.
    """
    pairs = {record.players for record in results.records}
    pairs |= {game.players for game in results.unplayed_games}
    names = redact_names(chain(results.entry_names, results.exclusions, sorted(set(chain(*pairs)))))
    public_pairs = {pair: (names[pair[0]], names[pair[1]]) for pair in pairs}
    records = results.records
    if any(name != public_name for name, public_name in names.items()):
        records = [replace(record, players=public_pairs[record.players]) for record in records]
    return replace(
        results,
        entry_names=[names[name] for name in results.entry_names],
        records=records,
        exclusions={
            escape_control_characters(names[name]): replace(
                exclusion, reason=_redact_reason(exclusion.reason)
            )
            for name, exclusion in results.exclusions.items()
        },
        unplayed_games=[
            replace(game, players=public_pairs[game.players], reason=_redact_reason(game.reason))
            for game in results.unplayed_games
        ],
    )


def _redact_reason(reason: str) -> str:
    return escape_control_characters(redact_text(reason))
