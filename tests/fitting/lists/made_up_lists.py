"""Lists from a plain rule that shares no code with the product. Run it to write scenarios/animals.csv."""

import numpy as np
import pandas as pd

HABITATS = [
    "dog cat hamster rabbit mouse rat gerbil ferret",
    "cow horse pig sheep goat chicken duck donkey",
    "lion tiger elephant giraffe zebra monkey hippo cheetah",
    "bear deer wolf fox squirrel moose raccoon beaver",
    "fish whale shark dolphin seal octopus crab squid",
    "bird eagle owl parrot penguin hawk crow robin",
]
WORDS = np.array([habitat.split() for habitat in HABITATS])
HABITAT, RANK = np.divmod(np.arange(WORDS.size), WORDS.shape[1])


def animal_lists(stickiness, length=18, seed=0):
    """A list for each value: the log of how much the last word's habitat is preferred."""
    rng, rows = np.random.default_rng(seed), []
    for person, stick in enumerate(stickiness):
        weight, last = 1 / (1 + RANK) / (1 + HABITAT / 3), None
        for _ in range(length):
            pull = weight * np.exp(stick * (last == HABITAT))
            word = rng.choice(len(pull), p=pull / pull.sum())
            weight[word], last = 0, HABITAT[word]
            rows.append((f"p{person + 1:02}", WORDS.flat[word]))
    return pd.DataFrame(rows, columns=["person", "word"])


def recall_lists(people=12, each=8, size=10, seed=0):
    """Free recall in psifr's layout, with recency, contiguity and clustering by habitat."""
    rng, rows, position = np.random.default_rng(seed), [], np.arange(size)
    for person, number in np.ndindex(people, each):
        studied, left = rng.choice(WORDS.size, size, replace=False), np.ones(size)
        rows += [(person, number, k + 1, "study", WORDS.flat[word]) for k, word in enumerate(studied)]
        pull = np.exp(position / 2)
        for k in range(rng.binomial(size, 0.6)):
            left[said := rng.choice(size, p=pull * left / (pull @ left))] = 0
            rows.append((person, number, k + 1, "recall", WORDS.flat[studied[said]]))
            pull = np.exp(1.5 * (position == said + 1) + 2 * (HABITAT[studied] == HABITAT[studied[said]]))
    return pd.DataFrame(rows, columns=["subject", "list", "position", "trial_type", "item"])


if __name__ == "__main__":
    table = animal_lists([3] * 20 + [1.5] * 20)
    table.insert(1, "group", np.where(table["person"] <= "p20", "clustered", "scattered"))
    print("# Simulated lists, not people's: tests/fitting/lists/made_up_lists.py makes them.")
    print(table.to_csv(index=False), end="")
