"""The manual's examples run and print what it quotes, and it builds into a self-contained site."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from typer.main import get_command
from typer.testing import CliRunner

from fmie.cli.app import app
from fmie.scenario import Scenario

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
# These hold every file that their commands need. The reference's commands name the reader's own.
WALKS = [DOCS / "tutorial.md", *sorted(DOCS.glob("guide-*.md"))]


class Block(NamedTuple):
    language: str
    title: str | None
    text: str
    line: int


def blocks(page, language=None):
    text = page.read_text(encoding="utf-8")
    found = re.finditer(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', text, re.MULTILINE | re.DOTALL)
    every = [Block(*block.groups(), text.count("\n", 0, block.start(3))) for block in found]
    return [block for block in every if language in (None, block.language)]


def commands(block):
    """The arguments of each line that calls fmie."""
    lines = re.findall(r"^(?:.*uv run (?:--\S+ \S+ )?)?fmie (.*)", block.text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def was_printed(quoted, printed):
    """Whether each quoted line was, where "..." stands for any text."""
    printed = " ".join(printed.split())
    patterns = [re.escape(" ".join(line.split())).replace(r"\.\.\.", ".*") for line in quoted.splitlines()]
    return all(re.search(pattern.replace(r"\ .*", ".*"), printed) for pattern in patterns)


@each([page for page in PAGES if page in WALKS or blocks(page, "python")])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace, printed = {"__name__": "__main__"}, ""
    for block in blocks(page):
        if block.title == "Output":
            assert was_printed(block.text, printed), f"line {block.line} quotes what is not in:\n{printed}"
        elif block.title:
            Path(block.title).write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            # Padded, so that a traceback gives the page's line.
            exec(compile("\n" * block.line + block.text, str(page), "exec"), namespace)
        elif block.language == "sh" and page in WALKS:
            # A server does not end; tests/dashboard drives it.
            for arguments in [words for words in commands(block) if words[0] != "serve"]:
                outcome = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert outcome.exit_code == 0, outcome.output
                printed = outcome.output


def test_a_wrong_quotation_is_noticed():
    assert was_printed("need was ... times\nthe baseline ...", "its need was 4.9 times the baseline.")
    assert not was_printed("need was 4.8 times", "its need was 4.9 times the baseline.")


@each([page for page in PAGES if blocks(page, "sh")])
def test_commands_and_their_options_exist(page):
    for block in blocks(page, "sh"):
        for name, *arguments in commands(block):
            command = get_command(app).commands[name]
            known = {option for param in command.params for option in (*param.opts, *param.secondary_opts)}
            assert {word for word in arguments if word.startswith("--")} <= known


@each([page for page in PAGES if blocks(page, "toml")])
def test_scenario_examples_are_valid(page):
    for block in blocks(page, "toml"):
        Scenario.from_table(tomllib.loads(block.text))


@each(PAGES)
def test_links_lead_to_files(page):
    """In the repository, that is. Building the site checks its own links, and their anchors."""
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}" not in readme] == []


def test_every_scenario_key_is_documented():
    page = (DOCS / "scenarios.md").read_text(encoding="utf-8")
    keys = set()
    for name, value in Scenario():
        keys |= set(getattr(type(value), "model_fields", [name]))
    assert {key for key in keys if f"`{key}`" not in page} == set()


def test_the_version_is_the_same_everywhere():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))["version"] == version
    assert f"\n## {version}\n" in (DOCS / "changelog.md").read_text(encoding="utf-8")
    assert set(re.findall(r"fmie-([\d.]+)-py3", (DOCS / "install.md").read_text(encoding="utf-8"))) == {
        version
    }


def test_the_site_builds_and_loads_nothing_from_elsewhere(tmp_path, request):
    build = [sys.executable, "-m", "mkdocs", "build", "-f", ROOT / ".mkdocs.yml", "-d", tmp_path]
    built = subprocess.run(build, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    for path in tmp_path.rglob("*.html"):
        assert not re.search(r'<(?!a )\w+[^>]* (src|href)="(\w+:)?//', path.read_text(encoding="utf-8")), path

    tab, outside = request.getfixturevalue("browser").new_page(), []
    tab.route(re.compile("^(?!file:)"), lambda route: (outside.append(route.request.url), route.abort()))
    for name in ["index", "tutorial", "names/fmie"]:
        tab.goto((tmp_path / f"{name}.html").as_uri(), wait_until="networkidle")
    assert "One independent trial a row" in tab.inner_text("[role=main]")
    assert outside == []
