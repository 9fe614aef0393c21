"""The command line. Each command parses, calls and prints, and imports what is slow only when it runs."""

import io
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a ± that the output's encoding lacks must not end a finished run.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from fmie.cli.app import app

        app(arguments, prog_name="fmie")
    except KeyboardInterrupt:
        sys.exit(130)
