"""A table with one link in each row."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.arrays import Flags, Ints
from fmie.support.errors import InputError
from fmie.support.wording import counted
from fmie.tables.table import NO_NUMBER, Table, encode_names, heading_key, looks_numeric
from fmie.tables.text import file_suffix, quoted
from fmie.topology.links import TOTALS, WEIGHT_HEADINGS, Links, check_weights, choose_weight, needs_weights
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading

_CUES = ("cue", "cues", "cueword", "stimulus")
_RESPONSES = ("target", "response", "targets", "responses", "targetword", "associate", "association")
_CONCEPTS = ("concept", "concepts", "exemplar")
_FEATURES = ("feature", "features", "property")
_END_HEADINGS = (
    (_CUES, _RESPONSES),
    (_CONCEPTS, _FEATURES),
    (
        ("source", "src", "sourceid", "sourcenode"),
        ("target", "dst", "dest", "destination", "targetid", "targetnode"),
    ),
    (("from", "fromnodeid", "fromnode", "fromid"), ("to", "tonodeid", "tonode", "toid")),
    (("word", "prime"), _RESPONSES + _FEATURES),
    (("ego",), ("alter",)),
    (("parent",), ("child",)),
    *(
        ((stem + "1", stem + "a"), (stem + "2", stem + "b"))
        for stem in ("word", "node", "item", "memory", "concept")
    ),
)


def end_columns(header: Sequence[str]) -> tuple[int, int] | None:
    """The source and target columns of a header that is known."""
    positions = {heading_key(heading): index for index, heading in reversed(list(enumerate(header)))}
    for sources, targets in _END_HEADINGS:
        source = next((positions[key] for key in sources if key in positions), None)
        target = next((positions[key] for key in targets if key in positions), None)
        if source is not None and target is not None:
            return source, target
    return None


def starts_with_header(table: Table) -> bool:
    """Whether a first row of unknown words names the columns, or is the first link."""
    first = table.row(0)
    if len(table) == 1 or file_suffix(table.path) == ".snet":
        return False
    body = table.with_header()
    numeric = [body.is_numeric(index) for index in range(table.width)]
    # R writes an empty heading above its row names, and pandas numbers columns that have no names.
    if not first[0] or (first == [str(index) for index in range(table.width)] and not any(numeric[:2])):
        return True
    for cell, is_numeric in zip(first, numeric, strict=True):
        key = heading_key(cell)
        if is_numeric and not looks_numeric(cell) and (key in WEIGHT_HEADINGS or key not in NO_NUMBER):
            return True
    if any(numeric) or _mentions(body, first[:2]):
        return False
    stems = [re.sub(r"\d+$", "", cell) for cell in (*first[:2], body.row(0)[0])]
    if stems[0] == stems[1]:
        return stems[0] != stems[2]
    raise table.problem(
        0,
        f"{quoted(first[0])} and {quoted(first[1])} may be column names or the first link. "
        'Name the columns "source" and "target", or set header to true or false.',
    )


def _mentions(table: Table, names: Sequence[str]) -> bool:
    """Whether any of the names is in the first two columns."""
    return any(pc.any(pc.is_in(column, pa.array(names))).as_py() for column in table.columns[:2])


def read_edge_list(table: Table, options: TopologyOptions) -> Links:
    source, target = _ends(table, options)
    weight = _weight_column(table, (source, target), options)
    table, alone = _only_links(table, source, target, weight)
    roles = {"source": source, "target": target} | ({} if weight is None else {"weight": weight})
    columns = {role: table.label(index) for role, index in roles.items()}
    reading = Reading(str(table.path), f"an edge list in {table.format}", columns, notes=table.notes)
    if table.header is None:
        reading.notes.append("There is no header: the first row is a link.")

    first, second = table.columns[source], table.columns[target]
    if alone.any():
        first = pc.if_else(table.blank(source), second, first)
        second = pc.if_else(alone, first, second)
    names, codes = encode_names(pa.chunked_array(first.chunks + second.chunks))
    del first, second
    names, (sources, targets) = _in_order_of_mention(names, codes.reshape(2, -1))
    named_first = np.bincount(sources[~table.blank(source)], minlength=len(names)) > 0
    table = table.keep(~alone)
    links = Links(names, sources[~alone], targets[~alone], None, reading)
    if weight is not None:
        cells = table.columns[weight]
        reading.weights = f"from {table.label(weight)}"
        links.weight = check_weights(
            table.numbers(cells),
            options,
            lambda at: (f"{table.path}, line {table.lines[at]}", cells[at].as_py()),
        )

    keys = [heading_key(table.label(index)) for index in range(table.width)]
    if keys[source] in _CUES:
        reading.direction = f"from {table.label(source)} to {table.label(target)}"
        links.directed = True
    if keys[target] in _FEATURES:
        links.concepts = named_first
    # Gephi gives the direction of each link in a column of its own.
    if "type" in keys:
        kinds = pc.utf8_lower(table.columns[keys.index("type")])
        if set(pc.unique(kinds).to_pylist()) <= {"directed", "undirected"}:
            return links.with_directions(pc.equal(kinds, "directed").to_numpy())
    return links


def _ends(table: Table, options: TopologyOptions) -> tuple[int, int]:
    if options.columns:
        source, target = map(table.find, options.columns[:2])
        if source == target:
            raise InputError(
                f"columns names {quoted(table.label(source))} twice. Give a source and a target."
            )
        return source, target
    if known := end_columns(table.header or []):
        return known
    keys = [heading_key(table.label(index)) for index in range(table.width)]
    free = [index for index, key in enumerate(keys) if key not in WEIGHT_HEADINGS]
    if table.header and len(free) > 2 and heading_key(table.header[0]) in ("", "unnamed0", "id", "index"):
        free.remove(0)
    text = [index for index in free if table.sample(index) and not table.is_numeric(index)]
    if len(text) == 2:
        return text[0], text[1]
    if len(free) == 2 or (len(free) > 2 and not text):
        return free[0], free[1]
    raise table.problem(
        0,
        f"it is not clear which two of {table.labels()} hold the ends of a link. "
        'Head them "source" and "target", or name them with the option columns.',
    )


def _weight_column(table: Table, ends: tuple[int, int], options: TopologyOptions) -> int | None:
    named = options.weight if options.weight is not None else next(iter((options.columns or ())[2:]), None)
    if named is not None:
        if table.find(named) in ends:
            raise InputError(f"{table.path}: column {named!r} holds names, not weights. Name another.")
        return table.find(named)
    others = [index for index in range(table.width) if index not in ends]
    if table.header and not table.header[0] and 0 in others:
        others.remove(0)
    found = choose_weight(
        [table.label(index) for index in others],
        lambda at: needs_weights(options) and table.is_numeric(others[at]),
        str(table.path),
    )
    return None if found is None else others[found]


def _only_links(table: Table, source: int, target: int, weight: int | None) -> tuple[Table, Flags]:
    """Drop repeated headers, units, totals and footnotes; mark rows that hold one name and no link."""
    if table.header:
        rest = table.without(table.header)
        # In two columns, "cue,target" is a real link if either word has other links.
        if table.width > 2 or len(rest) == len(table) or not _mentions(rest, table.header):
            table = rest
    if not len(table):
        raise InputError(f"{table.path} has no rows below its header. Export it again.")
    no_source, no_target = table.blank(source), table.blank(target)
    extra = np.zeros(len(table), bool)
    if len(table) > 1:
        last = table.row(-1)
        sums_up = any(heading_key(cell) in TOTALS for cell in last) and any(map(looks_numeric, last))
        extra[0] = no_source[0] and no_target[0] and not any(map(looks_numeric, table.row(0)))
        extra[-1] = (no_source[-1] or no_target[-1]) and sums_up
    # Text in the first column, set off below the table by an empty row, is a footnote.
    end = len(table) - int((~no_target[::-1]).argmax()) if source < target else len(table)
    if end < len(table) and table.lines[end] > table.lines[end - 1] + 1:
        extra[end:] |= (no_target if weight is None else table.blank(weight))[end:]
    incomplete = (no_source | no_target) & ~extra
    alone = (no_source != no_target) & ~extra & (~(no_source | no_target)).any()
    if weight is not None and alone.any():
        alone &= table.blank(weight)
    if (incomplete & ~alone).any():
        row = int((incomplete & ~alone).argmax())
        empty = table.label(source if no_source[row] else target)
        raise table.problem(row, f"the name in {empty} is missing. Fill it in, or delete the row.")
    notes = [f"Skipped line {line}, which is not a link." for line in table.lines[extra][:10]]
    if alone.any():
        rows = counted(int(alone.sum()), "row")
        notes.append(
            f"Took {rows} with one name as a memory but no link (first at line {table.lines[alone][0]})."
        )
    return replace(table.keep(~extra), notes=table.notes + notes), alone[~extra]


def _in_order_of_mention(names: list[str], ends: Ints) -> tuple[list[str], Ints]:
    first = np.full(len(names), ends.size, np.int32)
    for side in (0, 1):
        np.minimum.at(first, ends[side], np.arange(side, ends.size, 2, dtype=np.int32))
    order = np.argsort(first)
    return [names[index] for index in order.tolist()], np.argsort(order).astype(np.int32)[ends]
