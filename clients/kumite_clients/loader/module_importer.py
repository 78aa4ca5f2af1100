"""Imports an AI's file, and controls which modules and packages that file can import."""

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from kumite_clients.loader.import_analysis import (
    PROVIDED_PACKAGES,
    list_imports,
    list_site_directories,
)

#: The synthetic package of each AI directory whose top-level file has relative imports.
_root_packages: dict[Path, str] = {}
#: The directories that this module has added to ``sys.path``, most recent first.
_import_directories: list[str] = []


def import_file(path: Path, root: Path | None = None) -> ModuleType:
    """Execute the file `path` as a new module, and return the module.

    The module has the name that ``import`` would give it from the directory `root`, which defaults
    to the file's directory. That name does not depend on the location of `root`, so the AI's
    pickles load from any copy of its entry.
    """
    path = path.resolve()
    root = root.resolve() if root and path.is_relative_to(root.resolve()) else path.parent
    for directory in dict.fromkeys((path.parent, root)):
        _add_import_directory(str(directory))
    importlib.invalidate_caches()
    parts = path.relative_to(root).with_suffix("").parts
    name = ".".join(parts)
    if any(level >= len(parts) for level, _ in list_imports(path.read_bytes())):
        name = ".".join([_create_root_package(root), *(part.replace(".", "_") for part in parts)])
    elif "." in "".join(parts) or not _is_found_in(root, parts[0]):
        # The prefix keeps a file such as random.py from replacing the module of that name.
        name = "kumite_ai_" + name.replace(".", "_")
    elif len(parts) > 1:
        importlib.import_module(name.rpartition(".")[0])
    loader = SourceFileLoader(name, str(path))
    module_spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert module_spec is not None
    sys.modules[name] = module = importlib.util.module_from_spec(module_spec)
    loader.exec_module(module)
    return module


def _create_root_package(root: Path) -> str:
    """Return the name of a package whose modules are the files in `root`."""
    if root not in _root_packages:
        name = _root_packages[root] = f"kumite_entry_{len(_root_packages) + 1}"
        module_spec = ModuleSpec(name, None, is_package=True)
        module_spec.submodule_search_locations = [str(root)]
        sys.modules[name] = importlib.util.module_from_spec(module_spec)
    return _root_packages[root]


def _is_found_in(root: Path, name: str) -> bool:
    """Return whether importing the top-level module `name` would load it from `root`."""
    spec = None if name == "__main__" else importlib.util.find_spec(name)
    locations = [spec.origin, *(spec.submodule_search_locations or [])] if spec else []
    return any(
        Path(location).resolve().parent == root
        for location in locations
        if location and os.sep in location
    )


def _add_import_directory(directory: str) -> None:
    """Put `directory` on ``sys.path``, after the libraries and before other AIs' directories.

    Two AIs in one process may each have a ``model.py``. So a module that was loaded from another
    AI's directory is removed from ``sys.modules`` if `directory` has one of the same name.
    """
    other_directories = [path for path in _import_directories if path != directory]
    for name, module in list(sys.modules.items()) if other_directories else []:
        top_level_name, module_file = name.partition(".")[0], getattr(module, "__file__", None)
        prefixes = tuple(str(Path(path, top_level_name)) for path in other_directories)
        if (module_file or "").startswith(prefixes) and PathFinder.find_spec(
            top_level_name, [directory]
        ):
            del sys.modules[name]
    if directory in _import_directories or directory not in sys.path:
        _import_directories[:] = [directory, *other_directories]
        sys.path[:] = [
            *(path for path in sys.path if path not in _import_directories),
            *_import_directories,
        ]


def hide_undeclared_packages(package_directory: Path | None) -> None:
    """Make the import of an installed package fail, unless it is provided or declared.

    An entry then fails on its author's machine as it would on the organiser's. Its declared
    dependencies are in `package_directory`, which is None if it has none.
    """
    site_directories = list_site_directories()
    declared_directories = [str(package_directory)] if package_directory else []

    class DeclaredPackageFinder:
        @staticmethod
        def find_spec(name: str, path: object, _: object = None) -> ModuleSpec | None:
            if (
                path is not None
                or name in PROVIDED_PACKAGES
                or not PathFinder.find_spec(name, site_directories)
            ):
                return None
            local_directories = [
                directory for directory in sys.path if directory not in site_directories
            ]
            if spec := PathFinder.find_spec(name, declared_directories + local_directories):
                return spec
            raise ModuleNotFoundError(
                f"No module named {name!r} in the entry's dependencies", name=name
            )

    sys.meta_path.insert(sys.meta_path.index(PathFinder), DeclaredPackageFinder)


def initialize_numba() -> None:
    """Load Numba's target registries now.

    kumite's kernels load without them, so the first call of an AI's own cached function would
    otherwise spend that time during a frame.
    """
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()
