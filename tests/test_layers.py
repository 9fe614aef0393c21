"""Imports go one way, in the order that docs/architecture.md gives."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_each_part_imports_only_from_those_above_it():
    table = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").split("## ")[0]
    order = [
        name for row in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for name in re.findall(r"\w+", row)
    ]
    upward = set()
    for path in (ROOT / "fmie").rglob("*.py"):
        part = path.relative_to(ROOT / "fmie").parts[0].removesuffix(".py")
        if part.startswith("__"):
            continue
        tree = ast.parse(path.read_text(encoding="utf-8"))
        for_types = [n for n in tree.body if isinstance(n, ast.If) and ast.unparse(n.test) == "TYPE_CHECKING"]
        tree.body = [node for node in tree.body if node not in for_types]
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "fmie":
                for target in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    if order.index(target) > order.index(part):
                        upward.add(f"{path.relative_to(ROOT)} imports {node.module}")
    assert upward == set()
