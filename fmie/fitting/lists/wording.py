"""A fit of lists as text: what was read, the tables, and what they show."""

import pandas as pd

from fmie.fitting.lists.fitted import FittedLists
from fmie.fitting.lists.models import FMIE, FREQUENCY, SHUFFLED
from fmie.fitting.parameters import parameter_cautions, parameter_lines
from fmie.prediction.intervals import ENDS
from fmie.support.wording import counted, named, share

HEADINGS = {
    "log_loss": "bits/response",
    "log_loss_gain": "gain",
    "fmie_lead": "fmie's lead",
    "transition_gain": "gain/transition",
    "list_likelihood": "log L/list",
}
_BASELINES = {
    "fluency": "frequency alone",
    "free recall": "frequency, serial position and lag",
    "speech": "frequency and recency",
}
_EXAMPLES = 3


def summary(fit: FittedLists) -> str:
    """All that is said about a fit."""
    return "\n".join([*opening(fit), "", *tables(fit), "", *findings(fit)])


def opening(fit: FittedLists) -> list[str]:
    """What was read, what was changed, and what was scored."""
    corpus, words = fit.corpus, fit.words
    responses, repeats, intrusions = corpus.people[["responses", "repeats", "intrusions"]].sum()
    lines = [
        f"Read {counted(len(corpus.lists), 'list')} of {corpus.kind} by "
        f"{counted(len(corpus.people), 'person', 'people')}: "
        f"{counted(responses, 'response')}, with {counted(repeats, 'repeat')}"
        + (
            f" and {counted(intrusions, 'intrusion')}." if intrusions or corpus.kind == "free recall" else "."
        ),
        *fit.notes,
    ]
    if len(corpus.categories) > 1:
        lines.append(
            f"Each of the categories {named(corpus.categories[:8], len(corpus.categories))} has its "
            "own candidates, and all share one graph. To fit one alone, set uses.where."
        )
    if corpus.kind == "fluency" and repeats > responses / 4:
        lines.append("So many repeats suggest running speech. If it is, set uses.repeats = true.")
    for change, rows in words[words["change"] != ""].groupby("change"):
        examples = ", ".join(f"{row.typed!r} to {row.word!r}" for row in rows[:_EXAMPLES].itertuples())
        lines.append(f"Changed {counted(len(rows), 'spelling')} ({change}), such as {examples}.")
    if not corpus.norms.nnz:
        lines.append("There are no norms, so every link is learned from the lists.")
    elif len(outside := words[~words["in_graph"] & (words["word"] != "")]):
        strangers, part = outside["word"].unique(), outside["responses"].sum() / words["responses"].sum()
        lines.append(
            f"The norms lack {share(part)} of the words given, whose links are only learned: "
            f"{named(strangers[:_EXAMPLES], len(strangers))}."
        )
    left_out = (
        "repeats or words that none of the others said"
        if corpus.kind == "fluency"
        else "repeats or intrusions"
    )
    scored = int(fit.responses[FMIE].count())
    lines.append(
        f"Scored {scored:,} responses in {len(fit.folds)} folds, each by models fitted on the other people."
    )
    if scored < responses:
        lines[-1] += (
            f" The rest are {'words that none of the others said' if corpus.kind == 'speech' else left_out}."
        )
    return lines


def score_cells(fit: FittedLists) -> pd.DataFrame:
    """The table as text, with the half-width of each 95% interval."""
    table, cells = fit.table, {}
    for name in (name for name in HEADINGS if name in table):
        form = ".2f" if name == "list_likelihood" else ".3f" if name == "log_loss" else "+z.3f"
        values = zip(*(table[name + end] for end in ENDS), strict=True)
        cells[HEADINGS[name]] = [
            f"{x:{form}} ± {high - x:{form[-3:]}}" if x or high else "" for x, _, high in values
        ]
    return pd.DataFrame(cells, table.index)


def tables(fit: FittedLists) -> list[str]:
    """fmie's parameters, the comparison, and any groups."""
    cells = score_cells(fit)
    lines = [*parameter_lines(fit.parameters), ""]
    for name, row in [("model", cells.columns), *cells.iterrows()]:
        lines.append((f"{name:<21}" + "".join(f"{cell:>16}" for cell in row)).rstrip())
    if fit.groups is not None:
        lines += ["", *fit.groups.to_string(float_format="{:.3f}".format).splitlines()]
    return lines


def findings(fit: FittedLists) -> list[str]:
    """Only what the intervals support."""
    gain, control = fit.gain(FMIE, FREQUENCY), fit.gain(FMIE, SHUFFLED)
    size = f"{gain.value:.3f} bits a response (95% interval {gain.low:.3f} to {gain.high:.3f})"
    baseline = _BASELINES[fit.corpus.kind]
    if gain.low > 0 and control.low > 0:
        lines = [f"The network helps: fmie saves {size} over {baseline}, and beats a shuffled graph."]
    elif gain.low > 0:
        lines = [f"fmie saves {size} over {baseline}, but does not clearly beat a shuffled graph."]
    else:
        lines = [f"There is no clear gain from the network: fmie saves {size} over {baseline}."]
    rivals = fit.table.drop([FREQUENCY, SHUFFLED, FMIE])
    is_ahead, is_behind = rivals["fmie_lead_low"] > 0, rivals["fmie_lead_high"] < 0
    verdicts = {
        "is ahead of": is_ahead,
        "is behind": is_behind,
        "cannot be told from": ~is_ahead & ~is_behind,
    }
    lines += [
        f"It {verdict} {named(rivals.index[which])}." for verdict, which in verdicts.items() if which.any()
    ]
    if (clock := fit.refit.estimates.get("clock")) is not None:
        lines.append(
            "The file's clock predicts better than order alone, so the scores take each response's "
            "time as given."
            if clock.value
            else "The file's clock predicts no better than order alone."
        )
    return lines + parameter_cautions(fit.parameters)
