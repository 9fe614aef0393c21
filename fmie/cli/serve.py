"""`fmie serve`"""

from typing import Annotated

import typer

from fmie.cli.console import progress_display, say, say_sentences
from fmie.cli.options import Assignments


def serve(
    scenario: Annotated[
        str, typer.Argument(metavar="[SCENARIO]", help="A bundled name, a TOML file or a result folder.")
    ] = "priming",
    assignments: Assignments = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="[default: 8765, or any free one]")
    ] = None,
    open_browser: Annotated[bool, typer.Option("--open/--no-open", help="Open it in a browser.")] = True,
) -> None:
    """Steer the model live, in a browser. Needs the extra `viz`."""
    import webbrowser
    from threading import Thread

    from fmie.dashboard import server
    from fmie.scenario import load_scenario, parse_assignment

    def announce(address: str) -> None:
        say(f"The dashboard is at {address} and only this computer can reach it. Ctrl-C stops it.")
        if open_browser:  # some browsers return only when they are closed
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    server.require_extra()
    checked = load_scenario(scenario, dict(map(parse_assignment, assignments or [])))
    with server.listen(port) as listener:
        with progress_display() as progress:
            progress("Starting", 0)
            from fmie.dashboard.board import Board
            from fmie.dashboard.picture import frame_of
            from fmie.dashboard.settings import Settings
            from fmie.experiment.limits import check_limits
            from fmie.experiment.plan import how_inputs_were_read

            settings = Settings.read(checked)
            check_limits(settings.setup)
            # So that the first page does not wait for the layout or the compiler.
            frame_of(Board(settings))
        say_sentences(how_inputs_were_read(settings.setup))
        server.serve(settings, listener, announce)
