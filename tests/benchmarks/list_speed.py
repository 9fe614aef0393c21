"""The time that a whole fit of lists takes, on two cores."""

import tempfile
import time
from pathlib import Path

from list_targets import scenario
from measure import NotRun, Row

import fmie


def whole_tables(settings):
    """Every model in every fold, by the clock on the wall."""
    data = settings.usf.parents[1]
    if not (data / "human").is_dir():
        raise NotRun(f"no {data / 'human'}")
    fmie.fit({"uses": {"lists": "animals"}})  # compiles

    def timed(study):
        return settings.best(lambda: fmie.fit(study, jobs=2), time.perf_counter)

    seconds, hills = timed(scenario(data, "hills"))
    yield Row("Hills: 141 fluency lists", seconds, "s", "the limit", 30, 1)
    with tempfile.TemporaryDirectory() as folder:
        hills.generate(1410, 36).to_csv(path := Path(folder, "lists.csv"), index=False)
        more = timed(scenario(data, "hills") | {"uses": {"lists": path}})[0]
    yield Row("ten times the lists, generated", more, "s", "ten times Hills", 10 * seconds, 1)
    yield Row("PEERS: 3,528 free recall lists", timed(scenario(data, "peers"))[0], "s", "the limit", 180, 1)
