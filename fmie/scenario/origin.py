"""Where the keys of a scenario came from, which decides who is blamed for one and whether it may be idle."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self


@dataclass(frozen=True)
class Origin:
    """The history of a scenario. No field is compared: scenarios with the same values are equal."""

    file: str = field(default="", compare=False)
    stored: bool = field(default=False, compare=False)
    """Whether it has run before, so that its own keys are taken as they are."""
    overridden: frozenset[str] = field(default=frozenset(), compare=False)
    switched_off: frozenset[str] = field(default=frozenset(), compare=False)
    """Keys that could act until an override of another key took their object away."""

    def after(self, overrides: Iterable[str], switched_off: Iterable[str] = ()) -> Self:
        """The origin once these dotted keys have been overridden too."""
        keys = frozenset(overrides)
        return replace(
            self,
            overridden=self.overridden | keys,
            switched_off=self.switched_off.union(switched_off) - keys,
        )

    def lead(self, key: str) -> str:
        """What starts a message about a key: the file, if the key came from it."""
        return f"{self.file}: " if self.file and not self._is_overridden(key) else ""

    def excuses(self, key: str) -> bool:
        """Whether the key may stay although it cannot act."""
        return key in self.switched_off or (self.stored and not self._is_overridden(key))

    def _is_overridden(self, key: str) -> bool:
        """Whether an override set the key, a table that holds it, or a part of it."""
        return any(f"{key}.".startswith(f"{each}.") or each.startswith(f"{key}.") for each in self.overridden)
