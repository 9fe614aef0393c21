"""The folders that a run, a fit and a sweep are saved in."""
