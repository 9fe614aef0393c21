"""The names and formats of a result folder's figures, to be had without importing matplotlib."""

FIGURE_NAMES = ("graph", "curves", "age", "heatmap", "spread", "scores", "meetings", "tree")
FORMATS = ("png", "svg", "pdf")
