"""Whether, and how far, the memories that links join agree. Without learning, each component is a group."""

import numpy as np

from fmie.process.kernel.jit import inner, int64, keep_small, kernel, pasted
from fmie.process.kernel.state import Record, State, Wiring
from fmie.support.arrays import Floats
from fmie.support.compiling import keep_apart


@inner
def witnesses_agree(cursor: Record, stamps: Floats, tolerance: float) -> bool:
    """While they do not, there is no consensus, and no other memory need be looked at."""
    return abs(stamps[cursor["witness"]] - stamps[cursor["dissenter"]]) <= tolerance


@inner
def find_dissent(cursor: Record, stamps: Floats, wiring: Wiring, replicate: int, tolerance: float) -> bool:
    """Make witnesses of two memories of one group that disagree, if there are any."""
    keep_apart()
    keep_small()
    members, offsets, row = wiring.members, wiring.member_offsets, replicate % len(wiring.groups)
    groups, ring = wiring.groups[row], wiring.rings[row]
    group = groups[wiring.component[cursor["witness"]]]
    for _ in range(1 if wiring.confined[replicate] else len(groups)):
        component = group
        oldest = freshest = members[offsets[group + 1] - 1]
        low = high = stamps[oldest]
        while groups[group] == group:
            # Hubs tend to be listed first, and make poor witnesses, as they soon agree.
            for position in range(offsets[component + 1] - 1, offsets[component] - 1, -1):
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
            component = ring[component]
            if component == group:
                break
        group = group + 1 if group + 1 < len(groups) else 0
    return False


@pasted
def note_change(
    cursor: Record, stamps: Floats, wiring: Wiring, replicate: int, tolerance: float, event: Record
) -> None:
    """Start the wait for consensus afresh, after a memory changed outside a meeting."""
    memory, now = int64(event["memory"]), max(event["time"], 0.0)
    if not np.isnan(cursor["consensus"]):
        if wiring.offsets[memory] < wiring.offsets[memory + 1]:
            other = wiring.neighbours[wiring.offsets[memory]]
        else:
            component = wiring.rings[replicate % len(wiring.rings), wiring.component[memory]]
            other = wiring.members[wiring.member_offsets[component]]
        if other == memory:
            cursor["consensus"] = now
            return
        cursor["witness"], cursor["dissenter"] = memory, other
        wiring.confined[replicate] = tolerance == 0  # under such rules, meetings never undo agreement
    elif wiring.confined[replicate]:
        groups = wiring.groups[replicate % len(wiring.groups)]
        wiring.confined[replicate] = (
            groups[wiring.component[memory]] == groups[wiring.component[cursor["witness"]]]
        )
    settled = witnesses_agree(cursor, stamps, tolerance) and not find_dissent(
        cursor, stamps, wiring, replicate, tolerance
    )
    cursor["consensus"] = now if settled else np.nan


@inner
def join(wiring: Wiring, replicate: int, previous: int, memory: int) -> None:
    """Put a memory's group into that of the one used before it, so that each component moves at most once."""
    groups, ring = wiring.groups[replicate], wiring.rings[replicate]
    kept, component = groups[wiring.component[previous]], int64(wiring.component[memory])
    if groups[component] == kept:
        return
    while groups[component] != kept:
        groups[component], component = kept, ring[component]
    ring[kept], ring[component] = ring[component], ring[kept]


@kernel
def note_rewiring(state: State, wiring: Wiring, tolerance: float, now: float) -> None:
    """New components may bring consensus about, or undo it."""
    for replicate in range(len(state.cursors)):
        cursor = state.cursors[replicate]
        if find_dissent(cursor, state.stamps[replicate], wiring, replicate, tolerance):
            cursor["consensus"] = np.nan
        elif np.isnan(cursor["consensus"]):
            cursor["consensus"] = now


@inner
def freshest_in(group: int, stamps: Floats, wiring: Wiring, replicate: int) -> float:
    """The latest timestamp in a group."""
    keep_apart()
    freshest, component = -np.inf, group
    while True:
        for position in range(wiring.member_offsets[component], wiring.member_offsets[component + 1]):
            freshest = max(freshest, stamps[wiring.members[np.uint64(position)]])
        component = wiring.rings[replicate % len(wiring.rings), component]
        if component == group:
            return freshest


@kernel
def agreement(stamps: Floats, wiring: Wiring, replicate: int, tolerance: float) -> float:
    """The share of memories that hold the freshest value in their group."""
    members, offsets, row = wiring.members, wiring.member_offsets, replicate % len(wiring.groups)
    holders = 0
    for group in range(len(offsets) - 1):
        if wiring.groups[row, group] != group:
            continue
        freshest, component = freshest_in(group, stamps, wiring, replicate), group
        while True:
            for position in range(offsets[component], offsets[component + 1]):
                holders += freshest - stamps[members[np.uint64(position)]] <= tolerance
            component = wiring.rings[row, component]
            if component == group:
                break
    return holders / len(members)
