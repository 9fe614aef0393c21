"""How tables and use logs are read. Light to import, because the scenario schema builds on it."""

from collections.abc import Mapping
from datetime import date
from numbers import Integral
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from fmie.support.errors import InputError, suggestion


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("true and false are not numbers or names")
    return int(value) if isinstance(value, Integral) else value


def _date_as_text(value: object) -> object:
    """TOML has dates of its own; as text they are written back and compared like any other."""
    return value.isoformat() if isinstance(value, date) else _not_a_flag(value)


def _known_encoding(name: str) -> str:
    try:
        " ".encode(name)
    except (LookupError, UnicodeError):
        raise ValueError('no text encoding has this name; try "utf-8", "cp1252" or "utf-16"') from None
    return name


Real = Annotated[float, BeforeValidator(_not_a_flag)]
Whole = Annotated[int, BeforeValidator(_not_a_flag)]
# A column or sheet is given by its name, or by its position counted from 1.
Column = Annotated[str | int, BeforeValidator(_not_a_flag)]
Moment = Annotated[float | str, BeforeValidator(_date_as_text)]
TimeUnit = Literal["second", "minute", "hour", "day", "week", "month", "year"]


class TableOptions(BaseModel):
    """What any table may need to be told."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    sheet: Column | None = Field(None, description="a workbook's sheet, by name or position from 1")
    header: bool | None = Field(None, description="whether the first row names the columns")
    encoding: Annotated[str, AfterValidator(_known_encoding)] = Field(
        "utf-8", description="the text encoding, such as cp1252 or utf-16"
    )

    @classmethod
    def checked(cls, options: Mapping[str, Any]) -> Self:
        try:
            return cls(**options)
        except ValidationError as errors:
            error = errors.errors()[0]
        key = str(error["loc"][0])
        if error["type"] == "extra_forbidden":
            known = suggestion(key, cls.model_fields) or f" The options are {', '.join(cls.model_fields)}."
            raise InputError(f"There is no option {key!r}.{known}")
        raise InputError(f"{key} = {options[key]!r}: {error['msg'].removeprefix('Value error, ')}.")


class LogOptions(TableOptions):
    """The keywords of `read_use_log`, which are also keys of a scenario's [uses] table."""

    start: Moment | None = Field(None, description="the time or date in the log that becomes time 0")
    end: Moment | None = Field(None, description="the last time or date of the log to use")
    unit: TimeUnit | None = Field(None, description="what dates count in; days unless given")
    day_first: bool | None = Field(None, description="whether 01/02/2020 is the first of February")
    time_format: str | None = Field(
        None, description='"number", "unix", "unix_ms", "excel", or a pattern such as "%d %b %Y"'
    )
    columns: Annotated[tuple[Column, ...], Field(min_length=2, max_length=2)] | None = Field(
        None, description="the time column and the memory column"
    )
