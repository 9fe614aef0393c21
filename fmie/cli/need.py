"""`fmie need`: the need of one memory."""

import json
from typing import Annotated

from typer import Option

from fmie import burrell
from fmie.burrell import DEFAULT_ALPHA, DEFAULT_B, DEFAULT_BETA, DEFAULT_V
from fmie.cli.console import progress_display, say
from fmie.support.errors import InputError


def need(
    at: Annotated[list[str], Option(metavar="TIMES", help="When to ask for need.")],
    uses: Annotated[list[str] | None, Option(metavar="TIMES", help="When the memory was used.")] = None,
    revivals: Annotated[list[str] | None, Option(metavar="TIMES", help="Its known revivals.")] = None,
    coupling: Annotated[float, Option(metavar="K", help="The chance that a known revival is real.")] = 1,
    v: Annotated[
        float, Option("--v", metavar="V", help="The shape of desirability's Gamma prior.")
    ] = DEFAULT_V,
    b: Annotated[float, Option("--b", metavar="B", help="Its rate: mean desirability is v/b.")] = DEFAULT_B,
    alpha: Annotated[float, Option(metavar="A", help="Mean decay is 1/alpha.")] = DEFAULT_ALPHA,
    beta: Annotated[float, Option(metavar="R", help="The rate of unseen revivals.")] = DEFAULT_BETA,
    posterior: Annotated[
        bool, Option("--posterior", help="Add the log-likelihood, and the mean desirability and decay.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Compute the need of one memory: its expected uses per time unit.

    TIMES count from the memory's creation and are separated by commas, as in: fmie need --uses 1,2 --at 32
    """
    history, times, revived = _times("--uses", uses), _times("--at", at), _times("--revivals", revivals)
    if not times:
        raise InputError("--at needs at least one time, as in --at 32.")
    prior = {"coupling": coupling, "v": v, "b": b, "alpha": alpha, "beta": beta}
    with progress_display() as progress:
        progress("Computing need", 0)
        if posterior:
            found = burrell.posterior(history, times, revivals=revived, **prior)._asdict()
        else:
            found = {"need": burrell.need(history, times, revivals=revived, **prior)}
    if as_json:
        say(json.dumps({"at": times} | {name: values.tolist() for name, values in found.items()}, indent=2))
        return
    columns = [["at", *(f"{time:.12g}" for time in times)]]
    columns += [[name, *(f"{value:.5g}" for value in values)] for name, values in found.items()]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        say("  ".join(map(str.rjust, row, widths)))


def _times(flag: str, given: list[str] | None) -> list[float]:
    try:
        return [float(word) for word in " ".join(given or ()).replace(",", " ").split()]
    except ValueError as error:
        raise InputError(f"{flag} takes numbers separated by commas, such as 1,2.5,30 ({error}).") from None
