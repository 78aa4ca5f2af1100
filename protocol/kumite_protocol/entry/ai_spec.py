"""The parser of AI names, such as ``mcts:iterations=350`` or ``my_ai.py:Sentry,reach=90``.

A name is a target, optionally followed by a colon and a comma-separated list of options. For a
Python file or an entry, the first item of that list may be a class name.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Self

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import PLAYED_DIRECTORY_SUFFIX

#: The built-in AIs that take a search budget, as the option ``iterations`` or ``ms``.
SEARCH_AI_NAMES = ("mcts", "mirror-mcts", "rl-mcts", "sensei", "sparring")
BUILT_IN_AI_NAMES = (
    *("idle", "random", "machete", "zoner", "dynamic-scripting", "knn", "fuzzy-knn"),
    *SEARCH_AI_NAMES,
)
#: The subdirectory in which a league stores submitted entries.
LEAGUE_ENTRIES_DIRECTORY = "entries"
#: A comma ends an option only if another option follows, so that a path may contain one.
_OPTION_SEPARATOR = re.compile(r",(?=\s*\w+\s*=)")


class AIKind(Enum):
    """What the target of an AI name refers to."""

    BUILT_IN = auto()
    PYTHON_FILE = auto()
    JAR = auto()
    ARCHIVE = auto()
    DIRECTORY = auto()


_KIND_BY_SUFFIX = {".py": AIKind.PYTHON_FILE, ".jar": AIKind.JAR, ".zip": AIKind.ARCHIVE}


@dataclass(frozen=True)
class AISpec:
    """A parsed AI name. ``str(spec)`` is a name that parses to an equal spec."""

    kind: AIKind
    #: A built-in AI's name or a path, as it was written.
    target: str
    #: The directory that `target` is relative to.
    base_directory: Path = Path()
    class_name: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    #: The text after the colon, as it was written. It is part of an entry's name and digest.
    option_text: str = ""

    @classmethod
    def parse(cls, name: str, base_directory: Path | None = Path()) -> Self:
        """Return the spec for `name`, without running any of the AI's code.

        Args:
            name: A target, optionally followed by a colon and options.
            base_directory: The directory that a path in `name` is relative to. If None, the file
                system is not read, so the target cannot be a directory and need not exist.

        Raises:
            KumiteError: The target is unknown or missing, or the options are malformed.
        """
        kind, target = _find_target(name, base_directory)
        option_text = name[len(target) + 1 :]
        if option_text and kind is AIKind.JAR:
            raise KumiteError(
                f'{target} is a Java entry, which takes no options, but got "{option_text}"',
                "invalid_ai_option",
            )
        class_name, options = _parse_options(option_text, target, kind)
        return cls(kind, target, base_directory or Path(), class_name, options, option_text)

    def __str__(self) -> str:
        return self.append_options(self.target)

    def append_options(self, prefix: str) -> str:
        """Return `prefix`, followed by a colon and this spec's options if it has any."""
        return f"{prefix}:{self.option_text}" if self.option_text else prefix

    @property
    def path(self) -> Path:
        """The target's path. It is meaningless for a built-in AI."""
        return self.base_directory / self.target

    @property
    def is_built_in(self) -> bool:
        """Whether the target is the name of a built-in AI."""
        return self.kind is AIKind.BUILT_IN

    @property
    def built_in_name(self) -> str | None:
        """One of `BUILT_IN_AI_NAMES`, or None if the target is a path."""
        return self.target.lower() if self.is_built_in else None

    @property
    def is_entry(self) -> bool:
        """Whether the target is a directory or an archive, which has a manifest."""
        return self.kind in (AIKind.ARCHIVE, AIKind.DIRECTORY)

    @property
    def is_untrusted(self) -> bool:
        """Whether the target is an archive, was unpacked from one, or is in a league's entries."""
        if self.kind in (AIKind.BUILT_IN, AIKind.ARCHIVE):
            return self.kind is AIKind.ARCHIVE
        # Both forms are checked, since a symbolic link may lead into a league or out of one.
        paths = (Path(os.path.abspath(self.path)), self.path.resolve())  # noqa: PTH100
        return any(
            parent.name.lower() == LEAGUE_ENTRIES_DIRECTORY
            or parent.suffix == PLAYED_DIRECTORY_SUFFIX
            for path in paths
            for parent in path.parents
        )

    def with_options(self, options: Mapping[str, object], class_name: str | None = None) -> Self:
        """Return a copy in which `options` and `class_name` are added or replace existing values.

        Raises:
            KumiteError: A value would not parse back to itself.
        """
        merged_options = {
            **self.options,
            **{option_name: str(option_value) for option_name, option_value in options.items()},
        }
        class_name = class_name or self.class_name
        option_strings = [*filter(None, [class_name]), *map("=".join, merged_options.items())]
        option_text = ",".join(option_strings)
        if _parse_options(option_text, self.target, self.kind) != (class_name, merged_options):
            raise KumiteError(
                f'{self.target}: "{option_text}" cannot be written as options. A value must not '
                "contain ,NAME= and must not start or end with a space or a comma",
                "invalid_ai_spec",
            )
        return replace(self, class_name=class_name, options=merged_options, option_text=option_text)

    def with_default_budget(self, iterations: int) -> Self:
        """Return a copy with the option `iterations` if this is a built-in search with no budget.

        An iteration budget makes the search deterministic. Any other spec is returned unchanged.
        """
        if self.built_in_name not in SEARCH_AI_NAMES or {"iterations", "ms"} & self.options.keys():
            return self
        return self.with_options({"iterations": iterations})


