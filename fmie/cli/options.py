"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in meetings.rate=2. Repeatable."),
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The output folder.  [default: a new one under results/]")
]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Threads.  [default: all cores]")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result in --out.")]
