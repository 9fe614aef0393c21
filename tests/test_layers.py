"""Imports go one way, in the order that docs/architecture.md gives. Those inside functions count too."""

import ast
import re
from pathlib import Path

import networkx as nx
import pytest

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "fmie").rglob("*.py")
}
PACKAGES = {name.split(".")[1] for name in MODULES if "." in name}


def home(package, name):
    """The module that `from package import name` loads. A package's stub lists its lazy names."""
    stub = MODULES[package].with_suffix(".pyi")
    for node in ast.parse(stub.read_text(encoding="utf-8")).body if stub.exists() else ():
        if node.module and name in (alias.name for alias in node.names):
            return f"{package}.{node.module}"
    return f"{package}.{name}" if f"{package}.{name}" in MODULES else package


@pytest.fixture(scope="module")
def imports():
    graph = nx.DiGraph()
    for module, path in MODULES.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module in MODULES:
                graph.add_edges_from((module, home(node.module, alias.name)) for alias in node.names)
            elif isinstance(node, ast.Import):
                graph.add_edges_from((module, alias.name) for alias in node.names if alias.name in MODULES)
    return graph


def test_each_package_imports_only_from_those_above_it(imports):
    table = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").split("## ")[0]
    order = [
        name for row in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for name in re.findall(r"\w+", row)
    ]
    assert set(order) == PACKAGES
    place = {module: order.index(module.split(".")[1]) for module in imports}
    assert [(user, used) for user, used in imports.edges if place[used] > place[user]] == []


def test_no_modules_import_each_other_in_a_circle(imports):
    assert [circle for circle in nx.strongly_connected_components(imports) if len(circle) > 1] == []


def test_every_module_is_in_a_package_that_has_its_tests():
    assert [path.name for path in (ROOT / "fmie").glob("*.py")] == ["__init__.py"]
    assert {name for name in PACKAGES if not (ROOT / "tests" / name).is_dir()} == set()
