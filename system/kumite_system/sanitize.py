"""Making untrusted text safe for a terminal or a file name."""

import re


def escape_control_characters(text: str) -> str:
    """Return `text` with each unprintable character, including a newline, as an escape sequence."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def make_slug(name: str) -> str:
    """Return `name` as at most 24 ASCII letters, digits and underscores, for use in a file name."""
    return re.sub(r"\W+", "_", name, flags=re.ASCII)[:24]
