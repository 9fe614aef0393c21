"""Fit need and its rivals on the earlier part of a use log, and compare them on the later part."""
