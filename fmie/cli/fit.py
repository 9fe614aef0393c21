"""`fmie fit`"""

import shlex
from types import ModuleType
from typing import Annotated

import typer

from fmie.cli.console import progress_display, say, say_sentences
from fmie.cli.options import Assignments, Jobs, Out, Overwrite


def fit(
    scenario: Annotated[
        str, typer.Argument(metavar="SCENARIO", help="A scenario that has a use log or lists.")
    ],
    train: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="The share to fit on: 0.7 of a log's uses, or 0.8 of the people."),
    ] = None,
    assignments: Assignments = None,
    out: Out = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit the model to a use log or to people's lists, and test whether the network helps."""
    from fmie.outputs.publish import output_folder, unused_folder
    from fmie.scenario import load_scenario, parse_assignment
    from fmie.support.files import user_path

    checked = load_scenario(scenario, dict(map(parse_assignment, assignments or [])))
    folder = unused_folder(f"{checked.name}-fit") if out is None else user_path(out)
    with output_folder(folder, overwrite) as staging, progress_display() as progress:
        from fmie.fitting.lists import wording as list_wording
        from fmie.fitting.logs import wording as log_wording
        from fmie.outputs.fit import fit as fit_scenario

        found = fit_scenario(checked, train=train, jobs=jobs, progress=progress)
        progress("Saving", 0)
        from fmie.outputs.fit_folder import write_fit

        write_fit(found, staging)
    wording: ModuleType = list_wording if checked.uses.lists else log_wording
    advice = (
        f"To follow a list across the graph, open {folder / 'report.html'}"
        if checked.uses.lists
        else f"To run the fitted scenario: fmie run {shlex.quote(str(folder))}"
    )
    say_sentences(wording.opening(found))
    say("\n".join(["", *wording.tables(found), ""]))
    say_sentences(wording.findings(found))
    say()
    say_sentences([f"Saved in {folder}", advice])