def _find_target(name: str, base_directory: Path | None) -> tuple[AIKind, str]:
    """Return the kind and the target of `name`. A path may itself contain colons."""
    prefixes = [name[: colon.start()] for colon in re.finditer(r":|\Z", name) if colon.start()]
    if prefixes and prefixes[0].lower() in BUILT_IN_AI_NAMES:
        return AIKind.BUILT_IN, prefixes[0]
    kind_by_prefix = {
        prefix: kind
        for prefix in prefixes
        for suffix, kind in _KIND_BY_SUFFIX.items()
        if prefix.lower().endswith(suffix)
    }
    if base_directory is not None:
        for prefix in reversed(prefixes):
            if (base_directory / prefix).is_dir():
                return AIKind.DIRECTORY, prefix
            if prefix in kind_by_prefix and (base_directory / prefix).is_file():
                return kind_by_prefix[prefix], prefix
    for prefix, kind in kind_by_prefix.items():
        if base_directory is not None:
            raise KumiteError(f"there is no file {base_directory / prefix}", "not_found")
        return kind, prefix
    raise KumiteError(
        f'unknown AI "{name}"; expected a built-in AI ({", ".join(BUILT_IN_AI_NAMES)}), '
        "a .py or .jar file, or an entry's directory or .zip",
        "unknown_ai",
    )


def _parse_options(
    option_text: str, target: str, kind: AIKind
) -> tuple[str | None, dict[str, str]]:
    """Return the class name and the options in `option_text`, which follows `target`."""
    option_strings = [
        option_string
        for part in _OPTION_SEPARATOR.split(option_text)
        if (option_string := part.strip(" \t,"))
    ]
    has_class_name = option_strings and "=" not in option_strings[0] and kind is not AIKind.BUILT_IN
    class_name = option_strings.pop(0) if has_class_name else None
    options: dict[str, str] = {}
    for option_string in option_strings:
        option_name, separator, option_value = (
            part.strip() for part in option_string.partition("=")
        )
        if not separator:
            raise KumiteError(
                f'{target}: expected an option as name=value, got "{option_string}"',
                "invalid_ai_spec",
            )
        if option_name in options:
            raise KumiteError(f'{target}: option "{option_name}" is given twice', "invalid_ai_spec")
        options[option_name] = option_value
    return class_name, options
