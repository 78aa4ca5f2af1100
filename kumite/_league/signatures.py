"""The behaviour signatures of the rules and the built-in AIs, cached by a hash of the source."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from kumite_clients.ais import get_module_name
from kumite_engine.jit_cache import get_cache_directory, get_package_directory
from kumite_system.atomic_write import open_atomic

_SOURCE_SUFFIXES = (".py", ".npz", ".csv", ".txt")


@cache
def _hash_sources() -> bytes:
    """Return a hash of the code and the data files that can affect a signature."""
    directories = [
        *map(get_package_directory, ("kumite_engine", "kumite_clients")),
        Path(__file__).parent,
    ]
    digest = hashlib.sha256()
    for directory in directories:
        for path in sorted(directory.rglob("*")):
            if path.suffix in _SOURCE_SUFFIXES:
                digest.update(path.read_bytes())
    return digest.digest()


@cache
def get_signature(built_in_name: str | None) -> str:
    """Return the signature of a built-in AI, or that of the rules if `built_in_name` is None."""
    digest = hashlib.sha256(_hash_sources())
    if built_in_name is not None:
        module_spec = find_spec(get_module_name(built_in_name))
        assert module_spec is not None and module_spec.origin is not None
        digest.update(Path(module_spec.origin).read_bytes())
    path = (
        get_cache_directory()
        / "signatures"
        / f"{built_in_name or 'rules'}-{digest.hexdigest()[:32]}"
    )
    if not path.is_file():
        from kumite._league.signature_games import compute_ai_signature, compute_rules_signature

        signature = (
            compute_ai_signature(built_in_name) if built_in_name else compute_rules_signature()
        )
        path.parent.mkdir(exist_ok=True)
        with open_atomic(path) as file:
            file.write(signature.encode())
    return path.read_text("ascii")
