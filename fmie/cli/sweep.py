"""`fmie sweep`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from fmie.cli.console import progress_display, say, say_sentences, warn
from fmie.cli.options import Assignments
from fmie.support.errors import InputError


def sweep(
    scenario: Annotated[str, typer.Argument(help="A bundled name, a TOML file, or a result folder.")],
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="KEY=V1,V2",
            help="A key and its values, as in meetings.rate=0.1,1,10. Ranges: seed=0..9, "
            "meetings.coupling=0..1:11, meetings.rate=0.1..10:5:log. Repeat it for a grid.",
        ),
    ],
    pair: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY,KEY",
            help="Varied keys whose values go together, first with first, and are not crossed.",
        ),
    ] = None,
    assignments: Assignments = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Keep a variable of each result whole, such as need or consensus_time."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The sweep's folder.  [default: one under results/]")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Local cores.  [default: all]")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start afresh rather than resume the sweep in the folder.")
    ] = False,
) -> None:
    """Run a scenario over a grid of values and compare them. The same command resumes it."""
    from fmie.scenario import load_scenario, parse_assignment
    from fmie.sweeps.values import parse_variations

    fixed, varied = dict(map(parse_assignment, assignments or [])), parse_variations(vary)
    for key in sorted(fixed.keys() & varied.keys()):
        raise InputError(f"{key} is given to both --set and --vary. Leave one out.")
    checked = load_scenario(scenario, fixed)
    with progress_display(compiles=False) as progress:
        from fmie.outputs.sweep_folder import (
            DATASET_FILE,
            TABLE_FILE,
            checked_folder,
            default_folder,
            run_in_folder,
        )
        from fmie.sweeps.plan import Plan

        plan = Plan(checked, varied, keep or (), [group.split(",") for group in pair or ()])
        folder = checked_folder(default_folder(plan) if out is None else out)
        plan.check(progress)
    # Dask would log a lost scheduler with a traceback, ahead of our own message.
    logging.getLogger("distributed.client").disabled = True
    with progress_display() as progress:
        from fmie.plots.sweeps import write_sweep_figures
        from fmie.sweeps.run import place_to_run
        from fmie.sweeps.wording import failure_report, preview, runaway_report, unkept_report

        try:
            with place_to_run(jobs, scheduler) as place:
                result, resumed, notes = run_in_folder(plan, place, folder, overwrite, progress)
        except KeyboardInterrupt:
            warn(f"Finished points are kept in {folder}. Repeat the command, without --overwrite, to resume.")
            raise
        progress("Drawing", 1)
        figures = [path.name for path in write_sweep_figures(result, folder) if path.suffix == ".png"]

    say(preview(result))
    say()
    earlier = f" ({resumed:,} of them finished earlier)" if resumed else ""
    files = ", ".join([DATASET_FILE, TABLE_FILE, *figures])
    say_sentences([f"Points: {plan.grid.size:,}{earlier}. Saved in {folder}: {files}.", *notes])
    say_sentences(unkept_report(result, plan.keep) + runaway_report(result))
    if result["failed"].any():
        warn(f"{failure_report(result)}\nRepeat the command to try those again.")
        raise typer.Exit(1)
