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
from fmie.tables.names import encode_names
from fmie.tables.table import Table, heading_key, matches
from fmie.tables.text import quoted
from fmie.topology.links import Links
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading
from fmie.topology.weights import WEIGHT_HEADINGS, check_weights, choose_weight, needs_weights, unclear_weight

ADJACENCY_HINT = 'If each row lists a memory and all its neighbours, set layout = "adjacency".'
_CUES = ("cue", "cues", "cueword", "stimulus")
_RESPONSES = ("target", "response", "targets", "responses", "targetword", "associate", "association")
_CONCEPTS = ("concept", "concepts", "exemplar")
_FEATURES = ("feature", "features", "property")
_END_HEADINGS = (
    (_CUES, _RESPONSES),
    (_CONCEPTS + _CUES, _FEATURES),
    (
        ("source", "src", "sourceid", "sourcenode"),
        ("target", "dst", "dest", "destination", "targetid", "targetnode"),
    ),
    (("from", "fromnodeid", "fromnode", "fromid"), ("to", "tonodeid", "tonode", "toid")),
    (("word", "prime"), _RESPONSES + _FEATURES),
    (("caller",), ("callee",)),
    (("ego",), ("alter",)),
    (("parent",), ("child",)),
    *(
        ((stem + "1", stem + "a"), (stem + "2", stem + "b"))
        for stem in ("word", "node", "item", "memory", "concept")
    ),
    (_CUES, ("r1", "response1", "asso1")),
)
_PEOPLE = ("participant", "participantid", "subject", "subjectid", "respondent", "responseid")
# What the Small World of Words writes where a person gave no answer.
_NO_ANSWER = "|NA|No more responses|Unknown word|#Missing|#Unknown"
# Unix times, yyyymmdd, and years.
_DATE_AS_NUMBER = r"\d{8,19}(\.\d+)?|(19|20)\d\d"


def end_columns(header: Sequence[str]) -> tuple[int, int] | None:
    """The source and target columns of a header that is known."""
    positions = {heading_key(heading): index for index, heading in reversed(list(enumerate(header)))}
    for ends in _END_HEADINGS:
        source, target = (next((positions[key] for key in keys if key in positions), None) for keys in ends)
        if source is not None and target is not None:
            return source, target
    return None


def mentions(table: Table, names: Sequence[str]) -> bool:
    """Whether any of the names is in the first two columns."""
    return any(pc.any(pc.is_in(column, pa.array(names))).as_py() for column in table.columns[:2])


def read_edge_list(table: Table, options: TopologyOptions) -> Links:
    """The links below a table's header, if it has one."""
    source, target = _ends(table, options)
    if not options.columns and options.weight is None and (answers := _answers(table, source, target)):
        table, source, target = answers, 0, 1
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
            table.as_numbers(cells),
            options,
            lambda at: (f"{table.path}, line {table.lines[at]}", cells[at].as_py()),
        )

    keys = [heading_key(table.label(index)) for index in range(table.width)]
    if keys[source] in _CUES and keys[target] not in _FEATURES:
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
    # Among further numbers, only the format (no header) or a pair of headings tells the ends.
    pair = " ".join(keys[index] for index in free[:2])
    paired = table.header and re.fullmatch(r"i j|u v|a b|x y|\d+ \d+|row col(umn)?|(.*)[1a] \2[2b]", pair)
    by_format = table.header is None and not text and not table.blank(table.width - 1).any()
    if len(free) == 2 or (len(free) > 2 and (by_format or paired)):
        return free[0], free[1]
    other = 'If it is a matrix, set layout = "matrix".' if table.header and len(text) < 2 else ADJACENCY_HINT
    raise table.problem(
        0,
        f"it is not clear which two of {table.labels()} hold the ends of a link. "
        f'Head them "source" and "target", or name them with the option columns. {other}',
    )


def _answers(table: Table, cue: int, target: int) -> Table | None:
    """People's own answers to cues, as a list of links that weigh 1 each. None for any other table."""
    keys = [heading_key(table.label(index)) for index in range(table.width)]
    if keys[cue] not in _CUES or keys[target] == "target" or table.headed(*WEIGHT_HEADINGS) is not None:
        return None
    if keys[target].endswith("1"):
        answers = [at for at, key in enumerate(keys) if re.fullmatch(rf"{keys[target][:-1]}\d+", key)]
    elif table.headed(*_PEOPLE) is not None:
        answers = [target]
    else:
        return None
    table = table.without(table.header or [])
    rows = np.repeat(np.arange(len(table)), len(answers))
    stacked = pa.chunked_array([chunk for at in answers for chunk in table.columns[at].chunks], pa.string())
    given = stacked.take(rows + len(table) * np.tile(np.arange(len(answers)), len(table)))
    columns = [table.columns[cue].take(rows), given, pa.chunked_array([pa.repeat("1", len(rows))])]
    header = [table.label(cue), ", ".join(map(table.label, answers)), "count"]
    if (missing := matches(given, _NO_ANSWER)).all():
        raise InputError(f"{table.path} holds cues but no answers. Export it again.")
    note = f"Each answer counts 1. Skipped {counted(int(missing.sum()), 'cell')} without one, such as NA."
    table = replace(table, columns=columns, lines=table.lines[rows], header=header)
    return replace(table.keep(~missing), notes=[*table.notes, note])


def _weight_column(table: Table, ends: tuple[int, int], options: TopologyOptions) -> int | None:
    named = options.weight if options.weight is not None else next(iter((options.columns or ())[2:]), None)
    if named is not None:
        if table.find(named) in ends:
            raise InputError(f"{table.path}: column {named!r} holds names, not weights. Name another.")
        return table.find(named)
    if options.holds_rates and (rates := table.headed("rate", "rates")) is not None:
        return rates
    others = [index for index in range(table.width) if index not in ends]
    if table.header and not table.header[0] and 0 in others:
        others.remove(0)
    labels = [table.label(index) for index in others]

    def numeric(at: int) -> bool:
        return needs_weights(options) and table.is_numeric(others[at])

    # Without headings the format says that one further number is the weight, unless it looks like a date.
    unnamed = all(re.fullmatch(r"(column|v|x|var)?\d+", heading_key(label)) for label in labels)
    if unnamed and len(numbers := [others[at] for at in range(len(others)) if numeric(at)]) == 1:
        if all(re.fullmatch(_DATE_AS_NUMBER, cell) for cell in table.sample(numbers[0])):
            raise unclear_weight([table.label(numbers[0])], f"{table.path} may give each link a time")
        return numbers[0]
    found = choose_weight(labels, numeric, str(table.path))
    return None if found is None else others[found]


def _only_links(table: Table, source: int, target: int, weight: int | None) -> tuple[Table, Flags]:
    """Drop repeated headers, units, totals and footnotes; mark rows that hold one name and no link."""
    if table.header:
        rest = table.without(table.header)
        # In two columns, "cue,target" is a real link if either word has other links.
        if table.width > 2 or len(rest) == len(table) or not mentions(rest, table.header):
            table = rest
    if not len(table):
        raise InputError(f"{table.path} has no rows below its header. Export it again.")
    table = table.without_margins(source, target)
    no_source, no_target = table.blank(source), table.blank(target)
    extra = np.zeros(len(table), bool)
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
