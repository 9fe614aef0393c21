"""report.html: one file that holds the page, its data and plotly.js, and so opens offline."""

import base64
import io
import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fmie.experiment.summary import most_affected, summarize
from fmie.plots.drawing.style import styled
from fmie.plots.drawing.view import Result, Viewpoint, view_of
from fmie.plots.report.data import ReportData
from fmie.plots.report.tables import affected_table, calibration_note, scores_table
from fmie.plots.report.templates import PAGE, template
from fmie.support.files import PathLike, user_path, whole_file

_SCRIPTS = ("data", "charts", "graph", "memory", "main")
_LONGEST_SCENARIO = 100_000


def write_report(result: Result, path: PathLike) -> Path:
    """Write the interactive report, as one file that opens offline.

    Parameters
    ----------
    result : xarray.Dataset or View
        A whole result, since the report quotes its summary.
    path : str or path
        A file of that name is replaced, and only by a whole new one.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> "exact mean" in fmie.plots.write_report(result, "report.html").read_text("utf-8")
    True
    """
    view = view_of(result)
    sentences = summarize(view.result)
    ranked = most_affected(view.result, None)
    data = ReportData(view, ranked)
    page = template("report.html").generate(
        name=view.result.attrs["name"],
        sentences=sentences,
        scenario=_scenario(view),
        versions=json.loads(view.result.attrs["versions"]),
        notes=data.notes(),
        data=data.as_json(),
        affected=affected_table(view, ranked),
        all_names=ranked["memory"].tolist(),
        scores=_scores(view),
        style=(PAGE / "report.css").read_text("utf-8"),
        scripts=[
            file.read_text("utf-8") for file in (_plotly_js(), *(PAGE / f"{name}.js" for name in _SCRIPTS))
        ],
    )
    with whole_file(path, overwrite=True) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(page)
    return user_path(path)


def _scenario(view: Viewpoint) -> str:
    """A script of uses, or a table of desirabilities, can make the text as long as the graph is large."""
    text = view.result.attrs["scenario"]
    if len(text) <= _LONGEST_SCENARIO:
        return text
    end = _LONGEST_SCENARIO // 2
    return (
        f"{text[:end]}\n\n# ... cut short: scenario.toml in the result folder has it all ...\n\n{text[-end:]}"
    )


def _plotly_js() -> Path:
    """The library as plotly's Python package ships it, found without the cost of importing that package."""
    package = find_spec("plotly")
    assert package is not None and package.origin is not None
    return Path(package.origin).with_name("package_data") / "plotly.min.js"


@styled
def _scores(view: Viewpoint) -> dict[str, Any] | None:
    if "log_loss" not in view.result:
        return None
    from fmie.plots.scores import plot_calibration

    image = io.BytesIO()
    plot_calibration(view.result).savefig(image, format="png")
    picture = base64.b64encode(image.getvalue()).decode()
    return {"table": scores_table(view.result), "calibration": picture, "note": calibration_note(view.result)}
