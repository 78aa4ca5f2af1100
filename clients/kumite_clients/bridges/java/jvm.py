"""Starts a headless Java virtual machine (JVM) with FightingICE's classes, and sets up a game."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import jpype.config

from kumite_engine.characters.model import Character
from kumite_engine.characters.parser import MOTION_FILE, SETTING_FILE, format_character
from kumite_engine.constants import DEFAULT_HP
from kumite_engine.errors import KumiteError
from kumite_protocol.entry.fightingice_paths import get_fightingice_home
from kumite_protocol.limits import MAX_MEMORY_BYTES, MB
from kumite_system.sanitize import make_slug

_JVM_OPTIONS = (
    f"-Xmx{MAX_MEMORY_BYTES // MB}m",
    "-Djava.awt.headless=true",
    # The JVM gets few threads of its own, and none that exit, so that the server can separate their
    # CPU time from the entry's.
    "-XX:+UseSerialGC",
    "-XX:-UseDynamicNumberOfCompilerThreads",
    "-XX:CICompilerCount=2",
    "-XX:-UsePerfData",
)


@cache
def start_jvm() -> Path:
    """Start the JVM once, and return the process's new temporary working directory.

    The working directory changes because jars open ``data/...`` by relative paths.

    Raises:
        KumiteError: If Java or FightingICE 4 is not installed.
    """
    fightingice_directory = get_fightingice_home()
    try:
        jvm_path = jpype.getDefaultJVMPath()
    except jpype.JVMNotFoundException, jpype.JVMNotSupportedException:
        raise KumiteError(
            "a Java entry needs Java 11 or later; install it, or set JAVA_HOME",
            "missing_dependency",
        ) from None
    working_directory = Path(tempfile.mkdtemp(prefix="kumite-java-"))
    atexit.register(shutil.rmtree, working_directory, ignore_errors=True)
    (working_directory / "data").mkdir()
    os.chdir(working_directory)
    jpype.config.destroy_jvm = False  # Destroying the JVM waits for threads that a jar has left.
    library_paths = sorted((fightingice_directory / "lib").rglob("*.jar"))
    classpath = list(map(str, [fightingice_directory / "FightingICE.jar", *library_paths]))
    jpype.startJVM(*_JVM_OPTIONS, jvmpath=jvm_path, classpath=classpath, interrupt=False)
    # At the default level, FightingICE logs the creation of each of its singletons.
    root_logger = get_java_class("java.util.logging.Logger").getLogger("")
    root_logger.setLevel(get_java_class("java.util.logging.Level").WARNING)
    try:
        get_java_class("setting.FlagSetting").enableWindow = False
    except TypeError, AttributeError:
        raise KumiteError(
            f"{fightingice_directory} does not contain FightingICE 4; "
            "pass --fightingice with the directory of FightingICE 4.5",
            "missing_dependency",
        ) from None
    return working_directory


@cache
def get_java_class(name: str) -> Any:
    """Return the Java class with the qualified `name`. The JVM must be running."""
    return jpype.JClass(name)


def create_game_data(
    characters: tuple[Character, Character], hp: int | None, names: tuple[str, str]
) -> tuple[Any, list[Any]]:
    """Configure FightingICE's global settings for a game, and load its characters.

    Args:
        characters: The characters of P1 and P2.
        hp: The starting HP, or None for the timed mode.
        names: The AI names of P1 and P2.

    Returns:
        The Java ``GameData``, and both ``fighting.Character`` objects at the start of a round.
    """
    characters_directory = start_jvm() / "data" / "characters"
    launch_setting, fighter_class = map(
        get_java_class, ("setting.LaunchSetting", "fighting.Character")
    )
    get_java_class("setting.FlagSetting").limitHpFlag = hp is not None
    launch_setting.maxHp, launch_setting.aiNames = [hp or DEFAULT_HP] * 2, list(names)
    launch_setting.characterNames = [character.name for character in characters]
    java_fighters = [fighter_class(), fighter_class()]
    for side, character in enumerate(characters):
        directory = characters_directory / make_slug(character.name)
        directory.mkdir(parents=True, exist_ok=True)
        motion_text, setting_text = format_character(character)
        # FightingICE skips a header row, and expects a last column that names a move's images.
        rows = "".join(f"{row},{row.partition(',')[0]}\n" for row in motion_text.splitlines())
        (directory / MOTION_FILE).write_text(f"motionName\n{rows}", "utf-8")
        (directory / SETTING_FILE).write_text(setting_text, "utf-8")
        java_fighters[side].initialize(directory.name, side == 0)
        java_fighters[side].roundInit()
    game_data = get_java_class("struct.GameData")(jpype.JArray(fighter_class)(java_fighters))
    return game_data, java_fighters
