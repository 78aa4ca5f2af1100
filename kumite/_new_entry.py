"""Creating an entry from the files in ``entry_template``."""

from importlib.resources import files
from pathlib import Path

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import HUMAN_PLAYER_NAME, MANIFEST_FILENAME
from kumite_protocol.entry.ai_spec import BUILT_IN_AI_NAMES
from kumite_protocol.entry.manifest import Manifest
from kumite_system.atomic_write import is_partial_file, open_atomic
from kumite_system.toml_loader import validate_model


def write_template_entry(directory: Path) -> None:
    """Write a working entry in `directory`, and name the entry after that directory.

    Raises:
        KumiteError: The name is invalid or reserved, or `directory` holds anything but the files
            of an interrupted call. The manifest is written last, so a complete entry is refused.
    """
    name = directory.resolve().name
    manifest = validate_model(Manifest, {"name": name, "ai": "ai.py"}, directory)
    if name.lower() in (*BUILT_IN_AI_NAMES, HUMAN_PLAYER_NAME):
        raise KumiteError(
            f"{name} is the name of a built-in player. Choose another name", "name_conflict"
        )
    templates = {
        filename: (files("kumite") / "entry_template" / f"{filename}.txt").read_bytes()
        for filename in ("ai.py", "test_ai.py")
    }
    is_reusable = directory.is_dir() and all(
        is_partial_file(path)
        or (path.name in templates and path.read_bytes() == templates[path.name])
        for path in directory.iterdir()
    )
    if directory.exists() and not is_reusable:
        raise KumiteError(f"{directory} exists already. Choose another name", "already_exists")
    directory.mkdir(parents=True, exist_ok=True)
    for filename, content in (templates | {MANIFEST_FILENAME: manifest.to_toml()}).items():
        with open_atomic(directory / filename) as output_file:
            output_file.write(content)
