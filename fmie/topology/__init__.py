"""The graph of memories: its names, links and PageRank, from files, networkx and generators."""

import lazy_loader

# Names load on first use, so that checking a scenario imports neither pandas nor scipy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
