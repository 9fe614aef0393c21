"""How a graph is read and cut. Light to import, because the scenario schema builds on it."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from fmie.tables.options import Column, Real, TableOptions, Whole


def _as_names(value: object) -> object:
    """One name may stand for a list of one, and the memories of generated graphs are named by numbers."""
    if isinstance(value, str | int):
        value = [value]
    if isinstance(value, list | tuple):
        return tuple(str(name) if type(name) is int else name for name in value)
    return value


Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]


class TopologyOptions(TableOptions):
    """The keywords of `load_topology`, which are also the keys of a scenario's [topology] table."""

    damping: Real = Field(0.85, ge=0, le=1, description="PageRank's chance of following a link")
    weighted: bool = Field(True, description="false ignores the weights")
    directed: bool | None = Field(None, description="whether links have a direction, for PageRank")
    seed: Whole = Field(0, ge=0, description="for generated graphs and for drawing features")

    columns: Annotated[tuple[Column, ...], Field(min_length=2, max_length=3)] | None = Field(
        None, description="an edge list's source, target and (optionally) weight columns"
    )
    weight: Column | None = Field(None, description="the column or link attribute that holds the weights")
    layout: Literal["edges", "matrix"] | None = Field(None, description="what a table holds")

    min_weight: Real | None = Field(None, ge=0, description="drop links lighter than this")
    concepts: Names = Field((), description="keep these concepts and a random draw of their features")
    features: Whole = Field(10, ge=1, description="how many features to draw for each of `concepts`")
    around: Names = Field((), description="keep these memories and their neighbourhood")
    radius: Whole = Field(1, ge=0, description="how many links the neighbourhood of `around` reaches")
    largest_component: bool = Field(False, description="keep only the largest component")
