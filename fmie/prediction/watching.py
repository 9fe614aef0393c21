"""Word of how far a job has got."""

from collections.abc import Callable, Iterable, Iterator

type Done = Callable[[float], None]
"""Called with the fraction of some job that is done."""


def watched[T](items: Iterable[T], count: int, done: Done) -> Iterator[T]:
    """Pass the items on, and report each."""
    for number, item in enumerate(items, 1):
        done(number / count)
        yield item


def part_of(done: Done, start: float, share: float) -> Done:
    """Report a step that makes up `share` of a job, of which `start` was done before it."""
    return lambda fraction: done(start + share * fraction)
