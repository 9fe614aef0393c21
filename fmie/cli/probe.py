"""`fmie probe`"""

from typing import Annotated

import typer

from fmie.cli.console import progress_display, say, say_sentences
from fmie.cli.options import Assignments, Jobs, Out, Overwrite


def probe(
    trials: Annotated[
        str, typer.Argument(metavar="TRIALS", help="A table with a prime and a target in each row.")
    ],
    graph: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The norms or other graph.  [default: cat-dog]")
    ] = None,
    scenario: Annotated[
        str | None,
        typer.Option("--scenario", metavar="SCENARIO", help="The model.  [default: the preset 'words']"),
    ] = None,
    after: Annotated[str, typer.Option(metavar="1,2", help="The delays after the last prime.")] = "1",
    prime: Annotated[
        str, typer.Option(metavar="COLUMN", help="The primes; join several with ';'.")
    ] = "prime",
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The targets.")] = "target",
    control: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Unrelated primes to compare with.")
    ] = None,
    interval: Annotated[
        float, typer.Option(metavar="TIME", help="The time between the primes of a trial.")
    ] = 0,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Take means by it; repeat to cross.  [default: each with few values]"
        ),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Without targets, list so many most primed memories.  [default: 10]"
        ),
    ] = None,
    assignments: Assignments = None,
    out: Out = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Run a priming experiment from a table of trials."""
    from fmie.outputs.publish import output_folder, unused_folder
    from fmie.scenario import load_scenario, parse_assignment
    from fmie.support.errors import InputError
    from fmie.support.files import user_path

    changes = {"topology.source": graph if len(graph) > 1 else graph[0]} if graph else {}
    given = load_scenario(
        scenario or {"name": "probe"}, changes | dict(map(parse_assignment, assignments or []))
    )
    folder = unused_folder(f"{user_path(trials).stem}-probe") if out is None else user_path(out)
    with output_folder(folder, overwrite) as staging, progress_display() as progress:
        progress("Reading", 0)
        from fmie.experiment.trials import model, run, wording
        from fmie.experiment.trials.means import groupings
        from fmie.experiment.trials.table import read_trials

        table = read_trials(trials, prime, target, control)
        if top is not None and table.target is not None:
            raise InputError(
                f"--top is for trials without targets, and {trials} has a column {table.target!r}."
            )
        conditions = groupings(table, by)
        setup = model.prepare_trials(model.trial_scenario(given))
        if top is None:
            run.check_no_targets_are_overlooked(table, setup)
        found = run.run_trials(table, setup, after.split(","), interval, top or run.TOP, jobs, progress)
        progress("Saving", 0)
        from fmie.outputs.probe_folder import write_probe

        account = wording.account(given, setup, table, found, conditions)
        write_probe(found, account, staging)
    say_sentences(account.opening)
    say("\n".join(["", *account.tables]))
    say_sentences([*account.closing, f"Saved in {folder}"])
