"""Scenario files as people save them, and the paths inside them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import fmie
from fmie.scenario import bundled_scenarios, load_scenario
from fmie.support.errors import InputError

TEXT = 'duration = 7\n\n[uses]\nscript = [{ memory = "café", time = 0 }]\n'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    path = Path(name).absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    "text", ["\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), TEXT.strip()]
)
def test_editors_differ_and_the_scenario_does_not(text):
    assert load_scenario(write("a/s.toml", text)) == load_scenario(write("b/s.toml", TEXT))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.encode("cp1252"), r"s\.toml, line 4: this is not UTF-8"),
        (TEXT.encode("utf-16"), "Save the scenario as UTF-8"),
        ("seed = 1\nduration = 1,5\n", r"s\.toml is not valid TOML: .*line 2.*decimals take a point"),
        ("[meetings]\nrate = -1", r"^s\.toml: meetings\.rate must be at least 0"),
        ('[topology]\nsource = "gone.csv"', r"s\.toml: topology\.source: .*gone\.csv"),
        ('[uses]\nlog = "gone.csv"', r"s\.toml: uses\.log: .*gone\.csv"),
        ("", "holds no keys"),
    ],
)
def test_faults_name_the_file(text, message):
    write("s.toml", text)
    with pytest.raises(InputError, match=message):
        load_scenario("s.toml")


def test_a_fault_in_an_override_does_not_blame_the_file():
    with pytest.raises(InputError, match=r"^meetings\.rate"):
        load_scenario(write("s.toml", TEXT), {"meetings.rate": -1})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("primng", "Did you mean 'priming'"),
        ("study", "Did you mean 'study.toml'"),
        ("edges.csv", "A graph is not a scenario"),
        (".", "is not a result folder"),
        ("~draft.toml", "is not a file"),
        (7, "a name, a path or a dict"),
    ],
)
def test_what_is_not_a_scenario(source, message):
    write("study.toml", TEXT)
    write("edges.csv", "source,target\na,b\n")
    with pytest.raises(InputError, match=message):
        load_scenario(source)


def test_paths_are_relative_to_the_file_and_overrides_to_the_current_folder():
    parts = [write(f"study/part{number}.csv", "a,b") for number in (1, 2)]
    log, other = write("study/uses.csv", "0,a"), write("uses.csv", "0,b")
    file = write(
        "study/s.toml", '[topology]\nsource = "part*.csv"\n[uses]\nlog = "uses.csv"\nstart = 1660-01-02'
    )
    scenario = load_scenario(file)
    assert scenario.name == "s"
    assert scenario.topology.source == tuple(map(str, parts))
    assert (scenario.uses.log, scenario.uses.start) == (str(log), "1660-01-02")
    assert load_scenario(file, {"uses.log": "uses.csv"}).uses.log == str(other)
    assert scenario.changed({"uses.log": Path("uses.csv")}).uses.log == str(other)
    assert load_scenario({"uses": {"log": "uses.csv"}}).uses.log == str(other)


def test_an_overridden_path_need_not_exist_and_a_loaded_scenario_needs_no_files():
    file = write("s.toml", '[topology]\nsource = "gone.csv"')
    graph = write("here.csv", "a,b")
    scenario = load_scenario(file, {"topology.source": "here.csv"})
    graph.unlink()
    assert scenario.changed({"seed": 2}).topology.source == str(graph)


def test_a_bundled_name_comes_before_a_folder_of_that_name():
    Path("priming").mkdir()
    assert load_scenario("priming").uses.script[0].memory == "dog"


@pytest.mark.parametrize("name", bundled_scenarios())
def test_bundled_scenarios_load_and_describe_themselves(name):
    assert load_scenario(name).name == name
    assert bundled_scenarios()[name].endswith(".")


@pytest.mark.parametrize("name", ["a\0b", "a\ud800b", "a\udce9b"])
def test_a_name_that_cannot_be_stored_breaks_neither_the_run_nor_the_save(name):
    result = fmie.run(load_scenario("priming", {"name": name, "replicates": 1, "frames": 2, "record": "age"}))
    fmie.save_result(result, "saved", report=False)
    assert fmie.open_result("saved").attrs["name"] == load_scenario("saved").name == "a\ufffdb"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode in file names")
def test_files_in_a_folder_whose_name_is_not_utf_8_run_save_and_replay():
    graph, log = (
        write("caf\udce9/g.csv", "source,target\na,b\n"),
        write("caf\udce9/u.csv", "time,memory\n0,a\n3,b"),
    )
    file = write("caf\udce9/\udce9.toml", 'record = "age"\ntopology.source = "g.csv"\nuses.log = "u.csv"')
    result = fmie.run(file)
    fmie.save_result(result, saved := graph.with_name("saved"), report=False)
    assert fmie.run(load_scenario(saved, {"topology.source": graph, "uses.log": log})).equals(result)


@pytest.mark.parametrize("path", ["a\0.csv", "a\ud800.csv", "a\0/*.csv"])
def test_a_path_that_no_file_could_have_is_refused(path):
    for source, overrides in [(path, {}), ({}, {"uses.log": path}), ({}, {"topology.source": path})]:
        with pytest.raises(InputError):
            load_scenario(source, overrides)


def test_a_refusal_imports_neither_the_compiler_nor_mesa():
    code = (
        "import sys, fmie\n"
        "try: fmie.load_scenario('priming', {'frames': 0})\n"
        "except fmie.InputError: print({'numba', 'mesa', 'numpy'} & set(sys.modules))"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(fmie.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "set()\n"
