import sys
from itertools import count

import numba

from fmie.cli import console


def test_compiling_is_announced_once_and_only_when_it_is_a_wait(capsys, monkeypatch):
    ticks = count()
    monkeypatch.setattr(console, "monotonic", lambda: 0.6 * console.SECONDS_BEFORE_NOTICE * next(ticks))
    same = numba.njit(lambda x: x)
    with console.progress_display():
        same(1)
    assert capsys.readouterr().err == ""
    with console.progress_display():
        same(1.0), same(1j), same(True), same((1, 2))
    assert capsys.readouterr().err == console.COMPILING + "\n"
    with console.progress_display():
        same(1), same(1.0), same(1j), same(True)
    assert capsys.readouterr().err == ""


def test_a_log_file_gets_a_line_now_and_then(capsys, monkeypatch):
    clock = iter([0, 1, 11, 11, 12])
    monkeypatch.setattr(console, "monotonic", lambda: next(clock))
    with console.progress_display(compiles=False) as progress:
        for done in (0.1, 0.5, 0.6):
            progress("Simulating", done)
    assert capsys.readouterr().err == "Simulating: 50%\n"


def test_a_terminal_gets_a_bar_that_reads_no_markup(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with console.progress_display(compiles=False) as progress:
        progress("[/bold] stage", 0.5)
    shown = capsys.readouterr().err
    assert "[/bold] stage" in shown
    assert "50%" in shown


def test_names_cannot_command_the_terminal(capsys):
    console.say_sentences(["[red]a\x1b[2Jb\x9b"])
    assert capsys.readouterr().out == "[red]a\\x1b[2Jb\\x9b\n"
