"""The server's CPU time for a click and for a step of the dashboard, early and late in a run.

python tests/benchmarks/dashboard_speed.py NORMS
"""

import json
import sys
from time import process_time

import numpy as np

import fmie
from fmie.dashboard.board import Board
from fmie.dashboard.picture import frame_of, scene_of
from fmie.dashboard.settings import Settings

CASES = {
    "uses by hand": {"preset": "words"},
    "a walk of 100 uses a time unit": {"meetings": {"rate": 5}, "uses": {"environment": "walk"}},
}
STEPS_BETWEEN = 3000


def milliseconds(board, action, *arguments):
    start = process_time()
    action(*arguments)
    json.dumps([scene_of(board), frame_of(board)])
    return 1000 * (process_time() - start)


def main(norms):
    random = np.random.default_rng(0)
    for label, keys in CASES.items():
        board = Board(Settings.read(fmie.load_scenario(keys, {"topology.source": norms})))
        for ticks in (1, STEPS_BETWEEN):
            board.speed = ticks
            milliseconds(board, board.step)
            board.speed = 1
            steps = [milliseconds(board, board.step) for _ in range(200)]
            words = random.choice(board.session.settings.topology.names, 11).tolist()
            clicks = [milliseconds(board, board.use, word) for word in words]
            step, click = np.median(steps), np.median(clicks)
            print(f"{label}, after {ticks:,} steps: step {step:.0f} ms, click {click:.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
