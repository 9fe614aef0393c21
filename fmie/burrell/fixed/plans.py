"""Read the jobs of one band on its fixed rule, at an order of collocation that is shown to be enough."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from fmie.burrell.fixed.batch import PLACE, Answers, Saved, read_jobs
from fmie.burrell.fixed.jobs import BAND, FIRST_EVENT, HISTORY, LAST_EVENT, band_of
from fmie.burrell.fixed.revived import NO_CURVES, Curves, tabulate
from fmie.burrell.fixed.rules import MOST_USES, Rule, make_rule, round_up
from fmie.burrell.numerics.cache import Cache
from fmie.burrell.numerics.collocation import Modes, collocate
from fmie.burrell.numerics.precision import Precision
from fmie.burrell.numerics.vector_math import WIDTH, aligned
from fmie.burrell.prior import Prior
from fmie.support.arrays import Floats, Ints

LADDER = 6, 8, 12, 17, 24
PROBED_USES = 5  # bands with no more uses look for a single order that suits all their histories
SHORT = 24  # a history with no more events is filtered again sooner than its state is kept
NO_GAIN = np.empty((0, 0, WIDTH))

type Columns = tuple[np.ndarray, ...]  # time, is_use, known, b and at
type Gains = Callable[[Rule, Modes], tuple[Floats, float, Floats]]  # as `read_jobs` takes them
type States = dict[int, tuple[int, dict[int, list[Floats]]]]  # by history: band, and state by order

_plans: Cache[tuple, "Plan"] = Cache(30e6)
_curves: Cache[tuple, Curves] = Cache(40e6)
_modes: Cache[tuple, Modes] = Cache(120e6)


def plan_for(prior: Prior, code: int, precision: Precision) -> "Plan":
    """Return the plan of the band with this code."""
    key = v, alpha, *_ = prior.v, prior.alpha * prior.beta, code, precision
    if (plan := _plans.get(key)) is None:
        # Larger v and α are harder. Rounding them up lets nearby priors share the choice of orders.
        plan = Plan(*key, _orders(round_up(v), round_up(alpha), code, precision))
        _plans.put({key: plan}, sum(table.nbytes for table in plan.rule))
    return plan


@lru_cache(maxsize=10_000)
def _orders(v: float, alpha: float, code: int, precision: Precision) -> tuple[int, ...]:
    """Return one order that is enough for the whole band, or else a ladder to climb until two agree."""
    uses = MOST_USES[band_of(code).uses]
    if uses > PROBED_USES:
        return LADDER[1:] if uses > 28 else LADDER
    return Plan(v, alpha, code, precision, ()).probe(Prior(v, alpha, 1.0, 0.0), uses) or LADDER


def need_gains(_: Rule, modes: Modes) -> tuple[Floats, float, Floats]:
    """Return the gains whose posterior mean is need."""
    return modes.rate, 0.0, NO_GAIN


class Plan:
    """A band's rule and orders."""

    def __init__(
        self, v: float, alpha: float, code: int, precision: Precision, orders: tuple[int, ...]
    ) -> None:
        self._band, self._agreement, self._orders = band_of(code), precision.agreement, orders
        self.rule = make_rule(v, alpha, self._band, precision)
        self._nodes = self.rule.lam.tobytes(), self.rule.delta.tobytes()  # nearby priors often share them

    def read(
        self,
        jobs: Ints,
        columns: Columns,
        prior: Prior,
        gains: Gains,
        answers: Answers,
        kept: States | None,
    ) -> None:
        """Fill `answers` where an order is enough, as `read_jobs` does. Long histories resume from `kept`."""
        for rung, order in enumerate(self._orders):
            agreement = self._agreement if rung else math.inf if len(self._orders) == 1 else 0.0
            jobs = jobs[self._filter(order, jobs, columns, prior, gains, agreement, answers, kept)]
            if not len(jobs):
                return

    def _filter(
        self,
        order: int,
        jobs: Ints,
        columns: Columns,
        prior: Prior,
        gains: Gains,
        agreement: float,
        answers: Answers,
        kept: States | None,
    ) -> np.ndarray:
        modes = collocate(self.rule.lam.ravel(), self.rule.delta.ravel(), order, _modes)
        wanted = gains(self.rule, modes)
        curves = (
            self._tabulated(order, modes) if prior.coupling == 1 and wanted[0] is modes.rate else NO_CURVES
        )
        slots, homes = (np.empty(0, np.int64), []) if kept is None else _homes(jobs, kept)
        shape = 1 + len(homes), len(modes.rate)
        saved = aligned(*shape, order), aligned(*shape), np.zeros(shape[0], PLACE)
        for slot, home in enumerate(homes, 1):
            for store, part in zip(saved, home.get(order, ()), strict=False):
                store[slot] = part
        tables = tuple(prior), (tuple(self.rule), tuple(modes), curves, wanted), Saved(slots, *saved)
        done, again = 0, np.zeros(len(jobs), bool)
        while done < len(jobs):
            done = read_jobs(jobs, done, columns, *tables, answers, agreement, again)
        for slot, home in enumerate(homes, 1):
            home[order] = [store[slot].copy() for store in saved]
        return again

    def _tabulated(self, order: int, modes: Modes) -> Curves:
        if (curves := _curves.get((order, self._nodes))) is None:
            curves = tabulate(self.rule, modes)
            _curves.put({(order, self._nodes): curves}, curves[1].nbytes)
        return curves

    def probe(self, prior: Prior, uses: int) -> tuple[int, ...]:
        """Return the lowest order that suits the band's hardest histories, if there is one.

        Those have the least b and the most uses, in a burst of any length, and then a silence of any length.
        """
        band = self._band
        ages = np.array([max(band.youngest, band.oldest / 4) * 1.001, band.oldest / 2, band.oldest])
        parts = np.array([0, 0.004, 0.016, 0.06, 0.2, 0.5, 1] if uses else [0.0])
        age, silence, burst = (
            grid.ravel() for grid in np.meshgrid(ages, parts, parts[[0, 2, 3, 4, 6]] if uses else 0)
        )
        time = ((age * (1 - silence))[:, None] * (1 - np.outer(burst, np.linspace(1, 0, uses)))).ravel()
        row = np.arange(len(age))
        jobs = np.stack((0 * row, uses * row, uses * row + uses, row, row, 0 * row + 1, 0 * row), axis=1)
        columns = time, np.ones(len(time), bool), time, np.array([band.least_b]), age

        def need(order: int) -> Floats:
            out = np.full(len(row), np.nan)
            self._filter(
                order, jobs, columns, prior, need_gains, math.inf, Answers(np.zeros((len(row), 2)), out), None
            )
            return out

        highest, surer = LADDER[1:3] if uses > 2 else LADDER[:2]
        best = need(surer)
        enough: tuple[int, ...] = ()
        for order in range(highest, 2 + (uses + 1) // 2, -1):
            if not np.all(np.abs(need(order) - best) < self._agreement * best):
                break
            enough = (order,)
        return enough


def _homes(jobs: Ints, kept: States) -> tuple[Ints, list[dict[int, list[Floats]]]]:
    """Return each job's slot, and where the state of each slot after the first is kept."""
    lasting = jobs[:, LAST_EVENT] - jobs[:, FIRST_EVENT] > SHORT
    code, histories = int(jobs[0, BAND]), jobs[lasting, HISTORY].tolist()
    for history in histories:
        if history not in kept or kept[history][0] != code:
            kept[history] = code, {}
    return lasting.cumsum() * lasting, [kept[history][1] for history in histories]
