"""Read the jobs of one band on its fixed rule, at an order of collocation that is shown to be enough."""

import math
from functools import cache, lru_cache, partial

import numpy as np

from fmie.burrell.fixed.batch import PLACE, Answers, Saved, read_jobs
from fmie.burrell.fixed.gains import Wanted
from fmie.burrell.fixed.jobs import BAND, FIRST_EVENT, HISTORY, LAST_EVENT, REVIVED, band_of
from fmie.burrell.fixed.revived import NO_CURVES, tabulate
from fmie.burrell.fixed.rules import MOST_USES, make_rule, round_up
from fmie.burrell.numerics.cache import Cache
from fmie.burrell.numerics.collocation import collocate
from fmie.burrell.numerics.precision import Precision
from fmie.burrell.numerics.quantity import Quantity
from fmie.burrell.numerics.vector_math import aligned
from fmie.burrell.prior import Prior
from fmie.support.arrays import Floats, Ints

LADDER = {6: 9.0, 8: 20.0, 12: 40.0, 17: math.inf, 24: math.inf}
"""Orders, each with the sharpest posterior of δ that its rule suits. Two that agree check the rules too."""
ORDERS = tuple(LADDER)
PROBED_USES = 5  # bands with no more uses look for a single order that suits all their histories
SHORT = 24  # a history with no more events is filtered again sooner than its state is kept

type Columns = tuple[np.ndarray, ...]  # time, is_use, known, b and at
type States = dict[int, tuple[int, dict[int, list[Floats]]]]  # by history: band, and state by order

_tables: Cache[tuple, tuple] = Cache(240e6)


@lru_cache(maxsize=1000)
def plan_for(v: float, alpha: float, code: int, precision: Precision) -> "Plan":
    """Return the plan of the band with this code."""
    # Larger v and α are harder. Rounding them up lets nearby priors share the choice of orders.
    orders = _orders(round_up(v + 1, 4) - 1.001, round_up(alpha), code, precision)
    return Plan(v, alpha, code, precision, orders)


@lru_cache(maxsize=10_000)
def _orders(v: float, alpha: float, code: int, precision: Precision) -> tuple[int, ...]:
    """Return one order that is enough for the whole band, or else a ladder to climb until two agree."""
    uses = MOST_USES[band_of(code).uses]
    if uses > PROBED_USES:
        return ORDERS[1:] if uses > 28 else ORDERS
    return Plan(v, alpha, code, precision, ()).probe(Prior(v, alpha, 1.0, 0.0), uses) or ORDERS


class Plan:
    """A band's rule and orders."""

    def __init__(
        self, v: float, alpha: float, code: int, precision: Precision, orders: tuple[int, ...]
    ) -> None:
        self._band, self._agreement, self._orders = band_of(code), precision.agreement, orders
        self._make_rule = cache(partial(make_rule, v, alpha, self._band, precision))

    def read(
        self,
        jobs: Ints,
        columns: Columns,
        prior: Prior,
        wanted: Wanted,
        answers: Answers,
        kept: States | None,
    ) -> None:
        """Fill `answers` where an order is enough, as `read_jobs` does. Long histories resume from `kept`."""
        for rung, order in enumerate(self._orders):
            agreement = self._agreement if rung else math.inf if len(self._orders) == 1 else 0.0
            jobs = jobs[self._filter(order, jobs, columns, prior, wanted, agreement, answers, kept)]
            if not len(jobs):
                return

    def _filter(
        self,
        order: int,
        jobs: Ints,
        columns: Columns,
        prior: Prior,
        wanted: Wanted,
        agreement: float,
        answers: Answers,
        kept: States | None,
    ) -> np.ndarray:
        tables = self._tables_for(order, wanted, prior.coupling == 1 and bool(jobs[:, REVIVED].any()))
        slots, homes = (np.empty(0, np.int64), []) if kept is None else _homes(jobs, kept)
        shape = 2 + len(homes), len(tables[0][0])
        saved = aligned(*shape, order), aligned(*shape), np.zeros(shape[0], PLACE)
        for slot, home in enumerate(homes, 1):
            for store, part in zip(saved, home.get(order, ()), strict=False):
                store[slot] = part
        done, again = 0, np.zeros(len(jobs), bool)
        while done < len(jobs):
            done = read_jobs(
                jobs, done, columns, tuple(prior), tables, Saved(slots, *saved), answers, agreement, again
            )
        for slot, home in enumerate(homes, 1):
            home[order] = [store[slot].copy() for store in saved]
        return again

    def _tables_for(self, order: int, wanted: Wanted, is_revived: bool) -> tuple:
        """Return the rule, modes, curves and gains, as `read_jobs` takes them."""
        if (tables := _tables.get((self, order, wanted, is_revived))) is None:
            rule = self._make_rule(LADDER[order] if len(self._orders) > 1 else math.inf)
            modes = collocate(rule.lam.ravel(), rule.delta.ravel(), order)
            gains = wanted.gains(rule, modes)
            curves = tabulate(rule, modes, gains[0]) if is_revived else NO_CURVES
            tables = tuple(rule), tuple(modes), curves, gains
            _tables.put({(self, order, wanted, is_revived): tables}, curves[1].nbytes + 2 * modes.use.nbytes)
        return tables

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
        jobs = np.stack(
            (0 * row, uses * row, uses * row + uses, row, row, 0 * row + 1, 0 * row, 0 * row), axis=1
        )
        columns = time, np.ones(len(time), bool), time, np.array([band.least_b]), age

        def need(order: int) -> Floats:
            out = np.full(len(row), np.nan)
            self._filter(
                order,
                jobs,
                columns,
                prior,
                Wanted(Quantity.NEED),
                math.inf,
                Answers(np.zeros((len(row), 2)), out, False),
                None,
            )
            return out

        highest, surer = ORDERS[1:3] if uses > 2 else ORDERS[:2]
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
