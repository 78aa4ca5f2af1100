"""Key release events, from terminals that support the kitty keyboard protocol.

Textual enables that protocol without event types, and its parser fails on them. Textual has no
hook for this, so this module replaces the parser, and pyproject.toml pins Textual's major version.
"""

import re
import sys
from collections.abc import Iterable
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App

from kumite_clients.viewer.input.key_mapper import RELEASE_PREFIX

# Sets Textual's own flags (1, 8 and 16) and "report event types" (2). Textual resets them on exit.
_ENABLE_EVENT_TYPES_SEQUENCE = "\x1b[=27;1u"
#: Splits a key sequence around its event type: 1 for a press, 2 for a repeat and 3 for a release.
_EVENT_TYPE_PATTERN = re.compile(r"(\x1b\[\d*;\d*):([123])(.*)")


class _ReleaseEventParser(XTermParser):
    """Removes the event type from a sequence, and adds `RELEASE_PREFIX` to a released key."""

    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        match = _EVENT_TYPE_PATTERN.fullmatch(sequence)
        is_release = match is not None and match[2] == "3"
        for event in super()._sequence_to_key_events(
            match[1] + match[3] if match else sequence, alt
        ):
            unmodified_key = event.key.rpartition("+")[2]
            yield events.Key(RELEASE_PREFIX + unmodified_key, None) if is_release else event


def install_release_parser() -> None:
    """Make Textual parse key releases. Call this before the application runs."""
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        linux_driver.XTermParser = _ReleaseEventParser  # type: ignore[attr-defined]


def request_release_events(app: App[Any]) -> None:
    """Ask the terminal of the running `app` to report key releases."""
    if sys.platform != "win32" and app._driver is not None:
        app._driver.write(_ENABLE_EVENT_TYPES_SEQUENCE)
