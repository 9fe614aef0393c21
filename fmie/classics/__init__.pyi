from .catalogue import ITEMS as ITEMS
from .catalogue import reproduce as reproduce
from .outcome import Outcome as Outcome
