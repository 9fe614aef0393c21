"""Need, alone and in a whole run."""

import datetime
import time

import peers
from measure import NotRun, Row

import fmie


def core(settings):
    """need of the Bahrick histories, beside Anderson and Milson's sampler"""
    import need_core

    return need_core.main() or ()


def usf_scenario(settings, **changes):
    if not settings.usf.is_file():
        raise NotRun("give --usf")
    table = {"topology": {"source": fmie.load_topology(settings.usf)}, "uses": {"environment": "burrell"}}
    return fmie.load_scenario(table, changes)


def whole_run(settings):
    """need values per second in a run on the USF graph with the burrell environment"""
    scenario = usf_scenario(settings, replicates=settings.scaled(4))
    fmie.run(scenario.changed({"seed": 1}), jobs=1)  # compiles, on other histories than those timed
    seconds, result = settings.best(lambda: fmie.run(scenario, jobs=1))
    yield settings.beside(
        f"{result.sizes['memory']:,} memories, {scenario.frames} frames, 2 conditions",
        result.need.size * scenario.replicates / seconds,
        "/s",
        "PyACTUp, exact",
        lambda: peers.pyactup_activation(settings, settings.scaled(200)),
        16,
    )


def long_histories(settings):
    """whole runs in which memories have hundreds or thousands of uses"""
    import need_core

    fmie.need(range(100), 100)
    busy = fmie.load_scenario("everyday", {"memory.b": 1, "replicates": 2})
    yield Row(
        "everyday with b = 1, for each replicate", settings.best(lambda: fmie.run(busy, jobs=1))[0] / 2, "s"
    )

    diary = settings.usf.parents[1] / "logs" / "pepys.csv.gz"
    if not diary.is_file():
        raise NotRun("logs/pepys.csv.gz is not beside the folder of --usf")
    days = min(settings.scaled(3440), 3440)
    uses = {"log": str(diary), "end": datetime.date(1660, 1, 1) + datetime.timedelta(days)}
    table = {"topology": {"source": str(settings.usf)}, "uses": uses, "record": ["need", "age", "scores"]}
    start = time.process_time()
    fmie.run(table, jobs=1)
    ours = time.process_time() - start
    beside = ("7,500 sampler values", 7500 * need_core.sampler_seconds(), 1) if days == 3440 else ()
    yield Row(f"Pepys's diary, {days:,} days, with scores", ours, "s", *beside)
