"""The need core on one thread: beside the paper's sampler, by length of history, and with new parameters."""

import itertools
import time
from functools import partial

import numpy as np
from measure import Row

import fmie
from fmie.burrell import Prior, Tracker


def best(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def like_bahrick(count):
    """Distinct histories of 0 to 5 uses about 0.01, 1 or 30 days apart, read a gap or a month later."""
    rng = np.random.default_rng(0)
    gaps = rng.choice([0.01, 1, 30], count)
    times = [np.cumsum(gap * rng.uniform(0.8, 1.2, rng.integers(1, 7))) for gap in gaps]
    return [row[:-1] for row in times], np.array([row[-1] for row in times]) + 30 * (rng.random(count) < 0.2)


def beside_the_sampler():
    histories, at = like_bahrick(20_000)
    fmie.sample_need([1], 2, runs=10)
    theirs = best(lambda: [fmie.sample_need(*case) for case in zip(histories[:30], at, strict=False)]) / 30
    ours = best(lambda: fmie.need_many(histories, at), 5) / len(at)
    yield Row("need_many, for each Bahrick-like history", ours, "s", "the paper's sampler", theirs, 5000)
    yield Row("need, one call", best(lambda: [fmie.need([1, 2], 32) for _ in range(100)]) / 100, "s")


def by_length():
    for count in 10, 1000, 10_000:
        uses = np.cumsum(np.random.default_rng(0).exponential(1, count))
        for queries in 1, count:
            at = np.linspace(uses[-1] + 1, 0, queries, endpoint=False)
            taken = best(lambda uses=uses, at=at: fmie.need(uses, at), 2)
            yield Row(f"for each of {count:,} uses, at {queries:,} times", taken / count, "s")


def sampler_seconds():
    histories, at = like_bahrick(30)
    return best(lambda: [fmie.sample_need(*case) for case in zip(histories, at, strict=True)], 2) / 30


def hard_histories():
    """One value after each of the histories that are hardest for the filter, beside one from the sampler."""
    theirs = sampler_seconds()
    fmie.need(np.arange(100.0), 100)
    for count in 3000, 10_000:
        allowed = ("250 sampler values", 250 * theirs) if count == 3000 else ("the time allowed", 2.0)
        burst = np.random.default_rng(0).exponential(2.5, count)
        for what, uses, time_read, b in (
            ("daily uses, then 200 days of silence", np.arange(1.0, count + 1), count + 200, 100),
            ("uses in a decaying burst", burst, 30, 1e-4),
            ("uses at one instant", np.full(count, 5.0), 100, 100),
        ):
            ours = best(partial(fmie.need, uses, time_read, b=b), 1)
            yield Row(f"{count:,} {what}", ours, "s", *allowed, 1)


def new_parameters():
    histories, at = like_bahrick(100)
    factors = itertools.count(1.02, 0.02)

    def nearby():
        factor = next(factors)
        fmie.need_many(histories, at, v=2 * factor, b=100 * factor, alpha=2.5 * factor, beta=0.04 * factor)

    yield Row("100 histories, parameters as before", best(lambda: fmie.need_many(histories, at)), "s")
    yield Row(
        "100 histories, parameters moved by 2%", best(lambda: [nearby() for _ in range(10)], 1) / 10, "s"
    )
    far = best(lambda: fmie.need_many(histories, at, v=0.3, b=7, alpha=30, beta=0.003), 1)
    yield Row("100 histories, quite new parameters", far, "s")


def stepping():
    for count in 100, 10_000:
        tracker, clock = Tracker(np.array([100.0]), Prior(2, 2.5, 0.04)), itertools.count(count)
        tracker.add(np.zeros(count), np.arange(count), np.ones(count, bool))

        def steps(tracker=tracker, clock=clock):
            for now in itertools.islice(clock, 10):
                tracker.add(0, now, True)
                tracker.need([0], now + 0.5)

        yield Row(f"a tracker's step, after {count:,} uses", best(steps) / 10, "s")


def main():
    return itertools.chain(beside_the_sampler(), by_length(), hard_histories(), new_parameters(), stepping())


if __name__ == "__main__":
    for row in main():
        print(row, flush=True)
