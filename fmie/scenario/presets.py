"""The presets: named sets of defaults, by section and key. Any key of a scenario overrides them."""

from typing import Any

DEFAULT_PRESET = "slides"
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    # The model of Austerweil's slides with Anderson & Milson's parameters: the defaults in keys.py.
    "slides": {},
    # For a real lexicon. One time unit is about the time between two responses.
    "words": {
        "memory": {"prior": "uniform", "v": 2.0, "b": 0.1, "alpha": 0.5, "beta": 0.001, "age": 100.0},
        "meetings": {"power": 0.5, "balance": 0.5, "per_memory": 3.0},
    },
}
