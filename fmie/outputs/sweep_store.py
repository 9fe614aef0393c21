"""The finished points of a sweep, each saved as it arrives: numbers and text in SQLite, never code."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fmie.scenario import Scenario
from fmie.scenario.manifest import FORMAT_VERSION, check_format
from fmie.support.errors import InputError
from fmie.sweeps.grid import Point
from fmie.sweeps.plan import Plan, settings
from fmie.sweeps.point import Outcome

STORE_FILE = "points.sqlite"
_REVISION = 2
"""Stored with each point's summaries, and raised when their numbers change. The first points had none."""
_AFRESH = "Choose another folder, or ask for --overwrite to start afresh."


class Store:
    """The points of one plan in an open database."""

    def __init__(self, database: sqlite3.Connection, folder: Path, plan: Plan) -> None:
        self._database, self._folder, self._plan = database, folder, plan
        self.resumed = self.outdated = 0

    def start(self, overwrite: bool) -> None:
        """Begin a sweep, or go on with the one that is here if it is the same."""
        identity = self._plan.identity
        with self._database as database:
            database.execute("BEGIN")
            if overwrite:
                database.execute("DELETE FROM points")
            if not database.execute("SELECT 1 FROM points WHERE error = '' LIMIT 1").fetchone():
                database.execute("DELETE FROM identity")
                database.executemany("INSERT INTO identity VALUES (?, ?)", identity.items())
        # A key that was added to scenarios since the sweep began was at its default.
        defaults = {key: json.dumps(value) for key, value in settings(Scenario()).items()}
        stored = dict(self._database.execute("SELECT key, value FROM identity"))
        # Each point's revision says whether an earlier fmie's numbers still stand.
        keys = (stored.keys() | identity.keys()) - {"the version of fmie"}
        for key in sorted(keys, key=lambda key: (key != "what is varied", key)):
            then, now = (table.get(key, defaults.get(key, "not set")) for table in (stored, identity))
            if then != now:
                raise InputError(
                    f"{self._folder} holds another sweep: "
                    f"{key} was {then[:200]} and is now {now[:200]}. {_AFRESH}"
                )

    def finished(self) -> Iterator[tuple[Point, Outcome]]:
        """The points that need not run again. One that failed is not among them, nor one that is outdated."""
        plan = self._plan
        query = "SELECT fingerprint, summary, kept FROM points WHERE name = ? AND error = ''"
        for point in plan.grid:
            name = plan.grid.name(point)
            if not (row := self._database.execute(query, (name,)).fetchone()):
                continue
            fingerprint, summary, kept = row[0], json.loads(row[1]), row[2]
            # Revision 1 took the peak from the frames, had other intervals, and ran logs and functions
            # differently.
            revision = summary.pop("revision", 1)
            is_first = revision == 1
            ran_differently = plan.has_log_or_function if is_first else revision != _REVISION
            if fingerprint != plan.fingerprints[point] and not ran_differently:
                raise InputError(
                    f"{self._folder} holds {name} from before its graph, log, rule or value changed. "
                    + _AFRESH
                )
            if ran_differently or (is_first and summary.keys() & {"peak_need_ratio", "log_loss_gain"}):
                self.outdated += 1
            else:
                self.resumed += 1
                yield point, Outcome(summary, kept)

    def put(self, point: Point, outcome: Outcome) -> None:
        """Save a point."""
        name, fingerprint = self._plan.grid.name(point), int(self._plan.fingerprints[point])
        summary = json.dumps(outcome.summary | {"revision": _REVISION})
        row = name, fingerprint, summary, outcome.error, outcome.kept
        self._database.execute("INSERT OR REPLACE INTO points VALUES (?, ?, ?, ?, ?)", row)


@contextmanager
def open_store(folder: Path, plan: Plan) -> Iterator[Store]:
    """The store in a folder, which no other sweep can use meanwhile."""
    path = folder / STORE_FILE
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            # With an exclusive lock the write-ahead log needs no shared memory, so network disks work too.
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "PRAGMA trusted_schema = OFF;"
            )
            check_format(database.execute("PRAGMA user_version").fetchone()[0], path)
            database.executescript(
                f"PRAGMA user_version = {FORMAT_VERSION};"
                "CREATE TABLE IF NOT EXISTS identity (key TEXT PRIMARY KEY, value TEXT);"
                "CREATE TABLE IF NOT EXISTS points"
                " (name TEXT PRIMARY KEY, fingerprint INTEGER, summary TEXT, error TEXT, kept BLOB);"
            )
            yield Store(database, folder, plan)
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
        raise InputError(f"Cannot keep finished points in {path}: {error}. {remedy}") from None
