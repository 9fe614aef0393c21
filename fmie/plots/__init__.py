"""Figures, the animation and the interactive report, each drawn from a result alone."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, since matplotlib is slow to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
