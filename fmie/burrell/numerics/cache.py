"""A store for tables that can always be made again."""

from collections.abc import Hashable


class Cache[Key: Hashable, Value]:
    """Holds about `most_bytes` at most, and forgets the older half when full. Threads may share it."""

    def __init__(self, most_bytes: float) -> None:
        self._most_bytes, self._bytes = most_bytes, 0
        self._recent: dict[Key, Value] = {}
        self._older: dict[Key, Value] = {}

    def get(self, key: Key) -> Value | None:
        value = self._recent.get(key)
        return self._older.get(key) if value is None else value

    def get_all(self, keys: list[Key]) -> list[Value | None]:
        return list(map(self._recent.get, keys, map(self._older.get, keys)))

    def put(self, items: dict[Key, Value], size: int) -> None:
        if self._bytes + size > self._most_bytes / 2:
            self._recent, self._older, self._bytes = {}, self._recent, 0
        self._recent.update(items)
        self._bytes += size
