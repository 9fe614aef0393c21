"""Need, alone and in a whole run."""

import peers
from measure import NotRun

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
