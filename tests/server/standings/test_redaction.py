"""What is removed from the standings before they are published."""

from pathlib import Path

import pytest

from kumite_engine.faults import Fault
from kumite_server.standings.redaction import describe_fault, redact_names, redact_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/srv/cup/entries/a.zip needs a manifest", "a.zip needs a manifest"),
        ("the name of /srv/Jo's cup/a and /srv/Jo's cup/b. Remove", "the name of a and b. Remove"),
        ("[Errno 13] Permission denied: '/srv/cup/a.py'", "[Errno 13] Permission denied: 'a.py'"),
        (r"C:\Users\Jo Doe\cup\a.zip is damaged", "a.zip is damaged"),
        ("cannot fetch https://jo:secret@index.example/a.whl: 403", "cannot fetch <URL> 403"),
        (f"cannot write to {Path.home()}: full", "cannot write to ~: full"),
        ("entries/a.zip holds data/x/y twice", "entries/a.zip holds data/x/y twice"),
    ],
)
def test_paths_and_urls_are_removed_from_text(text, expected):
    assert redact_text(text) == expected


def test_names_stay_distinct_without_their_paths():
    names = ["ai:table=/srv/a/t.npz", "ai:table=/srv/b/t.npz", "AC/DC/x"]
    assert list(redact_names(names).values()) == ["ai:table=t.npz", "ai:table=t.npz'", "AC/DC/x"]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (Fault("crashed", "crashed with KeyError: 'secret'"), "crashed with KeyError"),
        (Fault("crashed", "crashed with SecretError: secret"), "crashed"),
        (Fault("process_exited", "its process exited with status 1: secret"), "its process exited"),
        (Fault("memory_limit", "used over 512 MB of memory"), "used over 512 MB of memory"),
    ],
)
def test_public_reason_contains_no_text_that_the_entry_chose(fault, expected):
    assert describe_fault(fault) == expected
