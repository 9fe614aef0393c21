"""Runs and sweeps of a scenario, and the results that they give."""
