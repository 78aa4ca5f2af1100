"""Any directory or archive is refused with a `KumiteError`, or round-trips unchanged."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kumite_engine.errors import KumiteError
from kumite_protocol.entry.model import Entry
from zip_archives import (
    IDLE_MANIFEST,
    PRIVATE_KEY,
    create_unsupported_zip,
    create_zip,
    normalize_to_nfd,
)

PACKED_ENTRY = create_zip({"kumite.toml": IDLE_MANIFEST})
PATH_COMPONENTS = st.sampled_from(
    [
        *("a", "saved", "kumite.toml", "Kumite.TOML", ".gitignore", ".kumiteignore", "data.zip"),
        *("pyvenv.cfg", "conda-meta", "league.sqlite", "__pycache__", "id_rsa", "1.kumite"),
        *("é", normalize_to_nfd("é"), "c:", "\x1b", "a\\b", "x.played"),
    ]
)
IGNORE_FILE_CONTENTS = [b"*", b"!*", b"!saved/a/a\n!.gitignore", b"[z-a]\n\\"]
FILE_CONTENTS = st.sampled_from(
    [
        *(IDLE_MANIFEST, PRIVATE_KEY.encode(), *IGNORE_FILE_CONTENTS),
        *(PACKED_ENTRY, create_unsupported_zip()),
    ]
) | st.binary(max_size=8)
PATHS = st.lists(PATH_COMPONENTS, min_size=1, max_size=3).map("/".join)
FILE_TREES = st.dictionaries(PATHS | PATHS.map("{}/".format), FILE_CONTENTS, max_size=6)


def assert_refused_or_round_trips(path):
    try:
        entry = Entry.open(path)
    except KumiteError:
        return
    assert Entry.open(entry.unpack_to_cache()).files == entry.files
    assert Entry.from_archive(entry.to_archive(), "packed").files == entry.files


@settings(max_examples=200)
@given(tree=FILE_TREES, prefix=st.sampled_from(["", "x/"]))
@example(tree={"data.zip": PACKED_ENTRY}, prefix="")
@example(tree={"a/saved/.gitignore": b"*", "saved/__pycache__/a": b""}, prefix="")
@example(tree={"/".join(["\U00020000" * 63] * 15) + "/" + "\U00020000" * 39: b""}, prefix="")
def test_any_archive_is_refused_or_round_trips(tree, prefix):
    files = {"kumite.toml": IDLE_MANIFEST} | tree
    with tempfile.TemporaryDirectory() as directory:
        archive_path = Path(directory, "x.zip")
        archive_path.write_bytes(
            create_zip({prefix + name: contents for name, contents in files.items()})
        )
        assert_refused_or_round_trips(archive_path)


@settings(max_examples=200)
@given(tree=FILE_TREES, link_path=st.none() | PATHS)
def test_any_directory_is_refused_or_round_trips(tree, link_path):
    with tempfile.TemporaryDirectory() as directory:
        for name, contents in ({"kumite.toml": IDLE_MANIFEST} | tree).items():
            with suppress(OSError):  # An earlier file may have the name of this one's directory.
                Path(directory, name.rpartition("/")[0]).mkdir(parents=True, exist_ok=True)
                Path(directory, name).write_bytes(contents)
        if link_path is not None:
            with suppress(OSError):
                Path(directory, link_path).symlink_to(directory)
        assert_refused_or_round_trips(Path(directory))


@pytest.mark.parametrize(
    "requirement", ["x; " + "(" * 5000, r"x; os_name == '\\x'"], ids=["nesting", "escape"]
)
def test_dependency_that_crashes_the_requirement_parser_is_refused(requirement):
    manifest = IDLE_MANIFEST + f'dependencies = ["{requirement}"]'.encode()
    with pytest.raises(KumiteError, match=r"kumite\.toml"):
        Entry.from_archive(create_zip({"kumite.toml": manifest}), "x.zip")
