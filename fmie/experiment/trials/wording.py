"""A probed table in words: what was read, what was found, and which names were missing."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from fmie.experiment.plan import how_inputs_were_read
from fmie.experiment.trials.means import probe_means
from fmie.experiment.trials.table import BLANK, SEPARATOR, Trials
from fmie.process.setup import Setup
from fmie.scenario import Scenario
from fmie.support.wording import counted, number

_MOST_SHOWN, _MOST_ROWS = 12, 24
_MOST_COMPARISONS = 2_000_000
_FLOODED = 0.95


class Account(NamedTuple):
    """What the command prints and saves beside the trials."""

    opening: list[str]
    tables: list[str]
    closing: list[str]
    means: dict[tuple[str, ...], pd.DataFrame]
    missing: pd.DataFrame


def account(
    given: Scenario, setup: Setup, trials: Trials, found: pd.DataFrame, groupings: Sequence[tuple[str, ...]]
) -> Account:
    """`given` is the scenario as the user gave it."""
    delays, usable = found.after.unique(), found[found.ratio.notna()]
    first = found[(found.after == delays[0]) & (found["rank"] == 1 if trials.target is None else True)]
    missing, lost = missing_names(first.missing, setup.topology.names), int((first.missing != "").sum())
    opening = [
        *how_inputs_were_read(setup),
        *trials.notes,
        f"Probed {len(first) - lost:,} of {counted(len(first), 'trial')} "
        f"on {len(setup.topology):,} memories, under the preset {setup.scenario.preset!r}, "
        f"after {', '.join(f'{delay:g}' for delay in delays)}.",
    ]
    if given.uses.script:
        opening.append("The trials take the place of the scenario's uses.script.")
    means = {by: probe_means(found, by) for by in groupings} if len(usable) else {}
    if trials.target is None:
        tables = _most_primed(usable, trials.prime)
    elif len(usable) <= _MOST_SHOWN:
        tables = _trials(usable, trials)
    else:
        tables = [line for by, table in means.items() for line in _means(table, by)]
    closing = _missing(missing, lost) + _cautions(given, setup, usable, trials.target is not None)
    return Account(opening, tables, closing, means, missing)


def missing_names(cells: pd.Series, names: Sequence[str]) -> pd.DataFrame:
    """Each `name` that the graph lacks, the `trials` that it costs, and its `nearest` spellings."""
    counts = cells[cells != ""].str.split(SEPARATOR).explode().value_counts()
    spellings = {name.casefold(): name for name in names}
    by_initial: dict[str, list[str]] = {}
    for spelling in spellings:
        by_initial.setdefault(spelling[:1], []).append(spelling)
    is_cheap, left, nearest = len(counts) * len(names) <= _MOST_COMPARISONS, _MOST_COMPARISONS, []
    for word in counts.index.str.casefold() if len(counts) else ():
        near = list(spellings) if is_cheap else by_initial.get(word[:1], [])
        left -= len(near)
        close = _nearest(word, near) if left >= 0 and word != BLANK else []
        nearest.append(SEPARATOR.join(spellings[each] for each in close))
    return pd.DataFrame({"name": counts.index, "trials": counts.to_numpy(), "nearest": nearest})


def _nearest(word: str, known: list[str]) -> list[str]:
    """Two letters swapped come first, as difflib ranks them low."""
    swaps = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}
    return list(
        dict.fromkeys([*sorted(swaps.intersection(known)), *get_close_matches(word, known, 3, 0.65)])
    )[:3]


def _missing(missing: pd.DataFrame, lost: int) -> list[str]:
    if not lost:
        return []
    shown = [
        f"{name!r}" + (f" (nearest: {nearest.replace(SEPARATOR, ', ')})" if nearest else "")
        for name, _, nearest in missing.head(_MOST_SHOWN).itertuples(index=False)
    ]
    rest = f", and {len(missing) - len(shown):,} more in missing.csv" if len(missing) > len(shown) else ""
    return [
        f"Not in the graph, so that {counted(lost, 'trial has', 'trials have')} no values: "
        f"{', '.join(shown)}{rest}."
    ]


def _cautions(given: Scenario, setup: Setup, usable: pd.DataFrame, has_targets: bool) -> list[str]:
    cautions = []
    if not len(usable) and "source" not in given.topology.model_fields_set:
        cautions.append("The graph is cat-dog. Give your own with --graph.")
    if len(usable) > 1 and has_targets and usable.reached.min() > _FLOODED:
        remedy = (
            "a shorter --after" if setup.scenario.meetings.rate is None else "--set meetings.rate=default"
        )
        cautions.append(f"News all but surely reached every target, so trials hardly differ. Try {remedy}.")
    if "priming_ms" in usable and len(usable):
        cautions.append(
            "priming_ms has Equation 17's scale, which is fitted to no task. Compare it up to a factor."
        )
    return cautions


def _aligned(table: pd.DataFrame) -> list[str]:
    return [*table.to_string(index=False, float_format=number).splitlines(), ""] if len(table) else []


def _trials(usable: pd.DataFrame, trials: Trials) -> list[str]:
    columns = [trials.prime, trials.target, "after", "reached", "reached_sem", "ratio", "ratio_sem"]
    return _aligned(
        usable[columns + ([trials.control, "control_ratio", "priming_ms"] if trials.control else [])]
    )


def _means(means: pd.DataFrame, by: tuple[str, ...]) -> list[str]:
    cells = [
        number(mean) + ("" if np.isnan(low) else f" ({number(low)} to {number(high)})")
        for mean, low, high in means[["mean", "low", "high"]].to_numpy()
    ]
    keys = list(dict.fromkeys([*by, "after"]))
    table = means.loc[means.measure == "ratio", [*keys, "items"]]
    for measure, rows in means.assign(cell=cells).groupby("measure", sort=False):
        table = table.merge(rows[[*keys, "cell"]].rename(columns={"cell": measure}), "left", keys)
    title = f"Means{' by ' + ' and '.join(by) if by else ''}, with 95% intervals over targets"
    return [f"{title}: see means.csv.", ""] if len(table) > _MOST_ROWS else [f"{title}:", *_aligned(table)]


def _most_primed(usable: pd.DataFrame, prime: str) -> list[str]:
    groups = usable.drop_duplicates([prime, "after", "target"]).groupby([prime, "after"], sort=False)
    lines = [
        f"{name}, after {delay:g}: "
        + ", ".join(f"{target} ×{number(ratio)}" for target, ratio in rows[["target", "ratio"]].to_numpy())
        for _, ((name, delay), rows) in zip(range(_MOST_ROWS), groups, strict=False)
    ]
    rest = [f"... and {len(groups) - len(lines):,} more in trials.csv."] if len(groups) > len(lines) else []
    return (
        ["The most primed memories, with need as a multiple of the baseline's:", *lines, *rest, ""]
        if lines
        else []
    )
