"""Small sweeps that the tests share."""

import fmie

RATES = {"meetings.rate": [5, 10, 20]}


def small(**changes):
    table = {"replicates": 4, "frames": 5} | {key.replace("__", "."): value for key, value in changes.items()}
    return fmie.load_scenario("priming", table)


def on_files(folder):
    """A scenario whose graph and log are files in `folder`."""
    (folder / "links.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    (folder / "uses.csv").write_text("time,memory\n0,a\n3,b\n5,a\n9,d\n")
    table = {"topology": {"source": folder / "links.csv"}, "uses": {"log": folder / "uses.csv", "end": 8}}
    return fmie.load_scenario(table, {"meetings.rate": 20, "frames": 5, "replicates": 3})
