"""The presets: named sets of defaults, by section and key. Any key of a scenario overrides them."""

from typing import Any

DEFAULT_PRESET = "slides"
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    # The model of Austerweil's slides with Anderson & Milson's parameters: the defaults in keys.py.
    "slides": {},
    # For a real lexicon, as fmie.fitting.lists.preset chose them on fluency lists. They are frozen, so that
    # every other task is a prediction.
    "words": {
        "memory": {"prior": "uniform", "v": 2.0, "b": 0.1, "alpha": 0.1, "beta": 0.0001, "age": 100.0},
        "meetings": {"power": 0.5, "balance": 0.5, "per_memory": 3.0},
    },
}
SECONDS_A_UNIT = 2.4
"""Under "words" a time unit is the time between two responses. This is its median in Lundin et al. (2023)."""
