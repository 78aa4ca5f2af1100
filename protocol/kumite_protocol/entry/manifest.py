"""The manifest ``kumite.toml``, which gives an entry's name and says how the entry runs."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import MANIFEST_FILENAME
from kumite_protocol.entry.ai_spec import AISpec
from kumite_system.toml_loader import parse_toml, validate_model

MAX_ENTRY_NAME_LENGTH = 100
_MAX_COMMAND_LENGTH = 8000


def _validate_printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError(f"{text!r} has a non-printable character")
    return text


def _validate_requirement(text: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        if Requirement(text).url is None:
            return text
    except InvalidRequirement:
        pass
    raise ValueError(f'expected a package on PyPI, such as "scipy>=1.14", got "{text}"')


_PrintableText = Annotated[str, AfterValidator(_validate_printable)]
_EntryName = Annotated[
    str,
    StringConstraints(min_length=1, max_length=MAX_ENTRY_NAME_LENGTH),
    BeforeValidator(
        lambda raw_value: " ".join(raw_value.split()) if isinstance(raw_value, str) else raw_value
    ),
    AfterValidator(_validate_printable),
]
_CommandArguments = Annotated[
    list[_PrintableText],
    Field(min_length=1),
    BeforeValidator(
        lambda raw_value: shlex.split(raw_value) if isinstance(raw_value, str) else raw_value
    ),
]


class Manifest(BaseModel):
    """The validated contents of a manifest. Exactly one of `ai` and `command` is set."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    #: The version of the manifest format.
    version: Literal[1] = 1
    name: _EntryName
    #: An AI's name as on the command line. A file's path is relative to the manifest.
    ai: _PrintableText | None = None
    #: The arguments that start a program that implements the protocol.
    command: _CommandArguments | None = None
    #: Requirement specifiers for pip.
    dependencies: list[Annotated[_PrintableText, AfterValidator(_validate_requirement)]] = Field(
        [], max_length=100
    )

    @model_validator(mode="after")
    def _validate_ai_or_command(self) -> Self:
        if (self.ai is None) == (self.command is None):
            raise ValueError('give either ai = "FILE.py" or command = ["PROGRAM", ...]')
        if len(self.ai or " ".join(self.command or [])) > _MAX_COMMAND_LENGTH:
            raise ValueError(f"ai or command is over {_MAX_COMMAND_LENGTH:,} characters")
        return self

    @property
    def spec(self) -> AISpec | None:
        """The parsed `ai`, or None for a command."""
        return None if self.ai is None else AISpec.parse(self.ai, None)

    def parse_spec(self, entry_path: Path) -> AISpec | None:
        """Return `spec`. If `ai` is invalid, raise a `KumiteError` that names `entry_path`."""
        try:
            return self.spec
        except KumiteError as error:
            raise KumiteError(
                f"{entry_path}, ai in {MANIFEST_FILENAME}: {error}", "invalid_entry"
            ) from None

    @classmethod
    def parse(cls, toml_bytes: bytes, source_name: object) -> Self:
        """Return the manifest in `toml_bytes`, or raise a `KumiteError` naming `source_name`."""
        try:
            return validate_model(cls, parse_toml(toml_bytes, source_name), source_name)
        except RecursionError:  # The parser of requirement markers is recursive.
            raise KumiteError(f"{source_name} is nested too deeply", "invalid_setting") from None

    def to_toml(self) -> bytes:
        """Return the manifest as UTF-8 TOML."""
        # A printable string, or a list of them, has the same syntax in JSON as in TOML.
        fields = self.model_dump(exclude_none=True).items()
        lines = (
            f"{field_name} = {json.dumps(field_value, ensure_ascii=False)}\n"
            for field_name, field_value in fields
        )
        return "".join(lines).encode()
