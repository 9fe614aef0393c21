"""Exact results for the meeting process, to set beside a simulation. Nothing here draws a meeting."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
