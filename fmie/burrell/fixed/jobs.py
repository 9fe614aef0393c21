"""Cut the queries of many histories into jobs: runs of one history's queries that fall in one band."""

import math

from fmie.burrell.fixed.rules import AGE_UNIT, B_UNIT, MOST_USES, Band
from fmie.burrell.numerics.vector_math import kernel
from fmie.support.arrays import Flags, Floats, Ints

HISTORY, FIRST_EVENT, LAST_EVENT, FIRST_QUERY, FIRST_OUT, COUNT, BAND, REVIVED = range(8)  # a job's columns
BASE = 1024  # a band's code has four digits in this base, each with half of it added; 0 is for no band
MIDDLE = BASE // 2 * (BASE**3 + BASE**2 + BASE + 1)


def band_of(code: int) -> Band:
    """Return the band that a job's code stands for."""
    return Band(*(code // BASE**power % BASE - BASE // 2 for power in (3, 2, 1, 0)))


@kernel
def split_jobs(
    whole: Ints,
    columns: tuple[Floats, Flags, Floats, Floats, Floats],
    beta: float,
    horizon: float,
    most_uses: int,
    jobs: Ints,
) -> int:
    """Cut jobs that each hold a history's queries. Put the parts in `jobs`; return their number."""
    (_, is_use, known, b, at), count, first = columns, 0, 0
    for row in range(len(whole)):
        job = whole[row]
        e, uses, band_uses, code = job[FIRST_EVENT], 0, 0, -1
        band_b = math.floor(math.log2(b[job[HISTORY]] * beta / B_UNIT))
        start = end = min(band_b // 2 - 1, 0)
        start_limit = end_limit = AGE_UNIT * 4.0**start / beta
        for i in range(job[COUNT]):
            t = at[job[FIRST_QUERY] + i]
            while e < job[LAST_EVENT] and known[e] <= t and uses <= most_uses:
                uses, e = uses + is_use[e], e + 1
                band_uses += MOST_USES[band_uses] < uses <= most_uses
            while t > start_limit:
                start, start_limit = start + 1, start_limit * 4
            while t + horizon > end_limit:
                end, end_limit = end + 1, end_limit * 4
            here = (
                ((band_b * BASE + band_uses) * BASE + start) * BASE + end + MIDDLE if uses <= most_uses else 0
            )
            if here != code:
                for column in range(COUNT):
                    jobs[count, column] = job[column] + (i if column >= FIRST_QUERY else 0)
                jobs[count, BAND], code, count, first = here, here, count + 1, i
            jobs[count - 1, COUNT], jobs[count - 1, REVIVED] = i + 1 - first, e - job[FIRST_EVENT] > uses
    return count
