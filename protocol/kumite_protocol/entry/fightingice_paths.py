"""Locates the user's installation of FightingICE, which Java entries need."""

import os
from pathlib import Path

from kumite_engine.errors import KumiteError
from kumite_protocol.environment import FIGHTINGICE_VARIABLE
from kumite_system.optional_dependencies import require_extra

#: The only parts of the installation that a Java entry can see.
FIGHTINGICE_RUNTIME_PATHS = ("FightingICE.jar", "lib")


def get_fightingice_home() -> Path:
    """Return the absolute path of the FightingICE installation.

    Raises:
        KumiteError: Java entries cannot run, because JPype or the installation is missing.
    """
    require_extra("java", "jpype")
    if not os.environ.get(FIGHTINGICE_VARIABLE):
        raise KumiteError(
            "a Java entry needs the directory of FightingICE 4: pass --fightingice DIR, "
            f"or set {FIGHTINGICE_VARIABLE}",
            "missing_dependency",
        )
    installation_directory = Path(os.environ[FIGHTINGICE_VARIABLE]).absolute()
    if missing_paths := [
        name for name in FIGHTINGICE_RUNTIME_PATHS if not (installation_directory / name).exists()
    ]:
        raise KumiteError(
            f"{installation_directory} is not a FightingICE directory: "
            f"it has no {missing_paths[0]}",
            "missing_dependency",
        )
    return installation_directory


def find_jar_data_directory(jar_path: Path) -> Path | None:
    """Return FightingICE's ``data/aiData`` if `jar_path` is in ``data/ai``, or else None."""
    jar_directory = jar_path.absolute().parent
    data_directory = jar_directory.parent / "aiData"
    return data_directory if jar_directory.name == "ai" and data_directory.is_dir() else None
