"""Zip archives and file contents for the tests of entries."""

import io
import stat
import unicodedata
import zipfile

IDLE_MANIFEST = b'name = "x"\nai = "idle"\n'
PRIVATE_KEY = "-----BEGIN RSA PRIVATE KEY-----\nbm90IGEga2V5\n"


def create_zip(members, link_names=()):
    """Return an archive of `members`, which maps names to data, and of the links `link_names`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
        for name in link_names:
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(member, "python3")
    return buffer.getvalue()


def create_entry_zip(name, contents=b"", mode=stat.S_IFREG, compression=zipfile.ZIP_DEFLATED):
    """Return an archive with a manifest and the one member `name`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("kumite.toml", IDLE_MANIFEST)
        member = zipfile.ZipInfo(name)
        member.external_attr = mode << 16
        archive.writestr(member, contents, compression)
    return buffer.getvalue()


def create_unsupported_zip():
    """Return an archive whose central directory has "version needed" set to 99."""
    archive = bytearray(create_zip({"a": b"1"}))
    archive[archive.index(b"PK\x01\x02") + 6] = 99
    return bytes(archive)


def normalize_to_nfd(text):
    """Return `text` in Unicode's decomposed form, in which macOS stores file names."""
    return unicodedata.normalize("NFD", text)
