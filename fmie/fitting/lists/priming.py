"""How much the last few responses have raised the need of each option.

Responses are one time unit apart. News of the response at lag k has reached a word with the first-passage
chance P_k, and multiplies its need by the gain g_k of a revival k units ago. Two short cuts make whole lists
affordable: only the freshest news of the last WINDOW responses counts, and their arrivals are taken as
independent. Then

    ratio = 1 + Σ_k (g_k − 1) · P_k · Π_(j<k) (1 − P_j)
"""

import numpy as np

from fmie.burrell import Prior, need
from fmie.fitting.lists.choices import UNKNOWN, WINDOW, Choices
from fmie.process.passage import Network, chances
from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel

LAGS = np.arange(1.0, WINDOW + 1)


def reach_tables(network: Network, vocabulary: Ints, threads: int = 1) -> Floats:
    """P on [lag, cue, word]. Under the min rule it is the same both ways, so each pair is sampled once."""
    cue, word = np.triu_indices(len(vocabulary))
    tables, primes = np.empty((WINDOW, len(vocabulary), len(vocabulary))), vocabulary[:, np.newaxis].tolist()
    for table, lag in zip(tables, LAGS, strict=True):
        found = chances(network, primes, cue, vocabulary[word], lag, threads=threads)
        table[cue, word] = table[word, cue] = found.mean
    return tables


def revival_gains(prior: Prior, b: float, age: float) -> Floats:
    """g at each lag, for a memory that has lain unused for `age`."""
    keys = prior._asdict() | {"b": b}
    return need([], age + LAGS, revivals=[age], **keys) / need([], age + LAGS, **keys)


def log_ratios(choices: Choices, tables: Floats, gains: Floats, freshest_only: bool = True) -> Floats:
    """For each option. Without `freshest_only` the cues add up, as activation does in the rivals."""
    return np.log(_ratios(choices.cues, choices.offsets, choices.word, tables, gains, float(freshest_only)))


@cached_kernel()
def _ratios(cues: Ints, offsets: Ints, word: Ints, tables: Floats, gains: Floats, masking: float) -> Floats:
    ratios = np.ones(len(word))
    for choice in range(len(cues)):
        options = slice(offsets[choice], offsets[choice + 1])
        words, ratio = word[options], ratios[options]
        for lag in range(cues.shape[1] - 1, -1, -1):
            if cues[choice, lag] != UNKNOWN:
                row = tables[lag, cues[choice, lag]]
                for k in range(len(words)):
                    ratio[k] += row[np.uint64(words[k])] * (gains[lag] - 1 - masking * (ratio[k] - 1))
    return ratios
