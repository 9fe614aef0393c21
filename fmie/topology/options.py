"""How a graph is read and cut. Light to import, because the scenario schema builds on it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from fmie.support.checks import as_whole, refusal
from fmie.support.errors import InputError
from fmie.support.fields import Names, NonNegative, Share, Whole, checked_by, one_of
from fmie.tables.kinds import GML, PAJEK, TEXT_TABLE, WORKBOOK, XML, kind_of
from fmie.tables.options import Column, Columns, TableOptions, idle_for_files
from fmie.topology.sources import is_named, is_random, source_files


def _as_features(name: str, value: Any) -> int | str:
    if isinstance(value, str) and not value.isdecimal() and value != "all":
        raise refusal(name, 'a whole number or "all"', value)
    return value if isinstance(value, str) and value == "all" else as_whole(name, value, least=1)


class TopologyOptions(TableOptions):
    """The keywords of `load_topology`, which are also the keys of a scenario's [topology] table."""

    holds_rates: ClassVar[bool] = False

    damping: Share = Field(0.85, description="PageRank's chance of following a link")
    weighted: bool = Field(True, description="false ignores the weights")
    directed: bool | None = Field(None, description="whether links have a direction, for PageRank")
    seed: Whole = Field(0, description="for generated graphs and for drawing features")

    columns: Columns | None = Field(
        None, description="an edge list's source, target and (optionally) weight columns"
    )
    weight: Column | None = Field(None, description="the column or link attribute that holds the weights")
    layout: Annotated[str, one_of("edges", "matrix", "features", "adjacency")] | None = Field(
        None, description="what a table holds"
    )

    min_weight: NonNegative | None = Field(None, description="drop links lighter than this")
    concepts: Names = Field((), description="keep these concepts and a random draw of their features")
    features: Annotated[int | Literal["all"], checked_by(_as_features)] = Field(
        10, description='how many features to draw for each of `concepts`, or "all"'
    )
    around: Names = Field((), description="keep these memories and their neighbourhood")
    radius: Whole = Field(1, description="how many links the neighbourhood of `around` reaches")
    largest_component: bool = Field(False, description="keep only the largest component")

    def idle(self, source: object) -> dict[str, str]:
        """The options that cannot act on this source, each with the reason. Its files need not exist."""
        kinds = _kinds(source)
        reasons = idle_for_files(kinds)
        tables = kinds & {TEXT_TABLE, WORKBOOK}
        if not tables:
            reasons |= dict.fromkeys(("layout", "header", "columns"), "the graph is not read from a table")
        elif self.layout not in (None, "edges"):
            keys = ("columns", "header") if self.layout == "adjacency" else ("columns",)
            reasons |= dict.fromkeys(keys, f"layout is {self.layout!r}")
        # Only a networkx graph has edges, and one given in Python may be known here by a stand-in.
        is_networkx = source.startswith("<") if isinstance(source, str) else hasattr(source, "edges")
        if "columns" in reasons and not (is_networkx or kinds & {XML, GML, PAJEK}):
            reasons["weight"] = "the source has no columns or attributes to choose from"
        if self.directed and isinstance(source, str) and is_named(source):
            reasons["directed"] = f"each link of {source} runs both ways"
        if not self.around:
            reasons["radius"] = "around is not set. Name the memories whose neighbourhood to keep"
        if not self.concepts:
            reasons["features"] = "concepts is not set. Name the concepts whose features to draw"
        if not is_random(source) and (not self.concepts or self.features == "all"):
            reasons["seed"] = "neither the graph nor its features are drawn at random"
        return reasons

    def idle_for_rates(self, source: object) -> dict[str, str]:
        """As `idle`, for `meetings.matrix`, which is read like a graph but never cut or reweighted."""
        kept = {*TableOptions.model_fields, "damping", "columns", "weight", "layout"}
        others = [key for key in type(self).model_fields if key not in kept]
        return self.idle(source) | dict.fromkeys(others, "meetings.matrix replaces the topology")


class RateOptions(TopologyOptions):
    """For a source that holds meeting rates. They are used as written, so a reader fills nothing in."""

    holds_rates: ClassVar[bool] = True


def _kinds(source: object) -> set[str]:
    with suppress(InputError):
        return set(map(kind_of, source_files(source)))
    entries = source if isinstance(source, list | tuple) else [source]
    return {kind_of(Path(entry)) for entry in entries if isinstance(entry, str | os.PathLike)}
