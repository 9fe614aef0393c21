"""The table of commands, and what any of them does on bad input."""

from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from fmie.cli.animate import animate
from fmie.cli.console import say, warn
from fmie.cli.fit import fit
from fmie.cli.graph import graph
from fmie.cli.list import list_bundled
from fmie.cli.need import need
from fmie.cli.new import new
from fmie.cli.probe import probe
from fmie.cli.report import report
from fmie.cli.reproduce import reproduce
from fmie.cli.run import run
from fmie.cli.serve import serve
from fmie.cli.sweep import sweep
from fmie.support.errors import InputError

COMMANDS: dict[str, Callable[..., None]] = {
    "run": run,
    "probe": probe,
    "serve": serve,
    "report": report,
    "animate": animate,
    "sweep": sweep,
    "fit": fit,
    "list": list_bundled,
    "new": new,
    "graph": graph,
    "need": need,
    "reproduce": reproduce,
}


class Commands(TyperGroup):
    """Turns what a user can put right into one message and exit status 2."""

    def invoke(self, context: Any) -> Any:
        """Run the command."""
        try:
            return super().invoke(context)
        except InputError as error:
            problem = str(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            problem = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        except MemoryError:
            problem = "Memory ran out. Ask for fewer frames or a smaller graph, or lower --jobs."
        warn(f"Error: {problem}")
        raise typer.Exit(2)


app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"fmie {version('fmie')}")
        raise typer.Exit


@app.callback()
def fmie(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Simulate memory as a network. To begin, try: fmie run priming"""


for name, command in COMMANDS.items():
    app.command(name)(command)
