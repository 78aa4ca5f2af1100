"""Wraps an unmodified FightingICE 4 jar as a kumite `AI`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jpype

from kumite_clients.bridges.java.frame_converter import JavaFrameConverter
from kumite_clients.bridges.java.jvm import create_game_data, get_java_class, start_jvm
from kumite_clients.bridges.keys import convert_key
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Keys
from kumite_engine.match import Briefing
from kumite_engine.results import GameResult, RoundResult, swap_if


class JavaError(Exception):
    """A jar has thrown an exception, or is not a FightingICE 4 entry."""

    __module__ = "builtins"  # A traceback then prints the name without a module.


@contextmanager
def _translate_java_errors(jar_path: Path) -> Iterator[None]:
    """Print the stack trace of a Java exception, and raise its root cause as a `JavaError`."""
    try:
        yield
    except jpype.JException as error:
        sys.stderr.write(str(error.stacktrace()))
        while error.getCause() is not None:
            error = error.getCause()
        error_name, message = str(error.getClass().getSimpleName()), str(error.getMessage() or "")
        if error_name not in ("ClassNotFoundException", "NoClassDefFoundError"):
            raise JavaError(f"{error_name}: {message}") from None
        raise JavaError(  # The message of these two exceptions is the name of the missing class.
            f"{jar_path.name} has no class {message}; the jar must have the name of its AI's class"
            if message == jar_path.stem
            else f"{jar_path.name} needs the class {message}; put its library in FightingICE's lib"
        ) from None


def _find_control_parameters(java_ai: Any) -> list[bool]:
    """Return whether each parameter of ``getInformation`` is the control flag, and not a frame.

    FightingICE has had four signatures of that method. Two of them also take an undelayed frame,
    for which the adapter passes the delayed frame again. If the class has several, one without an
    undelayed frame is preferred.
    """
    signatures = [
        [bool(parameter_type.isPrimitive()) for parameter_type in method.getParameterTypes()]
        for method in java_ai.getClass().getMethods()
        if method.getName() == "getInformation" and not method.getDeclaringClass().isInterface()
    ]
    if not signatures:
        raise JavaError("the jar's class has no getInformation, so it is not a FightingICE 4 AI")
    return next(
        (signature for signature in ([False, True], [False]) if signature in signatures),
        signatures[0],
    )


class JarAdapter(AI):
    """Plays the AI in a jar. Creating an adapter changes the process's working directory.

    Args:
        jar_path: The jar, which contains a class of the same name.
        data_directory: The directory that the jar sees as ``data/aiData``.

    Attributes:
        java_ai: The Java object that plays the current game.
    """

    def __init__(self, jar_path: Path, data_directory: Path) -> None:
        self._jar_path = jar_path
        link_path = start_jvm() / "data" / "aiData"
        if not link_path.is_symlink():
            (data_directory / jar_path.stem).mkdir(parents=True, exist_ok=True)
            link_path.symlink_to(data_directory, target_is_directory=True)

    def game_start(self, game: Briefing) -> None:
        """Create a new instance of the jar's class, and initialise it for `game`."""
        characters = swap_if((game.character, game.opponent_character), game.side)
        names = swap_if((self._jar_path.stem, "opponent"), game.side)
        with _translate_java_errors(self._jar_path):
            game_data, java_fighters = create_game_data(characters, game.hp, names)
            self._converter = JavaFrameConverter(characters, java_fighters)
            self.java_ai = self._create_java_ai()
            self._control_parameters = _find_control_parameters(self.java_ai)
            self.java_ai.initialize(game_data, game.side == 0)

    def _create_java_ai(self) -> Any:
        """Return an instance from a new class loader, so that each game has fresh static state."""
        jar_url = get_java_class("java.io.File")(str(self._jar_path)).toURI().toURL()
        loader = get_java_class("java.net.URLClassLoader")(
            [jar_url], get_java_class("struct.Key").class_.getClassLoader()
        )
        return loader.loadClass(self._jar_path.stem).getDeclaredConstructor().newInstance()

    def act(self, observation: Observation) -> Keys:
        """Pass `observation` to the jar, and return the keys that the jar presses."""
        with _translate_java_errors(self._jar_path):
            frame = self._converter.convert_state(observation.state, observation.round)
            self.java_ai.getInformation(
                *(
                    observation.control if is_control else frame
                    for is_control in self._control_parameters
                )
            )
            self.java_ai.processing()
            return convert_key(self.java_ai.input())

    def round_end(self, result: RoundResult) -> None:
        """Pass P1's HP, P2's HP and the number of frames in `result` to the jar."""
        with _translate_java_errors(self._jar_path):
            self.java_ai.roundEnd(*swap_if(result.hp, self.game.side), result.frames)

    def game_end(self, result: GameResult) -> None:
        """Close the jar's instance. FightingICE 4 does not pass it the `result`."""
        with _translate_java_errors(self._jar_path):
            self.java_ai.close()
