"""Tables as people save them: delimited text and workbooks in, use logs, and spreadsheet-safe CSV out."""

import lazy_loader

# Names load on first use, so that checking a scenario imports neither pandas nor scipy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
