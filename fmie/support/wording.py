"""Numbers and names as a sentence has them."""

import math
from collections.abc import Iterable


def number(value: float) -> str:
    """Three significant digits, and all the digits before the point."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value + 0:.3g}"


def estimate(mean: float, error: float) -> str:
    """A mean with its standard error, to as many digits as the error allows; without one if there is none."""
    if not 1e-9 * abs(mean) < error < math.inf:
        return number(mean)
    decimals = max(0, -math.floor(math.log10(error / 2.5)))
    return f"{mean:,.{decimals}f} ± {error:,.{decimals}f}"


def share(value: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly that."""
    if 0 < value < 0.0005:
        return "under 0.1%"
    if 0.9995 <= value < 1:
        return "over 99.9%"
    return f"{value:.1%}" if 0 < value < 0.1 or 0.99 < value < 1 else f"{value:.0%}"


def counted(amount: float, one: str, many: str = "") -> str:
    """An amount with its noun, in the singular or the plural."""
    return f"{number(amount)} {one if amount == 1 else many or one + 's'}"


def named(names: Iterable[str], total: int = 0) -> str:
    """Names in quotes, with a count of the rest if they are only some of `total`."""
    items = [repr(str(name)) for name in names]
    if total > len(items):
        items.append(f"{total - len(items):,} more")
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
