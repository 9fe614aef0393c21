"""What each peer does with the same work. Building its graph and warming it up are never timed."""

import subprocess
import tempfile
from itertools import accumulate
from pathlib import Path

import mesa
import networkx as nx
import numpy as np
from measure import NotRun
from scipy import sparse
from scipy.sparse import csgraph


def graph_tool_voter(settings, connectivity, updates):
    """Updates per second of `VoterState.iterate_async`, which has no clock and no weights."""
    if not settings.graph_tool:
        raise NotRun("give --graph-tool")
    script = Path(__file__).with_name("graph_tool_voter.py")
    with tempfile.TemporaryDirectory() as folder:
        links = Path(folder) / "links.npy"
        np.save(links, np.column_stack(sparse.triu(connectivity).nonzero()))
        command = [settings.graph_tool, "-I", script, links, str(updates), str(settings.repeats)]
        try:
            return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        except (OSError, subprocess.CalledProcessError) as error:
            raise NotRun(f"{settings.graph_tool} could not run it") from error


def sponet_voter(settings, connectivity, updates):
    """Updates per second of `CNVM`, which has an exact clock and no weights. Each node calls at rate 1."""
    from sponet import CNVM, CNVMParameters

    neighbours = np.split(connectivity.indices, connectivity.indptr[1:-1])
    model = CNVM(CNVMParameters(num_opinions=2, network=neighbours, r=1, r_tilde=0))

    def simulate(count):
        model.simulate(count / len(neighbours), t_eval=2, rng=np.random.default_rng(1))

    simulate(1000)
    return updates / settings.best(lambda: simulate(updates))[0]


class _Agent(mesa.Agent):
    def __init__(self, model):
        super().__init__(model)
        self.last_use = 0.0

    def meet(self, other):
        self.last_use = other.last_use = max(self.last_use, other.last_use)


class _Gillespie(mesa.Model):
    """One agent for each memory; each step draws a waiting time, then a weighted pair or a use."""

    def __init__(self, pair_rates, use_share):
        super().__init__(rng=1)
        self.memories = [_Agent(self) for _ in range(pair_rates.shape[0])]
        links = sparse.triu(pair_rates).tocoo()
        ends = zip(links.row.tolist(), links.col.tolist(), strict=True)
        self.pairs = [(self.memories[i], self.memories[j]) for i, j in ends]
        self.cumulative = list(accumulate(links.data.tolist()))
        self.use_share = use_share
        self.clock = 0.0

    def simulate(self, events):
        random, total = self.random, self.cumulative[-1] / (1 - self.use_share)
        for _ in range(events):
            self.clock += random.expovariate(total)
            if random.random() < self.use_share:
                random.choice(self.memories).last_use = self.clock
            else:
                ((one, other),) = random.choices(self.pairs, cum_weights=self.cumulative)
                one.meet(other)


def mesa_gillespie(settings, pair_rates, use_share, events):
    """Events per second of a plain loop, which does not even pay for Mesa's `step`."""
    model = _Gillespie(pair_rates, use_share)
    return events / settings.best(lambda: model.simulate(events))[0]


def dijkstra(settings, pair_rates, start, replicates):
    """Seconds to draw fresh exponential lengths and find all shortest paths from `start`."""
    rng = np.random.default_rng(1)
    lengths, means = pair_rates.copy(), 1 / pair_rates.data

    def spread():
        for _ in range(replicates):
            # A path uses a link one way only, so the two directions need not share a length.
            rng.standard_exponential(out=lengths.data)
            lengths.data *= means
            csgraph.dijkstra(lengths, indices=start)

    return settings.best(spread)[0] / replicates


def eon_fast_sir(settings, pair_rates, start, replicates):
    """Seconds for one epidemic with no recovery."""
    import EoN

    graph, rng = nx.from_scipy_sparse_array(pair_rates), np.random.default_rng(1)

    def spread():
        for _ in range(replicates):
            EoN.fast_SIR(graph, 1, 0, initial_infecteds=[start], transmission_weight="weight", rng=rng)

    return settings.best(spread)[0] / replicates


def pyactup_activation(settings, retrievals, chunks=1000, uses=10):
    """Exact base-level activations per second: a retrieval computes one for every chunk."""
    import pyactup

    memory = pyactup.Memory(noise=0, temperature=1, threshold=None)
    for chunk in np.random.default_rng(1).permutation(chunks * uses) % chunks:
        memory.learn({"word": int(chunk)})
        memory.advance()
    return chunks * retrievals / settings.best(lambda: [memory.retrieve() for _ in range(retrievals)])[0]
