"""The two conditions of every run, in their order in a result."""

CONDITIONS = ("network", "baseline")
