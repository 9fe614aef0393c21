"""Timing, the graphs that are timed, and the printed table."""

import gc
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import fmie

# A measurement is not repeated once it has taken this long in all.
PATIENCE = 8.0


class NotRun(Exception):
    """A peer or a file is absent."""


@dataclass(frozen=True)
class Settings:
    sizes: list[int] | None
    effort: float
    repeats: int
    no_peers: bool
    graph_tool: str | None
    usf: Path

    def scaled(self, count):
        return max(1, round(count * self.effort))

    def best(self, work, clock=time.process_time):
        """The least time that `work` takes, and what it returned."""
        times = []
        while len(times) < self.repeats and sum(times) < PATIENCE:
            gc.collect()
            start = clock()
            value = work()
            times.append(clock() - start)
        return min(times), value

    def beside(self, what, ours, unit, peer, measure, target):
        """A row that sets our figure beside the one that `measure` gives for a peer."""
        try:
            if self.no_peers:
                raise NotRun("--no-peers")
            return Row(what, ours, unit, peer, measure(), target)
        except (NotRun, ModuleNotFoundError) as reason:
            return Row(what, ours, unit, f"{peer}: not run ({reason})")


@dataclass(frozen=True)
class Row:
    """Rates ("/s") are better when higher, all else when lower; the ratio is above 1 when we are better."""

    what: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float | None = None
    target: float | None = None

    @property
    def ratio(self):
        return self.ours / self.theirs if self.unit == "/s" else self.theirs / self.ours

    @property
    def missed(self):
        return self.target is not None and self.ratio < self.target

    def __str__(self):
        text = f"  {self.what:<42}{_figure(self.ours, self.unit):>11}   {self.peer:<20}"
        if self.theirs is not None:
            text += f"{_figure(self.theirs, self.unit):>11}{self.ratio:>10,.2f}×"
        if self.target is not None:
            text += f"   target {self.target:g}×: {'MISSED' if self.missed else 'met'}"
        return text.rstrip()


def _figure(value, unit):
    for scale, prefix in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (1, ""), (1e-3, "m"), (0, "µ")):
        if value >= scale:
            return f"{value / (scale or 1e-6):.3g} {prefix}{unit}"


def show(name, benchmark, settings):
    """Run one benchmark, printing its rows as they come."""
    print(f"\n{name}: {benchmark.__doc__.splitlines()[0]}", flush=True)
    try:
        for row in benchmark(settings):
            print(row, flush=True)
            yield row
    except NotRun as reason:
        print(f"  not run ({reason})")


@cache
def scale_free(n):
    """A Barabási–Albert graph with five links for each new memory."""
    return fmie.load_topology(f"scale-free:{n}:m=5")


def size_label(n):
    return f"{n:,} memories"
