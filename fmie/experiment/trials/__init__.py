"""Priming experiments: a table of independent trials, each a few uses and then a look at one memory."""
