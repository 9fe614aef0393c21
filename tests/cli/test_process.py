"""What only a separate process shows: imports, signals, a full disk and a terminal."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest

import fmie

FMIE = [sys.executable, "-c", "import fmie.cli; fmie.cli.main()"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def finished(command, folder, **options):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, **options)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["--help"], 0), (["list"], 0), (["new", "s"], 0), (["run", "priming", "--set", "rat=1"], 2)],
)
def test_quick_answers_load_nothing_heavy(tmp_path, arguments, status):
    outcome = finished([FMIE[0], "-X", "importtime", *FMIE[1:], *arguments], tmp_path)
    imported = {line.rpartition("|")[2].strip() for line in outcome.stderr.splitlines()}
    assert outcome.returncode == status
    assert "typer" in imported
    assert not imported & {"numba", "mesa", "numpy", "pandas", "matplotlib"}


def test_an_unknown_memory_is_refused_without_numba_or_mesa(tmp_path):
    arguments = ["run", "priming", "--set", "uses.script.0.memory=yak"]
    outcome = finished([FMIE[0], "-X", "importtime", *FMIE[1:], *arguments], tmp_path)
    assert outcome.returncode == 2
    assert not {line.rpartition("|")[2].strip() for line in outcome.stderr.splitlines()} & {"numba", "mesa"}


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_ctrl_c_or_kill_in_the_meeting_loop_stops_cleanly_and_spares_the_earlier_result(stop, tmp_path):
    settings = {"meetings.rule": "voter", "topology.source": "ring:20000", "record": "age", "frames": 2}
    settings |= {
        "uses.script": [],
        "uses.environment": "steady",
        "memory.age": 0,
        "duration": 1,
        "replicates": 2,
    }
    fmie.save_result(fmie.run(fmie.load_scenario("priming", settings)), tmp_path / "out", report=False)
    before = (tmp_path / "out" / "result.nc").read_bytes()

    # Hours of meetings. A line of progress shows that they have begun.
    chatty = "import fmie.cli.console as console; console.SECONDS_BETWEEN_LINES = 0; " + FMIE[2]
    arguments = [
        "run",
        "out",
        "--out",
        "out",
        "--overwrite",
        "--set",
        "meetings.rate=1e5",
        "--set",
        "duration=1e4",
    ]
    with subprocess.Popen(
        [*FMIE[:2], chatty, *arguments, "--set", "meetings.rule=average"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.Signals[stop], signal.SIG_DFL),
    ) as process:
        try:
            assert any("%" in line and not line.startswith("Reading") for line in process.stderr)
            time.sleep(0.5)
            process.send_signal(signal.Signals[stop])
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert stop == "SIGHUP" or said.endswith("Interrupted.\n")
    assert "Traceback" not in said
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out" / "result.nc").read_bytes() == before


@posix_only
def test_nohup_is_honoured(tmp_path):
    hang_up = "import os, signal, fmie.cli.app as app; "
    hang_up += "app.app = lambda **_: os.kill(os.getpid(), signal.SIGHUP) or exit(7); "
    command = [*FMIE[:2], hang_up + FMIE[2]]
    statuses = [
        finished(command, tmp_path, preexec_fn=partial(signal.signal, signal.SIGHUP, handling)).returncode
        for handling in (signal.SIG_IGN, signal.SIG_DFL)
    ]
    assert statuses == [7, 130]


@posix_only
def test_a_write_that_fails_halfway_spares_the_earlier_result(tmp_path):
    import resource

    fmie.save_result(
        fmie.run(fmie.load_scenario("priming", {"record": "age", "replicates": 2})),
        tmp_path / "out",
        report=False,
    )
    before = (tmp_path / "out" / "result.nc").read_bytes()
    outcome = finished(
        [*FMIE, "run", "out", "--out", "out", "--overwrite", "--set", "frames=5000"],
        tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000)),
    )
    assert outcome.returncode == 2, outcome.stderr
    assert outcome.stderr.startswith("Error: Cannot write")
    assert len(outcome.stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out" / "result.nc").read_bytes() == before


def test_dog_primes_its_associates_in_the_usf_norms(shared_data, tmp_path):
    norms = shared_data / "norms" / "usf-cues.csv"
    # At the default rate, and before the use has crossed this dense graph and primed everything.
    keys = [f"topology.source={norms}", "replicates=100", "meetings.rate=1", "duration=1", "frames=6"]
    settings = [f"--set={key}" for key in keys]
    outcome = finished([*FMIE, "run", "priming", *settings, "--no-report"], tmp_path)
    assert outcome.returncode == 0, outcome.stderr

    rows = pd.read_csv(norms, keep_default_na=False).iloc[:, :2].to_numpy()

    def within_a_link(words):
        return set(rows[np.isin(rows, list(words)).any(axis=1)].ravel())

    near = within_a_link({"dog"})
    far = set(rows.ravel()) - within_a_link(near)
    need = fmie.open_result(tmp_path / "results" / "priming")["need"].mean("time")
    lift = (need.sel(condition="network") / need.sel(condition="baseline")).to_pandas() - 1
    associates, distant = lift[list(near - {"dog"})], lift[list(far)]
    assert associates.mean() - distant.mean() > 5 * associates.sem()
    assert associates.mean() > 2 * distant.mean()
    assert lift["cat"] > distant.quantile(0.99)
