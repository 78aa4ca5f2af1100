"""Creates instances in this process from the `AISpec` of a built-in AI, a Python file or a jar."""

import importlib
import inspect
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from kumite_clients.ais import get_module_name
from kumite_clients.loader.ai_options import OptionDescription, OptionReader
from kumite_clients.loader.import_analysis import find_source_files
from kumite_clients.loader.module_importer import (
    hide_undeclared_packages,
    import_file,
    initialize_numba,
)
from kumite_clients.sdk.ai import AI, get_data_directory
from kumite_engine.errors import KumiteError
from kumite_protocol.constants import SAVED_DIRECTORY_NAME
from kumite_protocol.entry.ai_spec import AIKind, AISpec
from kumite_protocol.entry.fightingice_paths import find_jar_data_directory, get_fightingice_home
from kumite_protocol.entry.launch_command import EntryPaths
from kumite_system.optional_dependencies import require_pyftg

if TYPE_CHECKING:
    from kumite_clients.loader.numba_cache import NumbaCache


def get_label(spec: AISpec) -> str:
    """Return the name under which results show the built-in AI or the file `spec`."""
    return spec.append_options(spec.built_in_name or spec.path.stem)


@dataclass(frozen=True)
class InProcessLoader:
    """An `AILoader` whose AI runs in this process, with the user's permissions."""

    spec: AISpec
    #: The entry's name, if the AI belongs to an entry.
    name: str | None = None
    #: The entry's directories, if the AI belongs to an entry.
    paths: EntryPaths | None = None
    #: Whether no other AI runs in this process.
    has_own_process: bool = False
    #: The Numba cache of a file that does not belong to an entry.
    compiled_directory: Path | None = None
    #: If set, this replaces the default value of `AI.folder`.
    data_directory: Path | None = None

    @property
    def label(self) -> str:
        """The AI's name in results."""
        return self.name or get_label(self.spec)

    @property
    def _source_name(self) -> str:
        return self.spec.built_in_name or str(self.spec.path)

    @cached_property
    def _source_files(self) -> list[Path]:
        return find_source_files(self.spec.path) if self.spec.kind is AIKind.PYTHON_FILE else []

    @property
    def uses_numba(self) -> bool:
        """Whether the AI's file, or a local module that it imports, mentions Numba."""
        return any(b"numba" in source_path.read_bytes() for source_path in self._source_files)

    def load(self) -> Callable[[], AI]:
        """Import the AI and validate its options. Return a function that creates an instance."""
        if self.spec.kind is AIKind.JAR:
            return self._load_jar(self.spec.path.absolute())
        numba_cache = self._configure_imports()
        create_ai = self._create_factory()
        if numba_cache is not None:
            numba_cache.load_signatures()
        return create_ai

    def _load_jar(self, jar_path: Path) -> Callable[[], AI]:
        """Start the JVM and return a factory for the AI in `jar_path`, without running its code."""
        get_fightingice_home()  # Raises an error if JPype, which these modules import, is missing.
        from kumite_clients.bridges.java.jar_adapter import JarAdapter
        from kumite_clients.bridges.java.jvm import start_jvm

        data_directory = (
            self.paths.data_directory
            if self.paths
            else find_jar_data_directory(jar_path) or jar_path.with_suffix(".data")
        )
        start_jvm()
        return partial(JarAdapter, jar_path, data_directory.absolute())

    def precompile_functions(self, run_warmup: Callable[[AI], object]) -> None:
        """Call `run_warmup` with an instance, and cache the code that it compiles."""
        numba_cache = self._configure_imports()
        assert numba_cache is not None
        run_warmup(self._create_factory()())
        numba_cache.save_signatures()

    def describe_options(self) -> dict[str, OptionDescription]:
        """Return the description of each of the AI's options, by name."""
        return self.option_reader.describe_options(self.spec.options)

    def validate_option(self, name: str, option_text: str) -> None:
        """Raise `KumiteError` if `option_text` is an invalid value for the option `name`."""
        self.option_reader.convert_option(name, option_text)

    @cached_property
    def option_reader(self) -> OptionReader:
        """The reader for the options of the AI's class. The first access imports the AI."""
        self._configure_imports()
        return self._create_option_reader(self._import_class())

    @contextmanager
    def isolate_saved_data(self) -> Iterator[InProcessLoader]:
        """Yield a loader whose AIs write to a temporary copy of their saved data."""
        spec = self.spec
        if spec.is_built_in and "save" not in spec.options:  # No other built-in AI writes files.
            yield self
            return
        with tempfile.TemporaryDirectory() as temporary_directory:
            data_copy = Path(temporary_directory, SAVED_DIRECTORY_NAME)
            if not spec.is_built_in:
                _copy_if_exists(
                    self.paths.data_directory if self.paths else get_data_directory(spec.path),
                    data_copy,
                )
            elif "table" in spec.options:
                table_path = self.option_reader.convert_option("table", spec.options["table"])
                table_copy = Path(temporary_directory, f"table{table_path.suffix}")
                _copy_if_exists(table_path, table_copy)
                spec = spec.with_options({"table": table_copy})
            data_copy.mkdir(exist_ok=True)
            yield replace(self, spec=spec, name=self.label, data_directory=data_copy)

    def _configure_imports(self) -> NumbaCache | None:
        """Make the AI's dependencies importable, and return the cache of its Numba code, if any."""
        if self.spec.is_built_in:
            return None
        if (paths := self.paths) is not None and paths.package_directory is not None:
            sys.path.append(str(paths.package_directory))
        if paths is not None and self.has_own_process:
            hide_undeclared_packages(paths.package_directory)
        cache_directory = paths.compiled_directory if paths else self.compiled_directory
        if cache_directory is None:
            return None
        from kumite_clients.loader.numba_cache import NumbaCache

        if paths is not None:
            return NumbaCache(paths.root.resolve(), cache_directory)
        return NumbaCache(self._source_files[0].parent, cache_directory, self._source_files)

    def _create_option_reader(self, ai_class: type[AI]) -> OptionReader:
        # A path in an entry's options is relative to the entry's root. If the entry has its own
        # process, that root is already the working directory.
        root = self.paths.root if self.paths and not self.has_own_process else Path()
        return OptionReader(ai_class, self._source_name, root)

    def _create_factory(self) -> Callable[[], AI]:
        ai_class = self._import_class()
        arguments = self._create_option_reader(ai_class).build_arguments(self.spec.options)
        return partial(self._create_instance, ai_class, arguments)

    def _import_class(self) -> type[AI]:
        """Import and return the AI's class. A pyftg class is wrapped in an adapter."""
        if self.uses_numba:
            initialize_numba()
        if name := self.spec.built_in_name:
            module = importlib.import_module(get_module_name(name))
        else:
            if re.search(rb"^\s*(from|import) pyftg", self.spec.path.read_bytes(), re.MULTILINE):
                require_pyftg()
            module = import_file(self.spec.path, self.paths.root if self.paths else None)
        ai_class = _find_ai_class(module, self.spec.class_name, self._source_name)
        if issubclass(ai_class, AI):
            return ai_class
        from kumite_clients.bridges.pyftg.ai_adapter import wrap_pyftg_class

        return wrap_pyftg_class(ai_class)

    def _create_instance(self, ai_class: type[AI], arguments: dict[str, Any]) -> AI:
        ai = ai_class.__new__(ai_class)
        # These attributes are set before `__init__` runs, because it may read `AI.folder`.
        if data_directory := self.data_directory or (self.paths and self.paths.data_directory):
            vars(ai)["folder"] = data_directory
        elif not self.spec.is_built_in:
            vars(ai)["_source"] = self.spec.path.resolve()
        ai_class.__init__(ai, **arguments)
        return ai


