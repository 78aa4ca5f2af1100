"""Converts file names to the Unicode normalization form in which an entry refers to them."""

import re
from functools import cache, partial
from unicodedata import is_normalized, normalize

from kumite_protocol.constants import MANIFEST_FILENAME
from kumite_protocol.entry.file_tree import FileTree, list_parents

_WORD_SEPARATOR = re.compile(r"""["'/\\:,=\r\n]""")

#: Returns its argument in Unicode's composed form.
normalize_to_nfc = partial(normalize, "NFC")


def compose_names(files: FileTree) -> FileTree:
    """Return `files` with names in NFC, the form in which editors write source code.

    macOS often stores names in NFD. A name that the manifest or a Python file spells in NFD is not
    converted. If two names would collide after conversion, `files` is returned unchanged.
    """
    if all(map(partial(is_normalized, "NFC"), files)):
        return files
    referenced_names = {
        token
        for name, file in files.items()
        if name.lower() == MANIFEST_FILENAME or name.lower().endswith(".py")
        for token in _WORD_SEPARATOR.split(file.contents.decode(errors="replace"))
        if not token.isascii()
    }

    @cache
    def compose_part(path_component: str) -> str:
        return (
            path_component
            if path_component in referenced_names
            else normalize_to_nfc(path_component)
        )

    composed_files = {
        "/".join(map(compose_part, name.split("/"))): file for name, file in files.items()
    }
    has_collision = (
        len(composed_files) < len(files) or list_parents(composed_files) & composed_files.keys()
    )
    return files if has_collision else composed_files
