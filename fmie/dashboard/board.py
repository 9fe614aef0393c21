"""All that one page shows and can do, without a browser: a session, and the choice of what to look at.

Mesa's controller treats it as its model. It calls `step` from a thread of its own, and resets it by making
another, so every action takes a lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import numpy as np

from fmie.dashboard.curves import Curves
from fmie.dashboard.neighbourhood import associates, find, scene_round
from fmie.dashboard.scales import Scale
from fmie.dashboard.session import Session
from fmie.dashboard.settings import Settings
from fmie.plots.drawing.quantities import QUANTITIES
from fmie.support.errors import InputError

COLOURINGS = ("need", "ratio", "age")


class Board:
    """A session at time 0. Started from another board, it keeps that one's settings, curves and colouring."""

    def __init__(self, start: "Settings | Board") -> None:
        self.lock = RLock()
        self.running = True
        self.notice, self.refused = "", False
        """What the last action did, or why it was refused."""
        self.colouring: str = COLOURINGS[0]
        self.speed: int = 1
        """Ticks to a step."""
        self._unasked: set[int] = set()
        """Memories whose curves the board chose itself."""
        if isinstance(start, Board):
            with start.lock:
                self.session: Session = start.session.restarted()
                self.colouring, self.speed, self._unasked = start.colouring, start.speed, set(start._unasked)
                centre, watched = start.centre, list(start.curves.colours)
        else:
            self.session = Session(start)
            centre = self._first_centre()
            near, far = associates(start.topology.connectivity, centre)
            watched = [centre, *near[:1].tolist(), *far[:1].tolist()]
            self._unasked = set(watched)
        self.centre: int = centre
        self.scene = scene_round(self.session.settings.topology, centre)
        self.curves: Curves = Curves(self.session.live)
        for memory in watched:
            self.curves.add(memory)
        self._forget_scales()

    def step(self) -> None:
        """Run on. The drawing of a large graph follows the scenario's script, but not a stream of uses."""
        with self.lock:
            session, before = self.session, self.session.time
            try:
                session.step(self.speed)
                self.curves.sample()
            except InputError as error:  # such as uses that run away
                self.notice, self.refused, self.running = str(error), True, False
            setup = session.settings.setup
            start, stop = np.searchsorted(setup.given.time, [before, session.time], side="right")
            if stop > start and setup.log is None:
                self._centre_on(int(setup.given.memory[stop - 1]))

    def use(self, name: str) -> None:
        """Use a memory, and show it."""
        with self._action():
            memory = find(self.session.settings.topology, name)
            self.session.use(memory)
            self.curves.sample()
            self._show(memory)
            self.notice = f"Used {self._name(memory)!r} at time {self.session.time:.10g}."

    def show(self, name: str) -> None:
        """Show a memory's neighbourhood and its curves, without using it."""
        with self._action():
            self._show(find(self.session.settings.topology, name))

    def watch(self, name: str) -> None:
        """Add a memory's curves, and leave the drawing as it is."""
        with self._action():
            self._watch(find(self.session.settings.topology, name))

    def unwatch(self, name: str) -> None:
        """Drop a memory's curves."""
        with self._action():
            self.curves.remove(find(self.session.settings.topology, name))
            self.curve_scale = Scale(QUANTITIES["need"])

    def toggle_link(self, first: str, second: str) -> None:
        """Cut a link, or restore it."""
        with self._action():
            topology = self.session.settings.topology
            is_there = self.session.toggle_link(topology.index(first), topology.index(second))
            self.notice = f"{'Restored' if is_there else 'Cut'} the link between {first!r} and {second!r}."

    def set_rate(self, rate: float) -> None:
        """Change how often memories meet, from now on."""
        with self._action():
            self.session.set_rate(rate)
            if self.session.time == 0:
                self.curves.follow(self.session.live)

    def change(self, key: str, value: Any) -> None:
        """Change a key, as if it had held from the start."""
        with self._action():
            self.session.change(key, value)
            self.curves.follow(self.session.live)
            self._forget_scales()
            if self.session.time:
                self.notice = f"Ran again from the start, with {key} = {value!r}."

    def colour_by(self, quantity: str) -> None:
        """Choose one of `COLOURINGS`."""
        with self._action():
            self.colouring = quantity
            self.colour_scale = Scale(QUANTITIES[quantity])

    def to_toml(self) -> str:
        """The scenario of what was done."""
        with self.lock:
            return self.session.to_toml()

    @contextmanager
    def _action(self) -> Iterator[None]:
        with self.lock:
            self.notice, self.refused = "", False
            try:
                yield
            except InputError as error:
                self.notice, self.refused = str(error), True

    def _name(self, memory: int) -> str:
        return self.session.settings.topology.names[memory]

    def _first_centre(self) -> int:
        """The memory that was used last, or is used first, or else the most central."""
        setup, last_used = self.session.live.setup, self.session.live.last_used(network=True)
        if last_used.any():
            return int(last_used.argmax())
        return int(setup.given.memory[0] if len(setup.given.memory) else setup.topology.pagerank.argmax())

    def _watch(self, memory: int) -> None:
        self.curves.add(memory)
        self._unasked.discard(memory)

    def _show(self, memory: int) -> None:
        is_elsewhere = memory not in self.scene.memories
        self._centre_on(memory)
        if not is_elsewhere:
            return self._watch(memory)
        while self._unasked:
            self.curves.remove(self._unasked.pop())
        self._watch(memory)
        near, _ = associates(self.session.settings.topology.connectivity, memory)
        self._unasked = set(near[:2].tolist()) - self.curves.colours.keys()
        for neighbour in self._unasked:
            self.curves.add(neighbour)

    def _centre_on(self, memory: int) -> None:
        self.centre, scene = memory, scene_round(self.session.settings.topology, memory)
        if scene is not self.scene:
            self.scene, self.colour_scale = scene, Scale(QUANTITIES[self.colouring])

    def _forget_scales(self) -> None:
        self.colour_scale, self.curve_scale = Scale(QUANTITIES[self.colouring]), Scale(QUANTITIES["need"])
