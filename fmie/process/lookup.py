"""The memories that a part of a scenario names."""

from collections.abc import Iterable

from fmie.support.errors import InputError
from fmie.topology import Topology


def positions(topology: Topology, names: Iterable[str], where: str) -> list[int]:
    """Their places in the graph. The refusal of an unknown name starts with `where`."""
    try:
        return [topology.index(name) for name in names]
    except InputError as error:
        raise InputError(f"{where} {error}") from None
