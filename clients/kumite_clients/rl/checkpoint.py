"""Saves and loads a trained move prior, and finds the one that matches a character.

Users know a checkpoint as a table. Its file is a NumPy archive with the arrays of `ModelParameters`
and an array ``about``, which holds `CheckpointMetadata` as JSON. The field names of the pydantic
models here are therefore part of the file format.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.npyio import NpzFile
from pydantic import BaseModel, Field

from kumite_clients.rl.model_parameters import ModelParameters
from kumite_clients.rl.move_prior import MovePrior
from kumite_engine.characters.model import Character
from kumite_engine.errors import KumiteError
from kumite_protocol.limits import MB
from kumite_system.atomic_write import open_atomic
from kumite_system.sanitize import make_slug
from kumite_system.toml_loader import validate_model

BUNDLED_TABLE_DIRECTORY = Path(__file__).with_name("trained")
_FILE_SUFFIX = ".npz"
_FORMAT_VERSION = 1
_MAX_UNCOMPRESSED_MB = 64


class CharacterFingerprint(BaseModel):
    """Identifies a character by its move table."""

    #: Only for messages and file names.
    name: str
    #: A digest of the move table.
    moves: str = Field(pattern="^[0-9a-f]{32}$")

    @classmethod
    def from_character(cls, character: Character) -> Self:
        """Return the fingerprint of `character`."""
        move_table = [list(map(int, astuple(move))) for move in character.moves]
        digest = hashlib.sha256(json.dumps(move_table).encode()).hexdigest()[:32]
        return cls(name=character.name, moves=digest)


class TrainingConfig(BaseModel):
    """The settings and the progress of ``kumite train``, from which it can resume."""

    player: str
    opponents: list[str]
    #: The digest of the opponents' move table.
    opponent_moves: str
    hp: int | None
    #: The number of rounds in a game.
    rounds: int
    seed: int
    #: The learner's score in each round so far.
    scores: list[int] = []


class CheckpointMetadata(BaseModel):
    """What a checkpoint was trained on."""

    version: int = _FORMAT_VERSION
    character: CharacterFingerprint
    #: The characters of the opponents.
    against: list[CharacterFingerprint] = []
    #: The number of rounds learned from, in training and in matches.
    rounds: int = 0
    #: None unless ``kumite train`` wrote the checkpoint.
    course: TrainingConfig | None = None


@dataclass(frozen=True)
class Checkpoint:
    """The parameters of a move prior for one character, with their metadata."""

    metadata: CheckpointMetadata
    parameters: ModelParameters

    @classmethod
    def create_blank(cls, character: Character) -> Self:
        """Return an untrained checkpoint for `character`."""
        metadata = CheckpointMetadata(character=CharacterFingerprint.from_character(character))
        return cls(metadata, ModelParameters.from_prior(MovePrior()))

    def matches_character(self, character: Character) -> bool:
        """Return whether this checkpoint was trained on the move table of `character`."""
        return self.metadata.character.moves == CharacterFingerprint.from_character(character).moves

    def with_update(
        self, parameters: ModelParameters, opponent: Character, round_count: int
    ) -> Checkpoint:
        """Return a copy with the `parameters` from `round_count` more rounds against `opponent`."""
        fingerprints = (*self.metadata.against, CharacterFingerprint.from_character(opponent))
        field_updates = {
            "against": list(
                {fingerprint.moves: fingerprint for fingerprint in fingerprints}.values()
            ),
            "rounds": self.metadata.rounds + round_count,
        }
        return Checkpoint(self.metadata.model_copy(update=field_updates), parameters)

    def save(self, path: Path) -> None:
        """Write the checkpoint to `path` atomically."""
        json_bytes = np.frombuffer(self.metadata.model_dump_json().encode(), np.uint8)
        with open_atomic(path) as file:
            np.savez_compressed(
                file, about=json_bytes, allow_pickle=False, **self.parameters._asdict()
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Return the checkpoint in the file `path`.

        Raises:
            KumiteError: If the file is invalid, or has a newer format version.
        """
        with _open_checkpoint(path) as (metadata, arrays):
            parameters = ModelParameters(*(arrays[name] for name in ModelParameters._fields))
            parameters.validate_arrays()
        return cls(metadata, parameters)


