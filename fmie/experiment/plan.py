"""What `fmie run` settles before it simulates, while a refusal still costs nothing."""

from dataclasses import replace

from fmie.experiment.limits import by_replicate, by_replicate_bytes, check_limits
from fmie.process.setup import Setup, prepare
from fmie.scenario import Scenario, idle_keys
from fmie.scenario.idle import ONE_USE_ONLY
from fmie.support.idle import idle_message, refuse_idle
from fmie.support.wording import named, number
from fmie.topology.sources import is_named

MOST_SCORED_UNASKED = 20_000
"""Memories times replicates. Scoring costs about as much again as the run."""


def plan_run(scenario: Scenario) -> Setup:
    """Read the inputs, and check that every key can act and that the run fits in memory."""
    setup = _with_default_scores(prepare(scenario))
    refuse_idle(idle_keys(setup.scenario, setup.log))
    check_arrivals(setup)
    check_limits(setup)
    return setup


def check_arrivals(setup: Setup) -> None:
    """How many uses a log or a start holds is known only once it is read."""
    if "arrivals" in setup.scenario.record and not setup.has_single_use:
        refuse_idle({"record": idle_message("record", ONE_USE_ONLY)})


def how_inputs_were_read(setup: Setup) -> list[str]:
    """So that a misread file shows before a long run. Bundled and generated graphs need no account."""
    source = setup.scenario.graph_source
    graph = [] if isinstance(source, str) and is_named(source) else setup.topology.reading.sentences()
    return graph + (setup.log.reading if setup.log else [])


def what_it_keeps(setup: Setup) -> list[str]:
    """The cost of the variables that grow with replicates times memories."""
    if not (words := by_replicate(setup)):
        return []
    return [
        f"Recording {named(words)} for {setup.scenario.replicates:,} replicates × {len(setup.b):,} memories "
        f"takes {number(by_replicate_bytes(setup) / 1e6)} MB, in memory and in result.nc."
    ]


def _with_default_scores(setup: Setup) -> Setup:
    scenario = setup.scenario
    has_uses_to_predict = (setup.log is not None or not setup.shares_uses) and not setup.is_closed
    is_small = len(setup.topology.names) * scenario.replicates <= MOST_SCORED_UNASKED
    if "record" in scenario.model_fields_set or not (has_uses_to_predict and is_small):
        return setup
    return replace(setup, scenario=scenario.changed({"record": [*scenario.record, "scores"]}))
