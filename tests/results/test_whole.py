"""A part of a result gives a clear refusal, wherever it is passed."""

import pytest

import fmie
from fmie import InputError
from fmie.experiment.summary import most_affected, summarize

PARTS = {
    "one time": lambda result: result.isel(time=3),
    "a lone frame": lambda result: result.isel(time=[3]),
    "reversed times": lambda result: result.isel(time=slice(None, None, -1)),
    "one condition": lambda result: result.sel(condition="network"),
    "a list of one condition": lambda result: result.sel(condition=["network"]),
    "swapped conditions": lambda result: result.sortby("condition"),
    "some replicates": lambda result: result.isel(replicate=slice(2)),
    "one replicate": lambda result: result.isel(replicate=0),
    "one memory": lambda result: result.sel(memory="cat"),
    "some memories": lambda result: result.sel(memory=["cat", "dog"]),
    "sorted memories": lambda result: result.sortby("memory"),
    "some links": lambda result: result.isel(link=slice(5)),
    "no errors": lambda result: result.drop_vars("need_sem"),
    "need alone": lambda result: result[["need"]],
    "an array": lambda result: result["need"],
    "a mean": lambda result: result.mean("time", keep_attrs=True),
    "transposed": lambda result: result.transpose(),
    "masked": lambda result: result.where(result.time < 10),
}
USES = {
    "summarize": summarize,
    "most_affected": most_affected,
    "save_result": lambda part: fmie.save_result(part, "out"),
    "write_report": lambda part: fmie.plots.write_report(part, "report.html"),
    "plot_curves": lambda part: fmie.plots.plot_curves(part, "cat"),
    "plot_spread": lambda part: fmie.plots.plot_spread(part),
    "consensus_time": lambda part: fmie.theory.consensus_time(part),
    "predictions": lambda part: fmie.theory.predictions(part),
    "theory_sentences": lambda part: fmie.theory.theory_sentences(part),
}


@pytest.fixture(scope="module")
def result():
    return fmie.run(fmie.load_scenario("priming", {"replicates": 4, "frames": 6}))


@pytest.mark.parametrize("part", PARTS)
def test_a_part_is_refused(part, result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, use in USES.items():
        with pytest.raises(InputError, match=r"whole result|need a result|not a DataArray"):
            use(PARTS[part](result))
            pytest.fail(f"{name} took it")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("use", ["summarize", "most_affected", "save_result", "write_report"])
def test_a_span_of_time_is_not_passed_off_as_the_run(use, result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="along 'time'"):
        USES[use](result.sel(time=slice(0, 10)))


def test_a_variable_of_the_users_own_does_no_harm(result):
    assert summarize(result.assign(twice=2 * result["need"])) == summarize(result)
