"""Converts and describes an AI's options, which are the parameters of its ``__init__``."""

import inspect
import os
from annotationlib import Format
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from kumite_clients.sdk.ai import AI
from kumite_engine.errors import KumiteError

#: The file in which a sandboxed process writes the result of `OptionReader.describe_options`.
DESCRIPTION_FILE = "options.json"


class OptionDescription(BaseModel):
    """What ``kumite tune`` needs to know about an option. It may come from a sandbox, as JSON."""

    model_config = ConfigDict(defer_build=True)

    #: None unless the default is a boolean or a number.
    default: bool | int | float | None = None
    is_integer: bool = False
    minimum: float | None = None
    maximum: float | None = None
    choices: list[str] | None = None
    #: False if the AI's name sets the option, or its class lists the option in `AI.untuned`.
    is_tuned_by_default: bool = True


def encode_options(options: dict[str, OptionDescription]) -> bytes:
    """Return `options` as the JSON contents of `DESCRIPTION_FILE`."""
    return TypeAdapter(dict[str, OptionDescription]).dump_json(options)


def decode_options(json_bytes: bytes) -> dict[str, OptionDescription]:
    """Return the descriptions in `json_bytes`. Invalid data raises pydantic's `ValidationError`."""
    return TypeAdapter(dict[str, OptionDescription]).validate_json(json_bytes)


class OptionReader:
    """Converts the text of options to constructor arguments.

    Args:
        ai_class: The class whose constructor takes the options.
        source_name: Identifies the AI in error messages.
        root: The directory that the value of a `Path` option is relative to.
    """

    def __init__(self, ai_class: type[AI], source_name: str, root: Path) -> None:
        self._ai_class = ai_class
        self._source_name = source_name
        self._root = root

    def _get_parameters(self, *, should_resolve_types: bool = True) -> dict[str, inspect.Parameter]:
        signature = inspect.signature(
            self._ai_class,
            eval_str=should_resolve_types,
            annotation_format=Format.VALUE if should_resolve_types else Format.FORWARDREF,
        )
        return dict(signature.parameters)

    def build_arguments(self, options: Mapping[str, str]) -> dict[str, Any]:
        """Return the constructor's keyword arguments for `options`.

        Raises:
            KumiteError: An option is unknown or invalid, or a required option is missing.
        """
        # An annotation may name a type that only a type checker imports, so the annotations are
        # evaluated only if there are options to convert.
        parameters = self._get_parameters(should_resolve_types=bool(options)).values()
        has_var_keyword = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
        named_parameters = {
            parameter.name: parameter
            for parameter in parameters
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        }
        arguments: dict[str, Any] = {}
        for name, option_text in options.items():
            if name not in named_parameters and not has_var_keyword:
                raise KumiteError(
                    f'{self._source_name} has no option "{name}"; '
                    f"it has {', '.join(named_parameters) or 'none'}",
                    "invalid_ai_option",
                )
            arguments[name] = (
                self._convert_text(option_text, named_parameters[name])
                if name in named_parameters
                else option_text
            )
        for name, parameter in named_parameters.items():
            if parameter.default is parameter.empty and name not in arguments:
                raise KumiteError(
                    f'{self._source_name} requires the option "{name}"; '
                    f"give it as in {self._source_name}:{name}=VALUE",
                    "invalid_ai_option",
                )
        return arguments

    def convert_option(self, name: str, option_text: str) -> Any:
        """Return `option_text` as the type of the option `name`, or raise `KumiteError`."""
        return self._convert_text(option_text, self._get_parameters()[name])

    def _convert_text(self, option_text: str, parameter: inspect.Parameter) -> Any:
        try:
            option_value = TypeAdapter(_get_type(parameter)).validate_python(option_text)
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
        except PydanticUserError:
            reason = "the option's type cannot be converted from text"
        else:
            # `Path.expanduser` raises an error for an unknown user, and this function does not.
            return (
                self._root / os.path.expanduser(option_value)  # noqa: PTH111
                if isinstance(option_value, Path)
                else option_value
            )
        raise KumiteError(
            f"{self._source_name}, option {parameter.name}={option_text}: {reason}",
            "invalid_ai_option",
        )

    def describe_options(self, options: Mapping[str, str]) -> dict[str, OptionDescription]:
        """Return a description of every option, by name.

        `options` are those that the AI's name sets. If one of them turns on a preset of the class,
        the preset's values replace the defaults.
        """
        parameters = self._get_parameters()
        for preset_name, defaults in getattr(self._ai_class, "presets", {}).items():
            if self.convert_option(preset_name, options.get(preset_name, "false")):
                for name, default in defaults.items():
                    parameters[name] = parameters[name].replace(default=default)
        untuned_names = {*options, *self._ai_class.untuned}
        return {
            name: _describe_parameter(parameter, name not in untuned_names)
            for name, parameter in parameters.items()
        }


def _get_type(parameter: inspect.Parameter) -> Any:
    """Return the annotation of `parameter`, or else the type of its default, or else `str`."""
    if parameter.annotation is not parameter.empty:
        return parameter.annotation
    is_untyped = parameter.default is None or parameter.default is parameter.empty
    return str if is_untyped else type(parameter.default)


def _describe_parameter(
    parameter: inspect.Parameter, is_tuned_by_default: bool
) -> OptionDescription:
    try:
        schema = TypeAdapter(_get_type(parameter)).json_schema()
    except PydanticUserError:
        schema = {}
    schema = schema.get("anyOf", [schema])[0]  # For an optional type, this selects the value's.
    return OptionDescription(
        default=parameter.default if isinstance(parameter.default, int | float) else None,
        is_integer=schema.get("type") == "integer",
        minimum=schema.get("minimum"),
        maximum=schema.get("maximum"),
        choices=list(map(str, schema["enum"])) if "enum" in schema else None,
        is_tuned_by_default=is_tuned_by_default,
    )
