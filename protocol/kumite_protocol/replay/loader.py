"""Loads a replay file of either format."""

from collections.abc import Sequence
from pathlib import Path

from kumite_engine.errors import KumiteError
from kumite_protocol.replay import dat_format, kumite_format
from kumite_protocol.replay.model import InvalidReplayError, Replay


def load_replay(
    path: Path | str,
    characters: Path | str | None = None,
    *,
    character: str | Sequence[str] | None = None,
    verify: bool = True,
) -> Replay:
    """Return the replay in a ``.kumite`` file or a FightingICE ``.dat`` file.

    Args:
        path: The file. Its contents determine the format, whatever its suffix.
        characters: For a ``.dat`` file, a directory with characters that are not imported.
        character: For a ``.dat`` file, ``NAME`` or ``NAME,NAME`` for the sides whose character the
            file does not name.
        verify: Whether to call `Replay.verify`. A replay that differs would show a wrong game.

    Raises:
        KumiteError: The file is invalid or does not verify, or a character cannot be found.
        OSError: The file cannot be read.
    """
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise InvalidReplayError("the path is not a regular file")
        if path.stat().st_size > kumite_format.MAX_BYTES:
            raise InvalidReplayError(
                f"the file exceeds the limit of {kumite_format.MAX_BYTES >> 20} MB"
            )
        file_bytes = path.read_bytes()
        # A file that ends within the magic string is reported as a truncated kumite replay.
        if kumite_format.MAGIC.startswith(file_bytes[: len(kumite_format.MAGIC)]):
            replay = kumite_format.decode_replay(file_bytes)
        else:
            directory = None if characters is None else Path(characters)
            replay = dat_format.decode_replay(file_bytes, directory, character)
        if verify:
            replay.verify()
    except KumiteError as error:
        raise type(error)(f"{path}: {error}", error.code) from None
    return replay
