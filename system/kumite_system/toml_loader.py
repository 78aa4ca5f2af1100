"""Parsing and validation of the TOML files that users write."""

import json
import tomllib
from typing import Any

from pydantic import BaseModel, ValidationError

from kumite_engine.errors import KumiteError

MAX_BYTES = 1 << 20


def parse_toml(data: bytes, source_name: object) -> dict[str, Any]:
    """Return the TOML table in `data`, with its top-level keys in lower case.

    Args:
        data: The file's contents, in UTF-8, UTF-16 or UTF-32.
        source_name: The file's name, for error messages.
    """
    if len(data) > MAX_BYTES:
        raise KumiteError(
            f"{source_name} is over the limit of {MAX_BYTES >> 20} MB", "limit_exceeded"
        )
    try:
        text = data.decode(json.detect_encoding(data))
        table = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError:
        raise KumiteError(
            f"{source_name} is not Unicode text. Save it as UTF-8", "invalid_file"
        ) from None
    except (ValueError, RecursionError) as error:
        raise KumiteError(f"{source_name} is not valid TOML: {error}", "invalid_file") from None
    fields = {key.lower(): value for key, value in table.items()}
    if len(fields) < len(table):
        raise KumiteError(
            f"{source_name} has two keys that differ only in letter case", "invalid_file"
        )
    return fields


def validate_model[M: BaseModel](model: type[M], fields: dict[str, Any], source_name: object) -> M:
    """Return an instance of `model` built from `fields`.

    Raises:
        KumiteError: If a field is invalid. The message names `source_name` and the field.
    """
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first_error = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    description = first_error["msg"].removeprefix("Value error, ")
    if first_error["type"] == "extra_forbidden":
        description = f"unknown key. The valid keys are {', '.join(model.model_fields)}"
    key_label = f", {first_error['loc'][0]}" if first_error["loc"] else ""
    raise KumiteError(f"{source_name}{key_label}: {description}", "invalid_setting")
