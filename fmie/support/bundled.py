"""Where the bundled scenarios and topologies are."""

from functools import cache
from pathlib import Path
from typing import Literal


@cache
def bundled_folder(kind: Literal["scenarios", "topologies"]) -> Path:
    """A wheel holds the folder inside the package; a checkout holds it beside the package."""
    package = Path(__file__).parents[1]
    return package / kind if (package / kind).is_dir() else package.parent / kind
