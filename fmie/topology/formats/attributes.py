"""Graphs whose nodes and links carry attributes: networkx, GraphML, GEXF, GML and Pajek."""

import html
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from fmie.support.arrays import Floats
from fmie.support.errors import InputError, suggestion
from fmie.support.wording import counted
from fmie.tables.names import composed
from fmie.tables.table import heading_key
from fmie.tables.text import problem, quoted
from fmie.topology.links import Links
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading
from fmie.topology.weights import WEIGHT_HEADINGS, check_weights, choose_weight, needs_weights


def unescaped(text: str) -> str:
    """Text without references such as &#233;. Only one that ends in a semicolon counts: "R&D&copy" stays."""
    return re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def attribute_weights(
    attributes: Mapping[str, Mapping[int, Any]],
    count: int,
    options: TopologyOptions,
    reading: Reading,
    place: Callable[[int], str],
) -> Floats | None:
    """The weights among `attributes[name][link]`. A link that lacks the attribute has weight 1."""
    names = list(attributes)

    def numeric(index: int) -> bool:
        sample = [
            value for value in islice(attributes[names[index]].values(), 200) if not isinstance(value, bool)
        ]
        return bool(sample) and 2 * np.isfinite([_number(value) for value in sample]).sum() >= len(sample)

    if options.weight is not None:
        name = str(options.weight)
        if name not in attributes:
            hint = suggestion(name, names) or f" They have: {', '.join(names) or 'none'}."
            raise InputError(f"The links of {reading.source} have no attribute {name!r}.{hint}")
    elif (
        found := choose_weight(names, lambda at: needs_weights(options) and numeric(at), reading.source)
    ) is None:
        return None
    else:
        name = names[found]
    written = attributes[name]
    weight = np.ones(count)
    weight[list(written)] = [_number(value) for value in written.values()]
    reading.weights = f"the attribute {name!r}"
    if len(written) < count:
        reading.weights += f", and 1 for {counted(count - len(written), 'link')} without it"
    return check_weights(weight, options, lambda at: (place(at), written[at]))


@dataclass
class GraphFile:
    """What a parser has found in a file so far."""

    path: Path
    format: str
    nodes: dict[str, int] = field(default_factory=dict)
    node_values: dict[str, dict[int, str]] = field(default_factory=dict)
    ends: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    # For each link, unless the format does not say.
    directed: list[bool] | None = field(default_factory=list)
    link_values: dict[str, dict[int, str]] = field(default_factory=dict)
    # The attributes of links that change over time, each with a line at which it does.
    changing: dict[str, int] = field(default_factory=dict)

    def add_node(self, key: str | None, line: int) -> int:
        """Returns the node's place."""
        if key is None or key in self.nodes:
            fault = "has no id" if key is None else f"repeats the id {quoted(key)}"
            raise problem(self.path, line, f"this node {fault}. Give each node an id of its own.")
        return self.nodes.setdefault(key, len(self.nodes))

    def add_link(self, source: str | None, target: str | None, line: int, directed: bool = False) -> int:
        """Returns the link's place. Its nodes may come later."""
        if source is None or target is None:
            raise problem(self.path, line, "this link lacks its source or target. Give both.")
        self.ends += source, target
        self.lines.append(line)
        if self.directed is not None:
            self.directed.append(directed)
        return len(self.lines) - 1

    def links(self, options: TopologyOptions) -> Links:
        """The links of the whole file, with their weights and names."""
        weights = WEIGHT_HEADINGS if options.weight is None else [heading_key(str(options.weight))]
        for title, line in self.changing.items():
            if needs_weights(options) and heading_key(title) in weights:
                fault = f"{quoted(title)} changes over time. Export one moment, or set weighted = false."
                raise problem(self.path, line, fault)
        ends = np.array([self.nodes.get(end, -1) for end in self.ends], np.int32)
        if (ends < 0).any():
            at = int(ends.argmin())
            fault = f"no node has the id {quoted(self.ends[at])}. Add the node, or remove the link."
            raise problem(self.path, self.lines[at // 2], fault)
        reading = Reading(str(self.path), self.format)
        weight = attribute_weights(
            self.link_values,
            len(self.lines),
            options,
            reading,
            lambda at: f"{self.path}, line {self.lines[at]}",
        )
        concepts = np.zeros(len(self.nodes), bool)
        concepts[
            [at for at, flag in self.node_values.get("concept", {}).items() if flag.lower() == "true"]
        ] = True
        listed = Links(self._names(reading), ends[::2], ends[1::2], weight, reading)
        listed.concepts = concepts if concepts.any() else None
        return listed if self.directed is None else listed.with_directions(np.array(self.directed, bool))

    def _names(self, reading: Reading) -> list[str]:
        """Labels where the nodes have them, otherwise ids. Nodes that share a label stay apart."""
        ids = list(self.nodes)
        headings = {heading.lower(): heading for heading in self.node_values}
        for heading in (headings[key] for key in ("label", "name") if key in headings):
            labels = self.node_values[heading]
            given = [composed(labels.get(at, "").strip()) for at in range(len(ids))]
            names = [label or composed(key) for label, key in zip(given, ids, strict=True)]
            uses, labelled = Counter(names), Counter(given)
            # A label that most nodes share is a category.
            if 2 * len(uses) <= len(names) and max(labelled[name] for name in uses) > 1:
                continue
            names = [
                name if uses[name] == 1 or (label and labelled[label] == 1) else f"{name} ({key})"
                for name, label, key in zip(names, given, ids, strict=True)
            ]
            if len(set(names)) == len(names):
                reading.notes.append(f"Names are from the nodes' {heading!r}.")
                if shared := sum(count for count in uses.values() if count > 1):
                    reading.notes.append(f"{shared:,} nodes share a name with another, so ids are added.")
                return names
        return ids
