"""First passage: the chance that news of a use has reached a memory, under the min and pull rules.

Each estimate samples the exact process, so it has no bias that depends on the graph, and comes with its
standard error. No one method serves all chances. A common one is found by growing the news from both ends
(`kernel/passage/halves.py`), and a small one by planting routes (`kernel/passage/routes.py`), whose relative
error does not grow as the chance falls. A deterministic guide (`kernel/passage/guide.py`) chooses between
them.

Random numbers are addressed by the seed, the primes and the target. A pair's estimate therefore depends
neither on the number of threads nor on which other pairs or delays are asked for.
"""

from fmie.process.passage.network import Estimate, Network
from fmie.process.passage.pairs import chances, rough_chances
from fmie.process.passage.sequences import Adoptions, adoptions

__all__ = ["Adoptions", "Estimate", "Network", "adoptions", "chances", "rough_chances"]
