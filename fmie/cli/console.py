"""What commands print: results on standard output; progress and problems on standard error."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import monotonic
from typing import Any

from fmie.support.progress import Progress

SECONDS_BETWEEN_LINES = 10
SECONDS_BEFORE_NOTICE = 1.0
COMPILING = "Compiling for this machine. It can take a minute, and is kept for later runs."

# Names come from users' files, and a control character in one would be an order to the terminal.
_VISIBLE = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def say(text: str = "") -> None:
    """Print text as it is: no markup is read in it."""
    print(text.translate(_VISIBLE))


def warn(text: str) -> None:
    """As `say`, on standard error."""
    print(text.translate(_VISIBLE), file=sys.stderr)


def say_sentences(sentences: Iterable[str]) -> None:
    """Print each on its own line, folded between words on a terminal."""
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    for sentence in sentences:
        say(
            textwrap.fill(
                sentence, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
        )


@contextmanager
def progress_display(*, compiles: bool = True) -> Iterator[Progress]:
    """Show progress as a bar on a terminal, and elsewhere as a line every few seconds.

    Import jitted code inside the block, so that its compiling is announced. With `compiles=False`, numba is
    not loaded.
    """
    display = _bar() if sys.stderr.isatty() else nullcontext(_lines())
    with display as progress, _compile_notice() if compiles else nullcontext():
        yield progress


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.SpinnerColumn(finished_text=" "),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("Starting", total=None)

        def show(stage: str, done: float) -> None:
            # A total above 1 keeps the spinner and the clock going after a stage ends.
            bar.update(task, description=stage.translate(_VISIBLE), completed=done, total=1 + 1e-9)

        yield show


def _lines() -> Progress:
    last = monotonic()

    def show(stage: str, done: float) -> None:
        nonlocal last
        if monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = monotonic()
            warn(f"{stage}: {done:.0%}")

    return show


def _compile_notice() -> AbstractContextManager[Any]:
    """Announce compiling once it has been a wait. A small kernel that a run is the first to need is not."""
    from numba.core import event

    class Notice(event.Listener):
        # numba compiles under one lock, and a function's callees within it.
        depth, spent, since, said = 0, 0.0, 0.0, False

        def on_start(self, started: event.Event) -> None:
            self._go(+1)

        def on_end(self, ended: event.Event) -> None:
            self._go(-1)

        def _go(self, deeper: int) -> None:
            now = monotonic()
            if self.depth:
                self.spent += now - self.since
            self.depth, self.since = self.depth + deeper, now
            if self.depth and self.spent >= SECONDS_BEFORE_NOTICE and not self.said:
                self.said = True
                warn(COMPILING)

    return event.install_listener("numba:compile", Notice())
