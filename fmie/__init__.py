"""Memory as a network: an agent-based simulator of need, priming and consensus."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, since numba and Mesa take seconds.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
