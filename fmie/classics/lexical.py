"""Network priming on the USF graph, against lexical decision times from the Semantic Priming Project."""

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.sparse.csgraph import dijkstra

from fmie.burrell import Histories, read_need
from fmie.classics.outcome import Check, Findings
from fmie.classics.reading import WORDS
from fmie.prediction.intervals import half_width
from fmie.process.rates import meeting_rates
from fmie.process.setup import Setup, prepare
from fmie.results.chart import Chart, Curve
from fmie.retrieval import latency
from fmie.scenario import load_scenario
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.topology import Topology

DELAY = 1.0
REPLICATES = 200
FEWEST_ITEMS = 10


def lexical_decision(usf: Topology, spp: pd.DataFrame) -> Findings:
    """Compare the model's priming with people's, in the mean and by item."""
    places = pd.Series(np.arange(len(usf.names)), pd.Index(usf.names).str.lower()).groupby(level=0).first()
    known = spp[WORDS].isin(places.index).all(axis=1)
    if known.sum() < FEWEST_ITEMS:
        raise InputError(
            f"Only {known.sum()} of the {len(spp)} lexical decision items have all three words in the norms, "
            f"and at least {FEWEST_ITEMS} must. Check that the two files are the USF norms and the SPP items."
        )
    items = spp[known]
    targets, *primes = (places[items[column]].to_numpy() for column in WORDS)
    setup = prepare(load_scenario({"duration": DELAY}), usf)
    reached = chance_reached(setup, targets, np.array(primes), REPLICATES)
    resting, revived = latency(resting_and_revived(setup, targets))
    related, unrelated = 1000 * reached * (resting - revived)
    model, human = related - unrelated, (items.unrelated_ms - items.related_ms).to_numpy()

    error = stats.sem(model)
    linear, ranked = stats.pearsonr(model, human), stats.spearmanr(model, human)
    low, high = linear.confidence_interval()
    checks = [
        Check(
            f"Related primes speed decisions, by {human.mean():.0f} ms in these items",
            f"{model.mean():.0f} ms (standard error {error:.0f}); a related prime reaches its target in "
            f"{reached[0].mean():.1%} of trials, an unrelated one in {reached[1].mean():.1%}",
            "over 3 standard errors above 0",
            bool(model.mean() > 3 * error),
        ),
        Check(
            "The size of that effect",
            f"{model.mean() / human.mean():.1f} times that of people",
            "within a factor of 2",
            bool(human.mean() / 2 < model.mean() < 2 * human.mean()),
        ),
        Check(
            "Human priming by item, which the model should track",
            f"item-level r = {linear.statistic:.3f} (95% interval {low:.3f} to {high:.3f}); "
            f"Spearman {ranked.statistic:.3f}",
            "the interval lies above 0",
            bool(low > 0),
        ),
    ]
    margins = half_width(np.array([stats.sem(human), error]), len(items) - 1)
    means = Curve("priming (ms)", ["people", "model"], [human.mean(), model.mean()], "bars", margins)
    panels = [
        Chart("Mean priming", "", "priming (ms)", [means], note="95% confidence, over items"),
        Chart(
            f"By item: r = {linear.statistic:.3f}",
            "model priming (ms)",
            "human priming (ms)",
            [Curve("items", model, human, "cloud")],
        ),
    ]
    notes = [
        f"{len(items):,} of {len(spp):,} items have all three words in the norms. The model explains "
        f"{linear.statistic**2:.1%} of the variance between them.",
        f"Nothing is fitted: the defaults, a delay of {DELAY:g} time unit, {REPLICATES} replicates. "
        "The size of the effect depends on that delay and on the scale of Equation 17.",
    ]
    return Findings(checks, panels, notes)


def chance_reached(setup: Setup, targets: Ints, primes: Ints, replicates: int) -> Floats:
    """Return how often one use of each prime reaches its target by the end. `primes` has a row per kind.

    Under the min rule a use travels along shortest paths, with exponential link lengths. One draw of those
    serves every pair, where a run would serve one prime.
    """
    rates = meeting_rates(setup.topology.connectivity, setup.desirability)
    pairs = sparse.triu(rates + rates.T, format="coo")
    rng = np.random.default_rng(setup.scenario.seed)
    reached = np.zeros(primes.shape)
    for _ in range(replicates):
        lengths = rng.exponential(1 / pairs.data)
        soon = lengths <= setup.duration
        graph = sparse.csr_array((lengths[soon], (pairs.row[soon], pairs.col[soon])), shape=pairs.shape)
        arrivals = dijkstra(graph, directed=False, indices=targets, limit=setup.duration)
        reached += np.isfinite(arrivals[np.arange(len(targets)), primes])
    return reached / replicates


def resting_and_revived(setup: Setup, targets: Ints) -> Floats:
    """Return the targets' need at the end: without news of the prime, and with a revival at its time."""
    count = len(targets)
    offsets = np.concatenate([np.zeros(count, np.int64), np.arange(count + 1)])
    primed_at = np.full(count, setup.age)
    histories = Histories(offsets, primed_at, np.zeros(count, bool), primed_at, np.tile(setup.b[targets], 2))
    at = np.array([setup.age + setup.duration])
    return read_need(histories, at, setup.prior, 0, 2 * count).reshape(2, count)
