"""The need of one memory given its history, under Anderson & Milson's (1989) augmented Burrell model."""

import lazy_loader

# Names load on first use, so that checking a scenario's range does not import numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