@contextmanager
def _open_checkpoint(path: Path) -> Iterator[tuple[CheckpointMetadata, NpzFile]]:
    """Yield the metadata and the arrays. Any error in the block is reported as an invalid file."""
    file = path.open("rb")
    try:
        with file, NpzFile(file, allow_pickle=False) as arrays:
            assert arrays.zip is not None
            size_mb = sum(member.file_size for member in arrays.zip.infolist()) / MB
            if size_mb > _MAX_UNCOMPRESSED_MB:
                raise ValueError(
                    f"its uncompressed size is {size_mb:.1f} MB, "
                    f"and the limit is {_MAX_UNCOMPRESSED_MB} MB"
                )
            metadata = json.loads(arrays["about"].tobytes())
            if metadata["version"] > _FORMAT_VERSION:
                raise KumiteError(
                    f"{path} has format version {metadata['version']}, but this kumite reads only "
                    f"up to version {_FORMAT_VERSION}. Upgrade kumite",
                    "unsupported_version",
                )
            yield validate_model(CheckpointMetadata, metadata, path), arrays
    except KumiteError:
        raise
    except Exception as error:  # NumPy and zipfile raise many types, including tokenize's errors.
        raise KumiteError(f"{path} is not a valid table file: {error}", "invalid_file") from None


class CheckpointStore:
    """The checkpoints at `path`, either one file or a directory with a file for each character."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_file = path.is_file() or path.suffix.lower() == _FILE_SUFFIX

    def require_exists(self) -> None:
        """Raise `KumiteError` unless the store is a valid checkpoint file or a directory."""
        if self._is_file and self._path.exists():
            Checkpoint.load(self._path)
        elif not self._path.is_dir():
            raise KumiteError(
                f"table={self._path} does not exist. "
                "Create a table with kumite train, or add save=true to start an empty one",
                "not_found",
            )

    def find_checkpoint(self, character: Character) -> Checkpoint | None:
        """Return the checkpoint for `character`, or None if there is none."""
        path = self.get_path(CharacterFingerprint.from_character(character))
        return Checkpoint.load(path) if path.is_file() else None

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Write `checkpoint` to its character's file, and create the directory if necessary."""
        path = self.get_path(checkpoint.metadata.character)
        path.parent.mkdir(parents=True, exist_ok=True)
        checkpoint.save(path)

    @contextmanager
    def acquire_lock(self, character: Character, timeout_seconds: float = 0) -> Iterator[None]:
        """Lock the file for `character`. A writer must hold the lock before it reads the file.

        Raises:
            KumiteError: If another process still holds the lock after `timeout_seconds`.
        """
        from filelock import FileLock, Timeout

        path = self.get_path(CharacterFingerprint.from_character(character))
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(path.with_name(f".{path.stem}.lock")).acquire(timeout_seconds)
        except Timeout:
            raise KumiteError(
                f"another process is training {path}. Wait until it ends, or use another path",
                "in_use",
            ) from None
        with lock:
            yield

    def get_path(self, fingerprint: CharacterFingerprint) -> Path:
        """Return the path of the checkpoint for `fingerprint`, which may not exist yet.

        Raises:
            KumiteError: If two files match, or the store is one file for another character.
        """
        paths = [self._path] if self._is_file else sorted(self._path.glob(f"[!.]*{_FILE_SUFFIX}"))
        fingerprints = {
            path: _read_fingerprint(path)
            for path in paths
            if path.is_file() and self._is_checkpoint(path)
        }
        matching_paths = [
            path for path in fingerprints if fingerprints[path].moves == fingerprint.moves
        ]
        if len(matching_paths) > 1:
            raise KumiteError(
                f"{matching_paths[0]} and {matching_paths[1]} are both tables for the moves of "
                f"{fingerprint.name}. Give the path of one file instead of the directory",
                "ambiguous_input",
            )
        if self._is_file and fingerprints and not matching_paths:
            raise KumiteError(
                f"{self._path} is a table for {fingerprints[self._path].name}, and was trained on "
                f"moves that differ from those of this game's {fingerprint.name}. "
                "Give the path of another table file, or of a directory",
                "settings_changed",
            )
        if matching_paths or self._is_file:
            return (matching_paths or paths)[0]
        path = self._path / f"{make_slug(fingerprint.name)}{_FILE_SUFFIX}"
        # An existing file of this name belongs to a character with other moves.
        return path.with_stem(f"{path.stem}-{fingerprint.moves[:8]}") if path.exists() else path

    def _is_checkpoint(self, path: Path) -> bool:
        """Return False for an unrelated NumPy archive in a directory. A damaged file counts."""
        with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
            return self._is_file or "about.npy" in archive.namelist()
        return True


def _read_fingerprint(path: Path) -> CharacterFingerprint:
    with _open_checkpoint(path) as (metadata, _):
        return metadata.character
