"""How tables and use logs are read. Light to import, because the scenario schema builds on it."""

from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fmie.support.checks import as_name, as_number, as_whole, refusal
from fmie.support.errors import InputError, suggestion
from fmie.support.fields import checked_by, one_of
from fmie.tables.kinds import WORKBOOK, XML, kind_of

SECONDS_IN = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86_400,
    "week": 7 * 86_400,
    "month": 30.4375 * 86_400,
    "year": 365.25 * 86_400,
}


def _as_column(name: str, value: Any) -> str | int:
    return as_name(name, value) if isinstance(value, str | bool) else as_whole(name, value)


def _as_moment(name: str, value: Any) -> float | str:
    """TOML has dates of its own; as text they are written back and compared like any other."""
    value = value.isoformat() if isinstance(value, date) else value
    return as_name(name, value) if isinstance(value, str) else as_number(name, value)


def _as_encoding(name: str, value: Any) -> str:
    try:
        " ".encode(value)
    except (LookupError, TypeError, ValueError):
        raise refusal(name, 'a text encoding such as "utf-8", "cp1252" or "utf-16"', value) from None
    return str(value)


Column = Annotated[str | int, checked_by(_as_column)]
"""A column or sheet, by its name or by its position counted from 1."""
Columns = Annotated[tuple[Column, ...], Field(min_length=2, max_length=3)]
Moment = Annotated[float | str, checked_by(_as_moment)]


class TableOptions(BaseModel):
    """What any table may need to be told."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    sheet: Column | None = Field(None, description="a workbook's sheet, by name or position from 1")
    header: bool | None = Field(None, description="whether the first row names the columns")
    encoding: Annotated[str, checked_by(_as_encoding)] = Field(
        "utf-8", description="the text encoding, such as cp1252 or utf-16"
    )

    @classmethod
    def checked(cls, options: Mapping[str, Any]) -> Self:
        """These options, or an InputError about the first that is wrong."""
        try:
            return cls(**options)
        except ValidationError as errors:
            error = errors.errors()[0]
        key = str(error["loc"][0])
        if error["type"] == "extra_forbidden":
            known = suggestion(key, cls.model_fields) or f" The options are {', '.join(cls.model_fields)}."
            raise InputError(f"There is no option {key!r}.{known}")
        if error["type"] == "value_error":
            raise InputError(f"{key} {error['ctx']['error']}")
        raise InputError(f"{key} = {options[key]!r}: {error['msg']}.")


def idle_for_files(kinds: Collection[str]) -> dict[str, str]:
    """Which of `sheet` and `encoding` cannot act on files of these kinds, and why."""
    reasons = {} if WORKBOOK in kinds else {"sheet": "no workbook is read"}
    if set(kinds) <= {WORKBOOK, XML}:
        reasons["encoding"] = "no plain text is read (workbooks and XML state their own)"
    return reasons


class LogOptions(TableOptions):
    """The keywords of `read_use_log`, which are also keys of a scenario's [uses] table."""

    start: Moment | None = Field(None, description="the time or date in the log that becomes time 0")
    end: Moment | None = Field(None, description="the last time or date of the log to use")
    unit: Annotated[str, one_of(*SECONDS_IN)] | None = Field(
        None, description="what dates count in; days unless given"
    )
    day_first: bool | None = Field(None, description="whether 01/02/2020 is the first of February")
    time_format: str | None = Field(
        None, description='"number", "unix", "unix_ms", "excel", or a pattern such as "%d %b %Y"'
    )
    columns: Columns | None = Field(None, description="the time, memory and (optionally) count columns")

    def idle(self, path: str | Path) -> dict[str, str]:
        """The options that cannot act on this log, each with the reason. `UseLog.idle` adds to them."""
        reasons = idle_for_files([kind_of(Path(path))])
        if self.time_format and not (isinstance(self.start, str) or isinstance(self.end, str)):
            reasons["day_first"] = "time_format says how the times are written"
        return reasons
