"""What users can import is documented in numpydoc's form, and every example in the source runs."""

import doctest
import importlib
import inspect
import re
from pathlib import Path

import pytest

import fmie

SOURCE = Path(fmie.__file__).parent
MODULES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(SOURCE.rglob("*.py"))
}
PUBLIC = (
    "",
    ".burrell",
    ".classics",
    ".experiment.summary",
    ".plots",
    ".prediction",
    ".retrieval",
    ".theory",
)


def is_method(value):
    """Whether it is one of our own, and not one that pydantic adds."""
    return (inspect.isfunction(value) or inspect.ismethod(value)) and value.__module__.startswith("fmie")


def public_objects(module):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.isfunction(value) or inspect.isclass(value):
            yield name, value
        if inspect.isclass(value):
            for method in vars(value):
                if not method.startswith("_") and is_method(getattr(value, method, None)):
                    yield f"{name}.{method}", getattr(value, method)


def lacking(value):
    text = value.__doc__ or ""
    sections = set(re.findall(r"^\s*(\w+)\n\s*-{3,}$", text, re.MULTILINE))
    wanted = {"Examples"}
    if inspect.isroutine(value):
        signature = inspect.signature(value)
        names = [name for name in signature.parameters if name != "self"]
        wanted |= {"Parameters"} if names else set()
        wanted |= set() if signature.return_annotation is None else {"Returns"}
        described = " ".join(re.findall(r"^\s*([\w*, ]+?)(?: : .*)?$", text, re.MULTILINE))
        wanted |= {name for name in names if not re.search(rf"\b{name}\b", described)}
    elif not issubclass(value, Exception) and "Attributes" not in sections:
        wanted.add("Parameters")
    return sorted(wanted - sections)


@pytest.mark.parametrize("package", [f"fmie{name}" for name in PUBLIC])
def test_public_names_have_parameters_returns_and_an_example(package):
    found = {name: lacking(value) for name, value in public_objects(importlib.import_module(package))}
    assert found
    assert {name: parts for name, parts in found.items() if parts} == {}


@pytest.mark.parametrize("name", [name for name, path in MODULES.items() if ">>>" in path.read_text("utf-8")])
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    # Empty globals make each example import what it uses, as a reader would have to.
    outcome = doctest.testmod(importlib.import_module(name), globs={}, optionflags=flags)
    assert outcome.attempted > 0
    assert outcome.failed == 0
