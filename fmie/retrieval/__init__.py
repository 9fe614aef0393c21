"""From need to behaviour: latency, recall, search, context, partial queries and free recall."""

import lazy_loader

# Names load on first use, so that latency and recall cost only an import of numpy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
