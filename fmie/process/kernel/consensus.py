"""Whether, and how far, the memories of each component agree."""

import numpy as np

from fmie.process.kernel.jit import inner, int64, kernel
from fmie.process.kernel.state import Record, State, Wiring
from fmie.support.arrays import Floats


@inner
def witnesses_agree(cursor: Record, stamps: Floats, tolerance: float) -> bool:
    """While they do not, there is no consensus, and no other memory need be looked at."""
    return abs(stamps[cursor["witness"]] - stamps[cursor["dissenter"]]) <= tolerance


@inner
def find_dissent(cursor: Record, stamps: Floats, wiring: Wiring, tolerance: float) -> bool:
    """Make witnesses of two memories of one component that disagree, if there are any."""
    members, offsets = wiring.members, wiring.member_offsets
    components = len(offsets) - 1
    component = int64(wiring.component[cursor["witness"]])
    for _ in range(components):
        oldest = freshest = members[offsets[component]]
        low = high = stamps[oldest]
        for position in range(offsets[component] + 1, offsets[component + 1]):
            memory = members[np.uint64(position)]
            if low <= stamps[memory] <= high:
                continue
            if stamps[memory] < low:
                oldest, low = memory, stamps[memory]
            else:
                freshest, high = memory, stamps[memory]
            if high - low > tolerance:
                cursor["witness"], cursor["dissenter"] = freshest, oldest
                return True
        component = component + 1 if component + 1 < components else 0
    return False


@inner
def note_change(
    cursor: Record, stamps: Floats, wiring: Wiring, tolerance: float, memory: int, now: float
) -> None:
    """Start the wait for consensus afresh, after `memory` changed outside a meeting."""
    if not np.isnan(cursor["consensus"]):
        if wiring.offsets[memory] == wiring.offsets[memory + 1]:
            cursor["consensus"] = max(now, 0.0)
            return
        cursor["witness"], cursor["dissenter"] = memory, wiring.neighbours[wiring.offsets[memory]]
    settled = witnesses_agree(cursor, stamps, tolerance) and not find_dissent(
        cursor, stamps, wiring, tolerance
    )
    cursor["consensus"] = max(now, 0.0) if settled else np.nan


@kernel
def note_rewiring(state: State, wiring: Wiring, tolerance: float, now: float) -> None:
    """New components may bring consensus about, or undo it."""
    for replicate in range(len(state.cursors)):
        cursor = state.cursors[replicate]
        if find_dissent(cursor, state.stamps[replicate], wiring, tolerance):
            cursor["consensus"] = np.nan
        elif np.isnan(cursor["consensus"]):
            cursor["consensus"] = now


@inner
def freshest_in(component: int, stamps: Floats, wiring: Wiring) -> float:
    """The latest timestamp in a component."""
    freshest = -np.inf
    for position in range(wiring.member_offsets[component], wiring.member_offsets[component + 1]):
        freshest = max(freshest, stamps[wiring.members[np.uint64(position)]])
    return freshest


@kernel
def agreement(stamps: Floats, wiring: Wiring, tolerance: float) -> float:
    """The share of memories that hold the freshest value in their component."""
    members, offsets = wiring.members, wiring.member_offsets
    holders = 0
    for component in range(len(offsets) - 1):
        freshest = freshest_in(component, stamps, wiring)
        for position in range(offsets[component], offsets[component + 1]):
            holders += freshest - stamps[members[np.uint64(position)]] <= tolerance
    return holders / len(members)
