"""`fmie run`"""

from typing import Annotated

import typer

from fmie.cli.console import progress_display, say, say_sentences, warn
from fmie.cli.options import Assignments, Jobs, Out, Overwrite


def run(
    scenario: Annotated[
        str,
        typer.Argument(metavar="SCENARIO", help="A bundled name, a TOML file or a result to replay."),
    ],
    assignments: Assignments = None,
    out: Out = None,
    report: Annotated[bool, typer.Option(help="Draw the figures and report.html.")] = True,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Run a scenario, print a summary and save the result."""
    from fmie.outputs.publish import check_space, output_folder, unused_folder
    from fmie.outputs.run_folder import saved_summary, where_to_look, write_result
    from fmie.results.provenance import changed_versions
    from fmie.scenario import load_scenario, parse_assignment
    from fmie.support.files import user_path

    checked = load_scenario(scenario, dict(map(parse_assignment, assignments or [])))
    if changes := changed_versions(scenario):
        warn(
            f"Versions have changed since that result was made, so numbers may differ: {', '.join(changes)}."
        )
    folder = unused_folder(checked.name) if out is None else user_path(out)
    with output_folder(folder, overwrite) as staging:
        with progress_display(compiles=False) as progress:
            progress("Reading", 0)
            from fmie.experiment.limits import result_bytes
            from fmie.experiment.plan import how_inputs_were_read, plan_run, what_it_keeps

            setup = plan_run(checked)
            check_space(staging, result_bytes(setup))
        if reading := how_inputs_were_read(setup) + what_it_keeps(setup):
            say_sentences([*reading, ""])
        with progress_display() as progress:
            from fmie.experiment.run import run_setup

            result = run_setup(setup, jobs=jobs, progress=progress)
            failures = write_result(result, staging, report=report, progress=progress)
    say_sentences(saved_summary(folder))
    say()
    say_sentences(where_to_look(folder))
    for failure in failures:
        warn(failure)
    if failures:
        raise typer.Exit(1)
