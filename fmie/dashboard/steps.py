"""Round numbers, 1, 2 or 5 times a power of ten, for steps, sliders and the ends of scales."""

import math


def round_numbers(low: float, high: float) -> list[float]:
    """Those from `low` to `high`, which are above 0."""
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 1)
    numbers = (float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5))
    return [number for number in numbers if low <= number <= high]


def round_below(value: float) -> float:
    """The largest that is not above a value."""
    return round_numbers(value / 3, value)[-1]


def round_above(value: float) -> float:
    """The smallest that is not below a value."""
    return round_numbers(value, 3 * value)[0]
