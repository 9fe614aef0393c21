"""The command line. Each command parses, calls and prints, and imports what is slow only when it runs."""

import atexit
import gc
import io
import os
import signal
import sys

INTERRUPTED = 130


def main() -> None:
    """Run the command that the arguments name."""
    # Imports make a great many objects that all live to the end. Searching them for garbage costs a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # `kill` and a cluster's time limit clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # So does a terminal that closes, unless nohup asked to outlive it.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _hang_up)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a ± that the output's encoding lacks must not end a finished run.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        from fmie.cli.app import app

        app(prog_name="fmie")
    except KeyboardInterrupt:
        pass
    except SystemExit as ending:
        if ending.code != INTERRUPTED:
            raise
    print("Interrupted.", file=sys.stderr, flush=True)
    # The command has cleaned up by now. A plain exit would wait for threads that are compiling or simulating.
    os._exit(INTERRUPTED)


def _hang_up(number: int, frame: object) -> None:
    # The shell passes the signal on a second time, and writing to the terminal now fails.
    signal.signal(number, signal.SIG_IGN)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    raise KeyboardInterrupt
