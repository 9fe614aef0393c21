from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def test_the_notebooks_are_stored_without_outputs():
    assert len(NOTEBOOKS) >= 5
    for path in NOTEBOOKS:
        assert not any(cell.get("outputs") for cell in nbformat.read(path, as_version=4).cells), path.name


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_without_errors_or_warnings_and_draws(path, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    # A widget keeps its outputs to itself, errors included.
    for widgets in notebook.metadata.get("widgets", {}).values():
        for widget in widgets["state"].values():
            if widget["model_name"] == "OutputModel":
                assert any("image/png" in output.get("data", {}) for output in widget["state"]["outputs"])
                outputs += widget["state"]["outputs"]
    assert not [out for out in outputs if out["output_type"] == "error" or "Warning:" in out.get("text", "")]
    assert any("image/png" in output.get("data", {}) for output in outputs)
