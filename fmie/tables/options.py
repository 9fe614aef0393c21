"""How tables and use logs are read. Light to import, because the scenario schema builds on it."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

# A column is given by its header, or by its position counted from 1.
Column = str | int
TimeUnit = Literal["second", "minute", "hour", "day", "week", "month", "year"]


def as_tuple(value: object) -> object:
    if isinstance(value, str | int):
        return (value,)
    return tuple(value) if isinstance(value, list) else value


def _date_as_text(value: object) -> object:
    """TOML has dates of its own; as text they are written back and compared like any other."""
    return value.isoformat() if isinstance(value, date) else value


Moment = Annotated[float | str, BeforeValidator(_date_as_text)]


class TableOptions(BaseModel):
    """What any table may need to be told."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sheet: str | int | None = Field(None, description="a workbook's sheet, by name or position from 1")
    header: bool | None = Field(None, description="whether the first row names the columns")
    encoding: str = Field("utf-8", description="the text encoding, such as cp1252 or utf-16")


class LogOptions(TableOptions):
    """The keywords of `read_use_log`, which are also keys of a scenario's [uses] table."""

    start: Moment | None = Field(None, description="the time or date in the log that becomes time 0")
    end: Moment | None = Field(None, description="the last time or date of the log to use")
    unit: TimeUnit | None = Field(None, description="what dates count in; days unless given")
    day_first: bool | None = Field(None, description="whether 01/02/2020 is the first of February")
    time_format: str | None = Field(
        None, description='"number", "unix", "unix_ms", or a pattern such as "%d %b %Y"'
    )
    columns: Annotated[tuple[Column, ...], Field(min_length=2, max_length=2)] | None = Field(
        None, description="the time column and the memory column"
    )