def _find_ai_class(module: ModuleType, class_name: str | None, source_name: str) -> type:
    """Return the class `class_name` in `module`, or its only AI class if `class_name` is None."""
    base_classes = (AI, getattr(sys.modules.get("pyftg"), "AIInterface", AI))
    classes_by_name = {
        name: module_member
        for name, module_member in vars(module).items()
        if inspect.isclass(module_member)
        and issubclass(module_member, base_classes)
        and not inspect.isabstract(module_member)
    }
    if class_name in classes_by_name:
        return classes_by_name[class_name]
    if class_name is not None:
        raise KumiteError(f"{source_name} has no AI class called {class_name}", "invalid_ai")
    # A class that the file defines takes precedence over an imported one, and a subclass takes
    # precedence over its bases.
    candidates = {
        ai_class for ai_class in classes_by_name.values() if ai_class.__module__ == module.__name__
    } or set(classes_by_name.values())
    candidates -= {base_class for ai_class in candidates for base_class in ai_class.__mro__[1:]}
    if not candidates:
        raise KumiteError(
            f"{source_name} has no subclass of kumite.AI with an act method", "invalid_ai"
        )
    if len(candidates) > 1:
        class_names = sorted(ai_class.__name__ for ai_class in candidates)
        raise KumiteError(
            f"{source_name} has several AIs ({', '.join(class_names)}); "
            f"name one, as in {source_name}:{class_names[0]}",
            "ambiguous_input",
        )
    return candidates.pop()


def _copy_if_exists(source: Path, destination: Path) -> None:
    if source.exists():
        source.copy(destination)
