"""One scenario run at every point of a grid of values. Nothing here writes a file.

`plan` checks the points of a `grid`, `workers` run each `point`, `summaries` reduces its result, and
`dataset` gathers the outcome; `run` ties these together.
"""
