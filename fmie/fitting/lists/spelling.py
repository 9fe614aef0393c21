"""Which typed responses are one word, and which of the graph's names it is.

Only three things are overlooked: letter case, spaces and punctuation, and regular English plurals. Any other
correction comes from the user's table. Every change is listed.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from unicodedata import normalize

import pandas as pd

from fmie.support.errors import InputError

_PLURALS = ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("s", ""), ("es", "")
_SHORTEST_STEM = 3
SPELLING, FORM, PLURAL, DROPPED = "your spellings", "case or spaces", "plural", "dropped by your spellings"


def word_key(word: str) -> str:
    """A word without its letter case, spaces, hyphens and stops. Other signs may be all that it has."""
    return re.sub(r"[\s\-_.,;:!?\"]", "", normalize("NFKC", word).casefold()).replace("\u2019", "'") or word


def singulars(key: str) -> Iterator[str]:
    """What a word would be the regular plural of."""
    for ending, instead in _PLURALS:
        stem = key.removesuffix(ending) + instead
        is_regular = ending != "es" or stem.endswith(("s", "x", "z", "ch", "sh", "o"))
        if key.endswith(ending) and not key.endswith("ss") and is_regular and len(stem) >= _SHORTEST_STEM:
            yield stem


class Speller:
    """Gives each typed word its name: the graph's, or else the commonest way in which it was typed.

    `typed` counts the responses. Without `plurals` a plural stays a word of its own, as it should in speech.
    """

    def __init__(
        self,
        typed: Mapping[str, int],
        names: Sequence[str],
        spellings: Iterable[tuple[str, str]],
        plurals: bool,
    ) -> None:
        self._exact, self._plurals, self._corrections = set(names), plurals, dict[str, str]()
        for wrong, right in spellings:
            if word_key(self._corrections.setdefault(word_key(wrong), right)) != word_key(right):
                first = self._corrections[word_key(wrong)]
                raise InputError(f"uses.spellings makes {wrong!r} both {first!r} and {right!r}. Keep one.")
        self._names = {word_key(name): name for name in reversed(names)}
        self._by_singular = {stem: name for key, name in self._names.items() for stem in singulars(key)}
        counts = Counter[str]()
        for word, count in typed.items():
            counts[self._corrections.get(word_key(word), word)] += count
        for word in sorted(counts, key=lambda word: (-counts[word], word)):
            if word and self._known(word) is None:
                self._names[word_key(word)] = word
                self._by_singular |= dict.fromkeys(singulars(word_key(word)), word)

    def name(self, typed: str) -> str:
        """The word that was meant, or "" if the spellings drop it. A word never met stays as it is."""
        word = self._corrections.get(word_key(typed), typed)
        return self._known(word) or word

    def table(self, typed: Mapping[str, int]) -> pd.DataFrame:
        """A row for each spelling: its word, the reason for any change, and whether the graph has it."""
        rows = []
        for spelling, count in typed.items():
            word = self.name(spelling)
            if word_key(spelling) in self._corrections:
                reason = SPELLING if word else DROPPED
            else:
                reason = FORM if word_key(word) == word_key(spelling) else PLURAL
            rows.append((spelling, word, reason if word != spelling else "", word in self._exact, count))
        table = pd.DataFrame(rows, columns=["typed", "word", "change", "in_graph", "responses"])
        return table.sort_values(["responses", "typed"], ascending=[False, True], ignore_index=True)

    def _known(self, word: str) -> str | None:
        if word in self._exact:
            return word
        if (key := word_key(word)) in self._names or not self._plurals:
            return self._names.get(key)
        found = (self._names[stem] for stem in singulars(key) if stem in self._names)
        return next(found, None) or self._by_singular.get(key)
