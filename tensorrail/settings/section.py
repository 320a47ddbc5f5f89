"""The base of every block of settings, and the value types they share."""

import difflib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tensorrail.custom.files import is_custom_path


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, given: object) -> object:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise ValueError(f"unknown key {key!r}; {suggest(str(key), cls.model_fields)}")
        return given

    def _refuse_unless(self, in_use: object, needs: str, *keys: str) -> None:
        """A setting that would have no effect is a mistake."""
        for key in keys:
            if not in_use and getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"{key} has no effect without {needs}")


def suggest(word: str, choices: Collection[str]) -> str:
    """The end of a message about a word that is not among the choices."""
    near = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {near[0]!r}?" if near else f"the choices are: {', '.join(choices) or 'none yet'}"


def _as_text(value: object) -> object:
    """YAML reads a column named 2024, or a missing mark of 0, as a number."""
    return str(value) if type(value) in (int, float) else value


def _in_custom(path: str) -> str:
    if not is_custom_path(path):
        raise ValueError(f"should be a Python file in custom/, such as custom/my_code.py, found {path!r}")
    return Path(path).as_posix()


CustomPath = Annotated[str, AfterValidator(_in_custom)]
Text = Annotated[str, BeforeValidator(_as_text)]
Count = Annotated[int, Field(gt=0)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(gt=0, le=1)]
