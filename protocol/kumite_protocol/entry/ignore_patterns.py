"""Matches paths against ignore files, which have the syntax of ``.gitignore``."""

import json
import re
import stat
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from kumite_engine.errors import KumiteError
from kumite_protocol.entry.normalization import normalize_to_nfc
from kumite_protocol.limits import MB
from kumite_system.toml_loader import MAX_BYTES

#: Patterns become backtracking regular expressions, so these bound the time that one match takes.
_MAX_WILDCARDS, _MAX_LINE_LENGTH = 4, 1000
_MAX_CPU_SECONDS = 20


class IgnorePattern(NamedTuple):
    """One line of an ignore file."""

    text: str
    #: The path of the file that holds the pattern, relative to the entry's root.
    source_path: str
    #: The directory of that file: empty, or with a trailing slash.
    prefix: str
    is_negated: bool
    regex: re.Pattern[str]


class PatternMatcher:
    """Reads and matches the patterns of the directory `root`, within a budget of CPU time."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._deadline = time.thread_time() + _MAX_CPU_SECONDS

    def read_patterns(self, prefix: str, file_name: str) -> list[IgnorePattern]:
        """Return the patterns in an ignore file, or an empty list if there is no such file.

        Invalid lines are skipped, as in git.

        Args:
            prefix: The file's directory, relative to the root: empty, or with a trailing slash.
            file_name: The name of the ignore file.

        Raises:
            KumiteError: The file, one of its patterns or the CPU time is over its limit.
        """
        source_path = prefix + file_name
        path = self._root / source_path
        if not path.exists() or not stat.S_ISREG((stat_result := path.stat()).st_mode):
            return []
        if stat_result.st_size > MAX_BYTES:
            raise KumiteError(f"{path} is over the limit of {MAX_BYTES // MB} MB", "limit_exceeded")
        file_bytes = path.read_bytes()
        text = normalize_to_nfc(
            file_bytes.decode(json.detect_encoding(file_bytes), errors="replace")
        )
        patterns = []
        for line_number, line in enumerate(text.splitlines(), 1):
            if not line.strip() or line.startswith("#"):
                continue
            if len(line) > _MAX_LINE_LENGTH or len(re.findall(r"\*+", line)) > _MAX_WILDCARDS:
                raise KumiteError(
                    f"{path}, line {line_number}: a pattern may have at most {_MAX_WILDCARDS} "
                    f"wildcards and {_MAX_LINE_LENGTH:,} characters",
                    "limit_exceeded",
                )
            self._check_deadline()
            if regex := _compile_pattern(line):
                is_negated = line.startswith("!")
                patterns.append(
                    IgnorePattern(
                        line.strip(), source_path, normalize_to_nfc(prefix), is_negated, regex
                    )
                )
        return patterns

    def find_match(self, patterns: Sequence[IgnorePattern], name: str) -> IgnorePattern | None:
        """Return the last of `patterns` that matches the path `name` itself, or None.

        `name` is relative to the root, and ends with a slash if it is a directory.
        """
        name = normalize_to_nfc(name)
        for pattern in reversed(patterns):
            self._check_deadline()
            if pattern.regex.search(name.removeprefix(pattern.prefix)):
                return pattern
        return None

    def _check_deadline(self) -> None:
        if time.thread_time() > self._deadline:
            raise KumiteError(
                f"{self._root}: matching its ignore patterns took over {_MAX_CPU_SECONDS} s. "
                "Use fewer or simpler patterns",
                "limit_exceeded",
            )


def _compile_pattern(line: str) -> re.Pattern[str] | None:
    """Return a regex for the paths that `line` matches itself, or None if `line` is invalid.

    The regex from pathspec also matches every path under those. Git does not, which matters once a
    directory is negated, as in ``/*`` followed by ``!/src``. So the regex is anchored at the end.
    """
    try:
        regex = GitIgnoreSpecPattern(re.sub(r"(?<=/\*\*)(/?) *$", r"/*\1", line)).regex
    except ValueError, re.PatternError:
        return None
    return regex and re.compile(rf"(?:{regex.pattern})/?\Z")
