import pytest

from fmie.experiment import run


@pytest.fixture
def runs(monkeypatch):
    """The meeting rate of each run that starts in this process. A rate in `runs.failing` raises instead."""

    class Runs(list):
        failing = ()

    started, run_setup = Runs(), run.run_setup

    def watched(setup, **options):
        started.append(setup.scenario.meetings.rate)
        if started[-1] in started.failing:
            raise MemoryError("no room")
        return run_setup(setup, **options)

    monkeypatch.setattr(run, "run_setup", watched)
    return started
