"""What some people's lists teach: how often each word is said, and which words are linked.

A link's weight is the square root of its weight in the norms, relative to their mean, plus `learning` for
each time that its two words were said in succession more often than chance would have it. Words further apart
count for less. The graph holds the words that were said, and those of the norms that link two or more of
them.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from fmie.fitting.lists.corpus import Corpus, Said
from fmie.support.arrays import Floats, Ints
from fmie.topology.shuffling import swap_links

SHARES = 1.0, 0.35, 0.15
"""What two words count for when they are one, two and three responses apart."""
MOST_LINKED = 3000
"""Tables grow as the square of this. Rarer words are still candidates, by their frequency."""
_PRIOR_STUDIES = 10


class Learned:
    """`frequency` is on [category, word], and is 0 for a word that is no candidate.

    `memories` gives each memory of the graph its word, and `place` each word its memory, or -1.
    """

    def __init__(self, corpus: Corpus, lists: Sequence[Said], seed: int = 0) -> None:
        self.frequency = _frequency(corpus, lists)
        commonest, is_heard = (
            np.argsort(-self.frequency.sum(axis=0), kind="stable"),
            self.frequency.any(axis=0),
        )
        is_heard[commonest[MOST_LINKED:]] = False
        self.memories = np.flatnonzero(is_heard | ((corpus.norms > 0) @ is_heard.astype(int) >= 2))
        self.place = np.full(len(corpus.names), -1)
        self.place[self.memories] = np.arange(len(self.memories))
        self._norms = corpus.norms[self.memories][:, self.memories].sqrt()
        self._pairs = _beyond_chance(
            successions(lists, len(corpus.names), SHARES)[self.memories][:, self.memories]
        )
        self._seed, self._made = seed, dict[tuple[float, bool], sparse.csr_array]()

    def links(self, learning: float, shuffled: bool = False) -> sparse.csr_array:
        """The weights among the memories, or a control with the same degrees."""
        if (learning, shuffled) not in self._made:
            links, rng = self._norms + learning * self._pairs, np.random.default_rng(self._seed)
            self._made[learning, shuffled] = swap_links(links, None, rng) if shuffled else links
        return self._made[learning, shuffled]

    def links_among(self, words: Ints, learning: float) -> Floats:
        """The weights on [word, word], which are 0 for a word that is not in the graph."""
        place = self.place[words]
        return self.links(learning)[place][:, place].toarray() * np.outer(place >= 0, place >= 0)


def successions(lists: Sequence[Said], size: int, shares: Sequence[float] = (1,)) -> sparse.csr_array:
    """How often each two different words were said one after the other, in either order."""
    words = np.concatenate([said.words for said in lists])
    owner = np.repeat(np.arange(len(lists)), [len(said.words) for said in lists])
    counts = sparse.csr_array((size, size))
    for apart, share in enumerate(shares, 1):
        at = np.flatnonzero((owner[apart:] == owner[:-apart]) & (words[apart:] != words[:-apart]))
        counts += sparse.csr_array((np.full(len(at), share), (words[at], words[at + apart])), (size, size))
    return counts + counts.T


def _beyond_chance(counts: sparse.csr_array) -> sparse.csr_array:
    """Common words would often follow each other in any order, and frequency already predicts that."""
    totals, pairs = counts.sum(axis=1), counts.tocoo()
    pairs.data = np.maximum(pairs.data - totals[pairs.row] * totals[pairs.col] / (totals.sum() or 1), 0)
    pairs.eliminate_zeros()
    return pairs.tocsr()


def _frequency(corpus: Corpus, lists: Sequence[Said]) -> Floats:
    """The lists that hold a word, its uses in speech, or its rate of recall, shrunk toward the mean."""
    counts = np.zeros((len(corpus.categories), len(corpus.names)))
    for said in lists:
        np.add.at(counts[said.category], said.words if corpus.kind == "speech" else np.unique(said.words), 1)
    if corpus.kind != "free recall":
        return counts
    studied = np.bincount(np.concatenate([said.studied for said in lists]), minlength=len(corpus.names))
    rates = (counts + _PRIOR_STUDIES * (counts.sum() + 1) / (studied.sum() + 2)) / (studied + _PRIOR_STUDIES)
    # What is studied is given, not predicted, so every such word is a candidate.
    return rates * np.isin(np.arange(len(corpus.names)), np.concatenate([s.studied for s in corpus.lists]))
