"""The site's pages that are made from the source: the README, the commands' help and the docstrings."""

import importlib
import inspect
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pygments.formatters import HtmlFormatter
from typer.testing import CliRunner

from fmie.cli.app import COMMANDS, app
from fmie.fitting.lists.fitted import FittedLists
from fmie.fitting.logs.fitted import LogFit
from fmie.outputs.fit import Fit

ROOT = Path(__file__).parents[2]
PACKAGES = [
    "",
    ".plots",
    ".retrieval",
    ".theory",
    ".classics",
    ".burrell",
    ".prediction",
    ".experiment.summary",
]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the made pages, and the notebooks that pages link to."""
    made = {
        "index.md": (ROOT / "README.md").read_text(encoding="utf-8").replace("](docs/", "]("),
        "commands.md": commands_page(),
        "site/code.css": HtmlFormatter().get_style_defs(".highlight"),
        "names/fits.md": fits_page(),
        **{f"names/fmie{name}.md": package_page(f"fmie{name}") for name in PACKAGES},
    }
    for name, text in made.items():
        files.append(File.generated(config, name, content=text))
    for path in [*ROOT.glob("notebooks/*.ipynb"), ROOT / "CITATION.cff"]:
        files.append(File.generated(config, path.relative_to(ROOT).as_posix(), abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    """In the site, the notebooks lie among the pages."""
    return markdown.replace("](../notebooks/", "](notebooks/")


def commands_page() -> str:
    """What each command says to --help."""
    helps = {name: CliRunner().invoke(app, [name, "--help"], prog_name="fmie").output for name in COMMANDS}
    return "# Commands\n" + "".join(
        f"\n## fmie {name}\n\n```text\n{text}```\n" for name, text in helps.items()
    )


def package_page(name: str) -> str:
    """The functions and classes that a package exports, apart from those on the page of `fmie` itself."""
    package, top = importlib.import_module(name), importlib.import_module("fmie")
    exported = [getattr(package, member) for member in package.__all__]
    elsewhere = set() if package is top else {id(getattr(top, member)) for member in top.__all__}
    own = [value for value in exported if callable(value) and id(value) not in elsewhere]
    return f"# {name}\n\n{inspect.getdoc(package)}\n{entries(own)}"


def fits_page() -> str:
    """The classes that `fmie.fit` returns."""
    opening = "A log gives a `LogFit`, and lists give a `FittedLists`. Both have `save`."
    return f"# What fmie.fit returns\n\n{opening}\n{entries([LogFit, FittedLists, Fit.save])}"


def entries(values: list) -> str:
    """mkdocstrings' directives. It reads the source, so each name is given where it is defined."""
    return "".join(f"\n::: {value.__module__}.{value.__qualname__}\n" for value in values)
