from pathlib import Path

import numpy as np
import pytest
from abm.test_own_rules import Counting, smaller
from process import twin

import fmie


def started(memory_class=fmie.Memory, **options):
    options = {"memory__b": 10, "memory__age": 10, "duration": 20, "uses__environment": "burrell"} | options
    model = fmie.MemoryNetwork(twin.scenario([(12, "e")], **options), memory_class=memory_class, replicate=3)
    model.cue("a", at=9)
    model.link("e", "f", at=2)
    model.set_rate(7, at=11)
    model.run_until(5.5)
    model["b"].use()
    return model


def assert_same_future(first, second):
    for model in (first, second):
        model.run_until(30)
    assert [memory.history for memory in first] == [memory.history for memory in second]
    np.testing.assert_array_equal(first.ages, second.ages)
    np.testing.assert_allclose(first.need, second.need, rtol=1e-9)
    assert (first.meetings, first.steps) == (second.meetings, second.steps)
    assert (first.random.random(), first.rng.random()) == (second.random.random(), second.rng.random())


@pytest.mark.parametrize("environment", ["none", "steady", "burrell", "walk"])
def test_a_loaded_model_goes_on_to_the_same_numbers(environment, tmp_path):
    model = started(uses__environment=environment, meetings__desirability="sampled")
    model.agents.shuffle()
    model["h"].remove()
    model.save(tmp_path / "model.npz")
    loaded = fmie.MemoryNetwork.load(tmp_path / "model.npz")
    assert (loaded.time, len(loaded.agents)) == (5.5, 7)
    assert_same_future(model, loaded)


def test_a_model_saved_in_format_1_opens():
    model = fmie.MemoryNetwork.load(Path(__file__).with_name("format-1.npz"))
    assert model["b"].history[-1] == (5.5, "use", 5.5, None)
    assert {memory.name for memory in model["f"].neighbors} == {"e", "g"}
    model.run_until(12)
    assert (9, "use", 9, None) in model["a"].history
    assert model["e"].age == 0


def test_own_code_is_passed_again_and_own_state_is_kept(tmp_path):
    model, path = started(Counting, meetings__rule=smaller), tmp_path / "model.npz"
    model.save(path)
    with pytest.raises(fmie.InputError, match="memory_class"):
        fmie.MemoryNetwork.load(path, rule=smaller)
    with pytest.raises(fmie.InputError, match="`rule`"):
        fmie.MemoryNetwork.load(path, memory_class=Counting)
    loaded = fmie.MemoryNetwork.load(path, memory_class=Counting, rule=smaller)
    assert_same_future(model, loaded)
    assert loaded.agents.get("calls") == model.agents.get("calls")


def test_nothing_is_lost_silently(tmp_path):
    model, path = started(), tmp_path / "model.npz"
    path.write_text("earlier")
    with pytest.raises(fmie.InputError, match="overwrite"):
        model.save(path)
    model["a"].notes = [1, 2]
    with pytest.raises(fmie.InputError, match="'notes'"):
        model.save(path, overwrite=True)
    assert path.read_text() == "earlier"
    del model["a"].notes
    model.schedule_event(model["a"].use, at=7)
    with pytest.warns(UserWarning, match="schedule_event"):
        model.save(path, overwrite=True)
    assert list(tmp_path.iterdir()) == [path]


def test_a_damaged_file_is_refused(tmp_path):
    path = tmp_path / "model.npz"
    started().save(path)
    whole = path.read_bytes()
    with np.load(path) as archive:
        arrays = dict(archive)
    arrays["cursors"]["witness"] = 99
    np.savez(path, **arrays)
    for content in (path.read_bytes(), whole[: len(whole) // 2], b"", b"text"):
        path.write_bytes(content)
        with pytest.raises(fmie.InputError, match="damaged"):
            fmie.MemoryNetwork.load(path)
