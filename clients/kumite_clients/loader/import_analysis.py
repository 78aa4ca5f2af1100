"""Static analysis of an AI's source files. None of their code is run."""

import ast
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path

from kumite_protocol.entry.ai_spec import LEAGUE_ENTRIES_DIRECTORY

#: kumite's own packages and their dependencies, which every entry may import without declaring.
PROVIDED_PACKAGES = {
    *("kumite", "kumite_clients", "kumite_engine", "kumite_protocol", "kumite_server"),
    *("kumite_system", "numpy", "numba", "llvmlite", "zmq", "msgpack", "platformdirs"),
    *("pydantic", "pydantic_core", "annotated_types", "typing_extensions", "typing_inspection"),
    *("charset_normalizer", "filelock", "packaging", "pyftg", "google"),
}


def _iter_nodes(source_code: bytes) -> Iterator[ast.AST]:
    """Return the syntax nodes of `source_code`, or none if it is invalid.

    Importing the file later reports the syntax error.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(source_code))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return iter(())


def defines_ai(source_path: Path) -> bool:
    """Return whether the file `source_path` imports kumite or pyftg, and has a class for an AI.

    Such a class has a base class and the required method, which is ``act`` or ``processing``.
    """
    source_code = source_path.read_bytes()
    return any(
        isinstance(member, ast.FunctionDef) and member.name in ("act", "processing")
        for node in _iter_nodes(source_code)
        if isinstance(node, ast.ClassDef) and node.bases
        for member in node.body
    ) and any(parts[0].startswith(("kumite", "pyftg")) for _, parts in list_imports(source_code))


# Loading an AI needs its imports twice. The key is the code, so an edited file is parsed again.
@lru_cache(maxsize=32)
def list_imports(source_code: bytes) -> list[tuple[int, list[str]]]:
    """Return the modules that `source_code` may import. The caller must not modify the list.

    Each item is the import's number of leading dots, and the parts of the module's dotted name.
    """
    imports: list[tuple[int, list[str]]] = []
    for node in _iter_nodes(source_code):
        if isinstance(node, ast.Import):
            imports += [(0, alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package_parts = node.module.split(".") if node.module else []
            imports += [(node.level, [*package_parts, alias.name]) for alias in node.names]
    return imports


def find_source_files(source_path: Path) -> list[Path]:
    """Return `source_path`, and then the modules under its directory that it imports transitively.

    The files directly in a league's ``entries`` directory belong to different entrants, so for
    such a file the result has no other modules.
    """
    root = source_path.parent.resolve()
    files = [root / source_path.name]
    if LEAGUE_ENTRIES_DIRECTORY in (root.name.lower(), source_path.parent.name.lower()):
        return files
    for file in files:  # The list grows as it is traversed.
        for level, parts in list_imports(file.read_bytes()):
            if level > len(file.parents) or (not level and _is_installed(parts[0])):
                continue
            module_path = file.parents[level - 1] if level else root
            for name_part in parts if module_path.is_relative_to(root) else []:
                module_path /= name_part
                candidates = (module_path / "__init__.py", module_path.with_name(f"{name_part}.py"))
                files += [path for path in candidates if path.is_file() and path not in files]
    return files


def _is_installed(name: str) -> bool:
    """Return whether the top-level module `name` is a library, which shadows an AI's module."""
    return (
        name in PROVIDED_PACKAGES
        or name in sys.stdlib_module_names
        or PathFinder.find_spec(name, list_site_directories()) is not None
    )


def list_site_directories() -> list[str]:
    """Return the directories on ``sys.path`` into which packages are installed."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
