"""A live replicate as flat arrays and plain values, from which it goes on to the same numbers."""

import tomllib
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy import sparse

from fmie.abm.live import Live
from fmie.process.kernel.loop import LOG_ROOM
from fmie.process.kernel.rules import AgeRule
from fmie.process.kernel.state import ASSIGNED, EVENT
from fmie.process.setup import Setup, Uses
from fmie.scenario import Scenario
from fmie.scenario.values import AbsentRule
from fmie.support.errors import InputError
from fmie.topology import Reading, Topology
from fmie.topology.topology import compact

type Arrays = dict[str, np.ndarray]

_CSR = ("data", "indices", "indptr")


def take_snapshot(live: Live) -> tuple[dict[str, Any], Arrays]:
    """The values that fit in JSON, and the arrays."""
    live.refuse_if_busy("Saving the model")
    live.advance(live.time)
    simulation, setup, topology = live.simulation, live.setup, live.setup.topology
    values = {
        "scenario": setup.scenario.to_toml(),
        "replicate": live.replicate,
        "time": live.time,
        "rate": simulation.rate,
        "drawn_until": known if (known := simulation.environment.known_until.item()) < np.inf else None,
        "interventions": [change.model_dump(exclude_none=True) for change in simulation.interventions],
        "names": topology.names,
        "directed": topology.directed,
        "damping": topology.damping,
        "reading": asdict(topology.reading),
    }
    arrays = _fixed_size(live) | {"queued": simulation.given.uses, "drawn": simulation.environment.uses}
    arrays |= {"events": simulation.events, "pagerank": topology.pagerank, "b": setup.b}
    arrays |= {"given_memory": setup.given.memory, "given_time": setup.given.time}
    if topology.concepts is not None:
        arrays["concepts"] = topology.concepts
    if learning := simulation.learning:
        arrays |= {"lessons": learning.pairs(0), "last_used": learning.lessons.progress["previous"]}
    matrices = {
        "connectivity": topology.connectivity,
        "links": topology.links,
        "now": simulation.links.listed,
    }
    return values, arrays | {
        f"{name}_{part}": getattr(m, part) for name, m in matrices.items() for part in _CSR
    }


def restore_snapshot(values: dict[str, Any], arrays: Arrays, rule: AgeRule | None) -> Live:
    """Raises ValueError, KeyError or TypeError if the parts do not fit together."""
    scenario = Scenario.from_table(tomllib.loads(values["scenario"]))
    if rule is not None:
        scenario = scenario.changed({"meetings.rule": rule})
    elif isinstance(scenario.meetings.rule, AbsentRule):
        raise InputError(
            f"The model follows {scenario.meetings.rule}. Pass that function to load() as `rule`."
        )
    size = len(values["names"])
    connectivity, links, now = (_matrix(arrays, name, size) for name in ("connectivity", "links", "now"))
    pagerank, b = (arrays[name].astype(float).reshape(size) for name in ("pagerank", "b"))
    described = values["directed"], pagerank, float(values["damping"]), arrays.get("concepts")
    topology = Topology(values["names"], connectivity, links, *described, Reading(**values["reading"]))
    if scenario.duration is None or scenario.memory.age is None:
        raise ValueError("its scenario is incomplete")
    given = Uses(arrays["given_memory"], arrays["given_time"])
    live = Live(
        Setup(scenario, topology, None, scenario.duration, scenario.memory.age, b, given), values["replicate"]
    )

    simulation = live.simulation
    live.time = simulation.time = float(values["time"])
    for name, target in _fixed_size(live).items():
        np.copyto(target, arrays[name], casting="no")
    simulation.rate = float(values["rate"])
    if learning := simulation.learning:
        pairs, last = (arrays[name].astype(np.int64, casting="safe") for name in ("lessons", "last_used"))
        _check_within(pairs, 0, size)
        _check_within(last, -1, size)
        learning.replace(0, pairs.reshape(-1, 2))
        learning.lessons.progress["previous"] = last
    simulation.connect(live.setup.links(now))
    simulation.replan(list(Scenario.from_table({"interventions": values["interventions"]}).interventions))
    known = values["drawn_until"]
    simulation.environment.known_until[0] = np.inf if known is None else float(known)
    for feed, name in ((simulation.given, "queued"), (simulation.environment, "drawn")):
        feed.uses = _events(arrays[name], size)
        feed.ends[0] = len(feed.uses)
    events = _events(arrays["events"], size)
    simulation.reserve(len(events) + 2 * LOG_ROOM)
    simulation.log.events[: len(events)], simulation.log.size[0] = events, len(events)
    _check_positions(live)
    return live


def _fixed_size(live: Live) -> Arrays:
    simulation = live.simulation
    unheeded = {"unheeded_until": simulation.learning.lessons.unheeded_until} if simulation.learning else {}
    return simulation.state._asdict() | simulation.environment.source.arrays() | unheeded


def _matrix(arrays: Arrays, name: str, size: int) -> sparse.csr_array:
    matrix = sparse.csr_array(tuple(arrays[f"{name}_{part}"] for part in _CSR), shape=(size, size))
    matrix.check_format(full_check=True)
    _check_within(matrix.data, 0, np.inf)
    return compact(matrix)


def _events(events: np.ndarray, size: int) -> np.ndarray:
    events = events.astype(EVENT, casting="no").ravel()
    _check_within(events["memory"], 0, size)
    _check_within(events["source"], ASSIGNED, size)
    _check_within(events["time"], -np.inf, np.inf)
    return events


def _check_positions(live: Live) -> None:
    """The compiled loop does not check its indices, so none may come from a file unchecked."""
    simulation, size = live.simulation, len(live.setup.b)
    cursors = simulation.state.cursors
    for name in ("witness", "dissenter"):
        _check_within(cursors[name], 0, size)
    for name in ("meetings", "queued", "drawn", "frame"):
        _check_within(cursors[name], 0, 2**60)
    for name in ("rate", "clock_origin", "operational_origin"):
        _check_within(cursors[name], 0, np.inf)
    if not simulation.environment.source.is_sound():
        raise ValueError("the state of its environment is out of range")


def _check_within(values: np.ndarray, low: float, high: float) -> None:
    if not np.all((low <= values) & (values < high)):
        raise ValueError("a value is out of range")
