"""Finished points, each saved as it arrives: numbers and text in SQLite, never code."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fmie.scenario.manifest import FORMAT_VERSION, check_format
from fmie.support.errors import InputError
from fmie.sweeps.point import Outcome

STORE_FILE = "points.sqlite"
_AFRESH = "Choose another folder, or ask for --overwrite to start afresh."


class Store:
    def __init__(self, database: sqlite3.Connection, folder: Path | None) -> None:
        self._database, self._folder = database, folder

    def start(self, identity: dict[str, str], overwrite: bool) -> None:
        """Begin a sweep, or go on with the one that is here if it is the same."""
        with self._database as database:
            database.execute("BEGIN")
            if overwrite:
                database.execute("DELETE FROM points")
            if not database.execute("SELECT 1 FROM points WHERE error = '' LIMIT 1").fetchone():
                database.execute("DELETE FROM identity")
                database.executemany("INSERT INTO identity VALUES (?, ?)", identity.items())
        stored = dict(self._database.execute("SELECT key, value FROM identity"))
        for key in sorted(stored.keys() | identity.keys(), key=lambda key: (key != "what is varied", key)):
            if (then := stored.get(key, "not set")) != (now := identity.get(key, "not set")):
                raise InputError(
                    f"{self._folder} holds another sweep: "
                    f"{key} was {then[:200]} and is now {now[:200]}. {_AFRESH}"
                )

    def has(self, name: str, fingerprint: int) -> bool:
        """Whether the point is finished. One that failed is not, so it is tried again."""
        query = "SELECT fingerprint FROM points WHERE name = ? AND error = ''"
        row = self._database.execute(query, (name,)).fetchone()
        if row and row[0] != int(fingerprint):
            raise InputError(
                f"{self._folder} holds {name} from before its graph, log, rule or value changed. {_AFRESH}"
            )
        return bool(row)

    def put(self, name: str, fingerprint: int, outcome: Outcome) -> None:
        row = name, int(fingerprint), json.dumps(outcome.summary), outcome.error, outcome.kept
        self._database.execute("INSERT OR REPLACE INTO points VALUES (?, ?, ?, ?, ?)", row)

    def get(self, name: str) -> Outcome:
        query = "SELECT summary, kept, error FROM points WHERE name = ?"
        summary, kept, error = self._database.execute(query, (name,)).fetchone()
        return Outcome(json.loads(summary), kept, error)


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """The store in a folder, which no other sweep can use meanwhile; without one, a temporary store."""
    path = folder / STORE_FILE if folder else ""
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            # With an exclusive lock the write-ahead log needs no shared memory, so network disks work too.
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "PRAGMA trusted_schema = OFF;"
            )
            check_format(database.execute("PRAGMA user_version").fetchone()[0], Path(path))
            database.executescript(
                f"PRAGMA user_version = {FORMAT_VERSION};"
                "CREATE TABLE IF NOT EXISTS identity (key TEXT PRIMARY KEY, value TEXT);"
                "CREATE TABLE IF NOT EXISTS points"
                " (name TEXT PRIMARY KEY, fingerprint INTEGER, summary TEXT, error TEXT, kept BLOB);"
            )
            yield Store(database, folder)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(
                f"Another sweep is running in {folder}. Wait for it, or choose another folder."
            ) from None
        remedy = (
            "Make room or give access, and run the sweep again to resume."
            if isinstance(error, sqlite3.OperationalError)
            else "Restore that file, or choose another folder."
        )
        raise InputError(
            f"Cannot keep finished points in {path or 'a temporary file'}: {error}. {remedy}"
        ) from None
