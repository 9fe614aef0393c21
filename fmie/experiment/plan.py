"""What `fmie run` settles before it simulates, while a refusal still costs nothing."""

from dataclasses import replace

from fmie.experiment.limits import check_limits
from fmie.process.setup import Setup, prepare
from fmie.scenario import Scenario, idle_keys
from fmie.support.idle import refuse_idle
from fmie.topology.sources import is_named

MOST_SCORED_UNASKED = 20_000
"""Memories times replicates. Scoring costs about as much again as the run."""


def plan_run(scenario: Scenario) -> Setup:
    """Read the inputs, and check that every key can act and that the run fits in memory."""
    setup = _with_default_scores(prepare(scenario))
    refuse_idle(idle_keys(setup.scenario, setup.log))
    check_limits(setup)
    return setup


def how_inputs_were_read(setup: Setup) -> list[str]:
    """So that a misread file shows before a long run. Bundled and generated graphs need no account."""
    source = setup.scenario.graph_source
    graph = [] if isinstance(source, str) and is_named(source) else setup.topology.reading.sentences()
    return graph + (setup.log.reading if setup.log else [])


def _with_default_scores(setup: Setup) -> Setup:
    scenario = setup.scenario
    has_uses_to_predict = setup.log is not None or not setup.shares_uses
    is_small = len(setup.topology.names) * scenario.replicates <= MOST_SCORED_UNASKED
    if "record" in scenario.model_fields_set or not (has_uses_to_predict and is_small):
        return setup
    return replace(setup, scenario=scenario.changed({"record": [*scenario.record, "scores"]}))
