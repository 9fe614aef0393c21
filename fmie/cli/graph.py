"""`fmie graph`: how a graph was read, cut down and exported."""

import csv
import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fmie.cli.console import progress_display, say, say_sentences, warn
from fmie.support.errors import InputError

# Remedies name a scenario's keys; here they are flags.
_FLAGS = {
    "set weighted = false": "pass --unweighted",
    "set header to true or false": "pass --header or --no-header",
    "Set header to true or false: true": "Pass --header or --no-header: the first",
    "set layout = ": "pass --layout ",
    "set encoding": "pass --encoding",
    "min_weight = ": "--min-weight ",
    "the option ": "--",
}


def graph(
    source: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...", help="A bundled name, a generator such as ring:50, or one graph's files."
        ),
    ],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of sentences.")] = False,
    top: Annotated[int, Option(min=0, metavar="N", help="How many memories to list by PageRank.")] = 10,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write the graph as .csv or .graphml.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Let --export replace a file.")] = False,
    damping: Annotated[
        float | None, Option(metavar="D", help="PageRank's damping, 0 to 1.  [default: 0.85]")
    ] = None,
    weighted: Annotated[bool, Option("--weighted/--unweighted", help="Use or ignore the weights.")] = True,
    directed: Annotated[
        bool | None, Option("--directed/--undirected", help="Whether PageRank follows links one way.")
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="FROM,TO[,WEIGHT]", help="An edge list's columns, by name or number.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="NAME", help="The column or attribute of weights.")] = None,
    layout: Annotated[
        str | None, Option(metavar="NAME", help="edges, matrix, features or adjacency.")
    ] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether row 1 names the columns.")
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="A workbook's sheet, by name or number.")
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding, if not UTF-8.")] = None,
    min_weight: Annotated[float | None, Option(metavar="W", help="Drop links lighter than this.")] = None,
    concepts: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Keep these concepts and random features of each.")
    ] = None,
    features: Annotated[
        str | None, Option(metavar="K", help="Features to draw per concept, or all.  [default: 10]")
    ] = None,
    around: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Keep these memories and their neighbourhood.")
    ] = None,
    radius: Annotated[
        int | None, Option(metavar="R", help="How many links it reaches.  [default: 1]")
    ] = None,
    largest_component: Annotated[
        bool, Option("--largest-component", help="Keep only that component.")
    ] = False,
    seed: Annotated[
        int | None, Option(metavar="S", help="For generators and --concepts.  [default: 0]")
    ] = None,
) -> None:
    """Show how a graph is read; cut it down; export it.

    Each reading or cutting option is also a key of a scenario's [topology] table. NAMES are separated by
    commas, with double quotes round a name that holds one.
    """
    from fmie.topology.description import describe, facts
    from fmie.topology.export import check_destination
    from fmie.topology.load import load_topology

    options: dict[str, Any] = {
        "damping": damping,
        "weighted": weighted,
        "directed": directed,
        "columns": _split([columns] if columns else None),
        "weight": weight,
        "layout": layout,
        "header": header,
        "sheet": sheet,
        "encoding": encoding,
        "min_weight": min_weight,
        "concepts": _split(concepts),
        "features": features,
        "around": _split(around),
        "radius": radius,
        "largest_component": largest_component,
        "seed": seed,
    }
    if export:
        check_destination(export, overwrite)
    with progress_display(compiles=False) as progress:
        progress("Reading the graph", 0)
        given = {key: value for key, value in options.items() if value is not None}
        try:
            topology = load_topology(source[0] if len(source) == 1 else source, **given)
        except InputError as error:
            raise InputError(_with_flags(str(error))) from None
        if export:
            progress("Exporting", 0.5)
            topology.save(export, overwrite=overwrite)
    if as_json:
        say(json.dumps(facts(topology, top), indent=2))
    else:
        sentences, ranking = describe(topology, top)
        say_sentences(sentences)
        for line in ranking:
            say(line)
    if export:
        (warn if as_json else say)(f"Wrote {export}.")


def _with_flags(message: str) -> str:
    for key, flag in _FLAGS.items():
        message = message.replace(key, flag)
    return message


def _split(values: list[str] | None) -> list[str] | None:
    rows = csv.reader(
        (value.replace("\n", " ").replace("\r", " ") for value in values or ()), skipinitialspace=True
    )
    return [name.strip() for row in rows for name in row] or None
