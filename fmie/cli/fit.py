"""`fmie fit`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from fmie.cli.console import progress_display, say, say_sentences


def fit(
    scenario: Annotated[
        str, typer.Argument(help="A scenario with a use log: a TOML file, a bundled name or a result folder.")
    ],
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in uses.log=my.csv. Repeatable."),
    ] = None,
    train: Annotated[float, typer.Option(metavar="SHARE", help="The share of the uses to fit on.")] = 0.7,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The output folder.  [default: a new one under results/]"),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Threads.  [default: all cores]")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier result in --out.")
    ] = False,
) -> None:
    """Fit the model to a use log, and test whether the network helps to predict it."""
    from fmie.scenario import load_scenario, parse_assignment
    from fmie.storage.publish import output_folder, unused_folder

    checked = load_scenario(scenario, dict(map(parse_assignment, assignments or [])))
    folder = unused_folder(f"{checked.name}-fit") if out is None else out.expanduser()
    with output_folder(folder, overwrite) as staging, progress_display() as progress:
        from fmie.fitting import run, wording

        found = run.fit(checked, train=train, jobs=jobs, progress=progress)
        progress("Saving", 0)
        found.write(staging)
    say_sentences(wording.opening(found))
    say("\n".join(["", *wording.tables(found), ""]))
    say_sentences(wording.findings(found))
    say()
    say_sentences([f"Saved in {folder}", f"To run the fitted scenario: fmie run {shlex.quote(str(folder))}"])
