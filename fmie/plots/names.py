"""The names and formats of a result folder's figures, to be had without importing matplotlib."""

FIGURE_NAMES = ("graph", "curves", "age", "heatmap", "spread", "scores", "meetings", "tree")
FORMATS = ("png", "svg", "pdf")

SWEEP_FIGURE_NAMES = ("summaries", "courses")
SWEEP_FORMATS = ("png", "svg")
SWEEP_FIGURE_FILES = tuple(f"{name}.{kind}" for name in SWEEP_FIGURE_NAMES for kind in SWEEP_FORMATS)
