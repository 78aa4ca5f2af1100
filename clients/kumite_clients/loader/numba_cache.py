"""Caches the Numba code that an AI compiles in its warm-up, so that its games can load it."""

import hashlib
import pickle
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
from numba.core.dispatcher import Dispatcher

_SIGNATURES_FILENAME = "signatures.pickle"


def _iter_global_names(code: CodeType) -> Iterator[str]:
    """Yield the global and attribute names that `code` and its nested functions refer to."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_global_names(constant)


def _hash_globals(function: Any) -> str:
    """Return a digest of the globals that Numba compiles into `function` and its callees."""
    digest = hashlib.sha256()
    visited_objects: set[object] = set()

    def hash_value(global_value: Any, names: list[str]) -> None:
        if isinstance(global_value, np.ndarray | np.generic):
            digest.update(
                f"{global_value.dtype}{global_value.shape}".encode() + global_value.tobytes()
            )
        elif isinstance(global_value, int | float | complex | str | bytes | None):
            digest.update(repr(global_value).encode())
        elif isinstance(global_value, tuple):
            for element in global_value:
                hash_value(element, names)
        elif isinstance(global_value, Dispatcher) and global_value not in visited_objects:
            visited_objects.add(global_value)
            global_names = list(_iter_global_names(global_value.py_func.__code__))
            hash_value(tuple(map(global_value.py_func.__globals__.get, global_names)), global_names)
        elif isinstance(global_value, ModuleType) and (global_value, *names) not in visited_objects:
            visited_objects.add((global_value, *names))
            # These libraries have the same attributes in every game, but load them lazily.
            if global_value.__name__.partition(".")[0] not in ("numpy", "numba"):
                hash_value(tuple(map(vars(global_value).get, names)), names)

    hash_value(function, [])
    return digest.hexdigest()


class NumbaCache:
    """Caches an AI's ``@njit`` functions, whether or not they have ``cache=True``.

    The constructor patches Numba's `Dispatcher`, so it must run before the AI is imported. A
    function is compiled again if its globals have changed, as when they come from saved data.

    Args:
        root: The directory of the AI's source files.
        cache_directory: The cache of one version of the AI. It is valid for any copy of the files.
        source_files: The files whose functions are cached. None selects every file under `root`.
    """

    def __init__(
        self, root: Path, cache_directory: Path, source_files: list[Path] | None = None
    ) -> None:
        self._signatures_path = cache_directory / _SIGNATURES_FILENAME
        self._functions: dict[str, Any] = {}
        original_init, original_enable_caching = Dispatcher.__init__, Dispatcher.enable_caching

        def is_ai_function(function: Any) -> bool:
            file = Path(function.py_func.__code__.co_filename)
            is_source = file.is_relative_to(root) if source_files is None else file in source_files
            return is_source and file.is_file()

        def enable_caching(function: Any) -> None:
            if is_ai_function(function):
                function._cache = _create_function_cache(cache_directory, root, function)
            else:
                original_enable_caching(function)

        def initialize_dispatcher(function: Any, *args: Any, **kwargs: Any) -> None:
            original_init(function, *args, **kwargs)
            if is_ai_function(function):
                self._functions[f"{function.__module__}.{function.__qualname__}"] = function
                enable_caching(function)

        Dispatcher.__init__, Dispatcher.enable_caching = initialize_dispatcher, enable_caching  # type: ignore[method-assign, assignment]

    def save_signatures(self) -> None:
        """Write each function's signatures, and the digest of its globals, to the cache.

        A signature is omitted if it contains an object ID or an address, because such a type does
        not exist in another process.
        """
        signatures_by_name = {
            name: (
                _hash_globals(function),
                [
                    signature
                    for signature in function.signatures
                    if "#" not in str(signature) and "0x" not in str(signature)
                ],
            )
            for name, function in self._functions.items()
        }
        self._signatures_path.write_bytes(pickle.dumps(signatures_by_name))

    def load_signatures(self) -> None:
        """Load the code for each saved signature now, so that no frame is delayed by loading."""
        # Unpickling is safe here: only this AI's own processes write and read the file.
        signatures_by_name = pickle.loads(self._signatures_path.read_bytes())
        for name, (globals_digest, signatures) in signatures_by_name.items():
            function: Any = self._functions.get(name)
            if function and _hash_globals(function) == globals_digest:
                for signature in signatures:
                    if signature not in function.signatures:
                        function.compile(signature)


def _create_function_cache(cache_directory: Path, root: Path, function: Any) -> Any:
    """Return a Numba cache for `function` that ignores the location and the mtime of its file."""
    code = function.py_func.__code__

    class RelativeLocator(_CacheLocator):  # type: ignore[misc]
        _py_file = code.co_filename  # Numba names this in its warning about uncacheable code.

        def get_cache_path(self) -> str:
            return str(cache_directory / Path(code.co_filename).parent.relative_to(root))

        def get_source_stamp(self) -> None:
            return None

        def get_disambiguator(self) -> str:
            return str(code.co_firstlineno)

        @classmethod
        def from_function(cls, *_: object) -> RelativeLocator:
            return cls()

    class RelativeCacheImpl(CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = (RelativeLocator,)

    class GlobalsKeyedCache(FunctionCache):  # type: ignore[misc]
        _impl_class = RelativeCacheImpl

        def _index_key(self, *args: Any) -> Any:
            return super()._index_key(*args), _hash_globals(function)

    return GlobalsKeyedCache(function.py_func)
