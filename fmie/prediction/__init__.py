"""Need as a prediction of use: windows, scores and their intervals."""

import lazy_loader

# Names load on first use, so that wording a saved result's scores does not import numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
