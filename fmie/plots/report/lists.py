"""The report of a fit of lists: one offline page, on which a list can be followed across the graph."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fmie.fitting.lists import wording
from fmie.fitting.lists.fitted import FittedLists
from fmie.fitting.lists.models import FMIE, FREQUENCY
from fmie.plots.report.templates import PAGE, template

_MOST_LISTS, _MOST_STEPS, _LINKS_A_WORD, _MOST_SPELLINGS = 300, 80, 3, 500


def list_report(fit: FittedLists, images: Sequence[Path]) -> str:
    """The page's text. `images` are the fit's figures, as PNG files."""
    words = fit.words[(fit.words["change"] != "") | (~fit.words["in_graph"] & bool(fit.corpus.norms.nnz))]
    tables = {"Parameters of fmie": fit.parameters, "Groups": fit.groups}
    return template("lists.html").render(
        name=fit.given.name,
        findings=wording.findings(fit),
        opening=wording.opening(fit),
        scores=wording.score_cells(fit).reset_index(),
        tables={title: table.reset_index() for title, table in tables.items() if table is not None},
        words=words[:_MOST_SPELLINGS].replace({"in_graph": {True: "yes", False: "no"}}),
        more_words=len(words) > _MOST_SPELLINGS,
        images={image.stem: base64.b64encode(image.read_bytes()).decode() for image in images},
        trails=_trails(fit),
        total=len(fit.corpus.lists),
        most_steps=_MOST_STEPS,
        scenario=fit.attrs["scenario"],
        script=(PAGE / "lists.js").read_text("utf-8"),
    )


def _trails(fit: FittedLists) -> list[dict[str, Any]]:
    """Everyone's first list comes before anyone's second. Links are the fold's, so not the list's own."""
    corpus, rows = fit.corpus, fit.responses.groupby("list")
    turn = rows["person"].first().pipe(lambda person: person.groupby(person).cumcount())
    folds = {number: fold for fold in fit.folds for number in fold.stopping.index}
    trails = []
    for number in sorted(turn.sort_values(kind="stable").index[:_MOST_LISTS]):
        said, fold, own = corpus.lists[number - 1], folds[number - 1], rows.get_group(number)[:_MOST_STEPS]
        words, path = np.unique(
            np.append(said.words[:_MOST_STEPS], said.studied[:_MOST_STEPS]), return_inverse=True
        )
        weights = fold.learned.links_among(words, fold.tuned[FMIE].setting["learning"])
        is_strong = weights >= np.sort(weights)[:, -_LINKS_A_WORD:][:, :1]
        is_strong[path[: len(own) - 1], path[1 : len(own)]] = True
        links = np.argwhere(np.triu((is_strong | is_strong.T) & (weights > 0)))
        steps = own[["expected", FREQUENCY, FMIE]].round(2).astype(object)
        person = corpus.people.index[said.person]
        trails.append(
            {
                "label": f"{person}, list {turn[number] + 1} {corpus.categories[said.category]}",
                "words": [corpus.names[word] for word in words],
                "path": path[: len(own)].tolist(),
                "links": links.tolist(),
                "steps": steps.where(steps.notna(), None).to_numpy().tolist(),
            }
        )
    return trails
