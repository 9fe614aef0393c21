"""One scenario run at every point of a grid of values.

`plan` checks the points of a `grid`, `workers` run them and `summaries` reduces each result. The `store`
keeps finished points, from which `dataset` builds the outcome; `run` ties these together.
"""
