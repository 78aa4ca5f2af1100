"""A league's settings. The field names are the keys of ``league.toml``."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from kumite_engine.characters.registry import BUILT_IN_NAMES, scan_directory
from kumite_engine.constants import DEFAULT_HP, DEFAULT_ROUNDS
from kumite_engine.match import Hp, RoundCount, generate_seed
from kumite_protocol.constants import Clock
from kumite_server.league.results import Stage, StageFormat
from kumite_system.toml_loader import parse_toml, validate_model

_LOWERCASE_VALIDATOR = BeforeValidator(
    lambda setting: setting.strip().lower() if isinstance(setting, str) else setting
)
_SPLIT_VALIDATOR = BeforeValidator(
    lambda setting: setting.replace(",", " ").split() if isinstance(setting, str) else setting
)
_UNIQUE_VALIDATOR = AfterValidator(lambda names: list(dict.fromkeys(names)))
_FormatList = Annotated[
    list[Annotated[StageFormat, _LOWERCASE_VALIDATOR]],
    Field(min_length=1),
    _SPLIT_VALIDATOR,
    _UNIQUE_VALIDATOR,
]
_CharacterList = Annotated[
    list[Annotated[str, AfterValidator(lambda name: name.strip().upper())]],
    Field(min_length=1),
    _SPLIT_VALIDATOR,
    _UNIQUE_VALIDATOR,
]


class LeagueSettings(BaseModel):
    """Validated settings. `format` and `character` accept a list or a comma-separated string."""

    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    title: str | None = Field(None, max_length=200)
    format: _FormatList = [StageFormat.STANDARD]
    character: _CharacterList = [*BUILT_IN_NAMES]
    #: A directory of characters.
    characters: Path | None = None
    #: The number of games for each pair in each stage, or None for the format's default.
    games: int | None = Field(None, ge=1, le=100_000)
    rounds: RoundCount = DEFAULT_ROUNDS
    hp: Hp = DEFAULT_HP
    clock: Annotated[Clock | None, _LOWERCASE_VALIDATOR] = None
    seed: int = Field(default_factory=generate_seed)
    #: The AI that every entry plays in speedrunning.
    opponent: str = "mcts"
    #: `entries` and `trusted` are never stored, so they apply only to a run that gives them.
    entries: list[str] = Field([], exclude=True)
    trusted: bool = Field(False, strict=True, exclude=True)

    @model_validator(mode="after")
    def _set_default_characters(self) -> Self:
        if self.characters is not None and "character" not in self.model_fields_set:
            self.character = list(scan_directory(self.characters))
        return self

    @property
    def stages(self) -> list[Stage]:
        """Every combination of a format and a character."""
        return [
            Stage(stage_format, name) for stage_format in self.format for name in self.character
        ]

    def get_games_per_pair(self, stage: Stage) -> int:
        """Return the number of games that each pair plays in `stage`."""
        return self.games or (10 if stage.is_speedrun else 2)


def read_settings_file(path: Path) -> dict[str, Any]:
    """Return the settings that the file `path` gives, after validating them. It may be missing."""
    if not path.is_file():
        return {}
    fields = parse_toml(path.read_bytes(), path)
    if isinstance(character_directory := fields.get("characters"), str):
        fields["characters"] = (path.parent / character_directory).absolute()
    validate_model(LeagueSettings, fields, path)
    return fields
