"""Converting file trees to and from archives and directories."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kumite_protocol.entry.file_tree import File, create_archive, read_archive, replace_directory


@given(
    st.dictionaries(
        st.from_regex(r"([ab]/){0,2}[xyé ]{1,3}", fullmatch=True),
        st.builds(File, st.binary(), st.booleans()),
    )
)
def test_files_round_trip_through_an_archive(files):
    assert read_archive(create_archive(files), "x.zip") == files


def test_interrupted_replace_directory_keeps_the_old_contents(tmp_path, monkeypatch):
    directory, original_rename = tmp_path / "saved", Path.rename
    replace_directory({"weights": File(b"old")}, directory)

    def rename_or_interrupt(source, target):
        if source.name == "new":
            raise KeyboardInterrupt
        return original_rename(source, target)

    monkeypatch.setattr(Path, "rename", rename_or_interrupt)
    with pytest.raises(KeyboardInterrupt):
        replace_directory({"weights": File(b"new")}, directory)
    assert (directory / "weights").read_bytes() == b"old"
