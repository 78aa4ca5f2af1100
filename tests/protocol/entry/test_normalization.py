"""The cases in which a file name is not converted to NFC."""

from kumite_protocol.entry.model import Entry
from zip_archives import IDLE_MANIFEST, create_zip, normalize_to_nfd


def test_name_that_the_source_code_spells_in_nfd_is_kept():
    source_code = normalize_to_nfd('open("é")')
    members = {"kumite.toml": IDLE_MANIFEST, "a.py": source_code, normalize_to_nfd("é"): ""}
    assert set(Entry.from_archive(create_zip(members), "x.zip").files) == set(members)


def test_names_that_collide_in_nfc_are_both_kept():
    members = {"kumite.toml": IDLE_MANIFEST, "é": "1", normalize_to_nfd("é"): "2"}
    assert set(Entry.from_archive(create_zip(members), "x.zip").files) == set(members)
