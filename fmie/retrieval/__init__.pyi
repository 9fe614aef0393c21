from .behaviour import latency as latency
from .behaviour import recall_probability as recall_probability
from .context import CueStrengths as CueStrengths
from .context import in_context as in_context
from .sources import needs as needs
