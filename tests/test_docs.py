"""The manual's examples run, its scenarios load, and its links lead somewhere."""

import re
import tomllib
from pathlib import Path

import pytest

from fmie.scenario import Scenario

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    """Each block is padded to its place in the page, so that a traceback gives the page's line."""
    text = page.read_text(encoding="utf-8")
    found = re.finditer(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in found]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(compile(code, str(page), "exec"), namespace)


@pytest.mark.parametrize("page", pages_with("toml"))
def test_scenario_examples_are_valid(page):
    for text in blocks(page, "toml"):
        Scenario.from_table(tomllib.loads(text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_scenario_key_is_documented():
    page = (ROOT / "docs" / "scenarios.md").read_text(encoding="utf-8")
    keys = set()
    for name, value in Scenario():
        keys |= set(getattr(type(value), "model_fields", [name]))
    assert {key for key in keys if f"`{key}`" not in page} == set()
