"""The meeting loop: meetings, uses and frames in exact order of time."""

import numpy as np

from fmie.process.kernel import consensus, rules, sieve, stream
from fmie.process.kernel.jit import inner, int64, kernel
from fmie.process.kernel.rules import Rule
from fmie.process.kernel.state import USE, Agenda, Log, Record, State, Wiring
from fmie.process.kernel.stream import BLOCK, Block

LOG_ROOM = 2 * BLOCK + 1
"""The loop pauses when the log has room for fewer events."""
_USE_COST = 8  # in meetings


@kernel
def advance(
    state: State,
    wiring: Wiring,
    rule: Rule,
    agenda: Agenda,
    log: Log,
    block: Block,
    until: float,
    first: int,
    budget: int,
) -> tuple[int, float]:
    """Run the replicates from `first` on, up to and including the time `until`.

    Pauses after about `budget` meetings, when the log fills up or when an external rule asks for it.
    Returns the replicate to go on with, and roughly the time that it has reached.
    """
    for replicate in range(first, len(state.cursors)):
        cursor = state.cursors[replicate]
        stream.forget(block)
        if block.sieve.status[0]["replicate"] != replicate:
            sieve.reset(block.sieve, replicate)
        while True:
            queued = drawn = frame = np.inf
            if cursor["queued"] < len(agenda.queued):
                queued = agenda.queued[cursor["queued"]]["time"]
            if cursor["drawn"] < agenda.drawn_ends[replicate]:
                drawn = agenda.drawn[cursor["drawn"]]["time"]
            if cursor["frame"] < len(agenda.frames):
                frame = agenda.frames[cursor["frame"]]
            stop = min(min(queued, drawn), min(frame, until))

            arrived = cursor["rate"] == 0 or stop <= cursor["clock_origin"]
            while True:
                if budget <= 0 or log.size[0] + LOG_ROOM > len(log.events):
                    return replicate, stop if arrived else min(stop, block.header[0]["start"])
                if arrived:
                    break
                arrived, work = _meet_until(state, wiring, rule, log, block, replicate, stop)
                budget -= work
                if rule.exchange[rules.STATUS] != rules.GO_ON:
                    return replicate, rule.exchange[rules.NOW]

            if min(queued, drawn) == stop:
                event = agenda.queued[cursor["queued"]] if queued == stop else agenda.drawn[cursor["drawn"]]
                cursor["queued"] += queued == stop
                cursor["drawn"] += queued != stop
                _apply(state, wiring, rule, log, replicate, event)
                budget -= _USE_COST
                if block.sieve.status[0]["ready"]:
                    block.header[0]["pairs"] = stream.UNPAIRED
                sieve.reset(block.sieve, replicate)
            elif frame == stop:
                _sample(state, wiring, rule, agenda, replicate)
                budget -= len(wiring.members)
            else:
                break
    return len(state.cursors), until


@inner
def _meet_until(
    state: State, wiring: Wiring, rule: Rule, log: Log, block: Block, replicate: int, stop: float
) -> tuple[bool, int]:
    """Hold meetings of one block. Returns whether none is left before `stop`, and the work done."""
    cursor, header, stamps = state.cursors[replicate], block.header[0], state.stamps[replicate]
    waiting = np.isnan(cursor["consensus"])
    resting = rules.rests_at_consensus(rule.code) and not waiting
    work = 0
    if header["index"] != cursor["meetings"] // BLOCK or (resting and header["end"] <= stop):
        stream.seek(block, cursor, stop if resting else -np.inf)
        work = BLOCK

    first, last = cursor["meetings"] % BLOCK, int64(BLOCK)
    if header["end"] > stop:
        stream.draw_times(block, cursor)
        last = first
        while block.times[np.uint64(last)] <= stop:
            last += 1

    done = last
    if first < last and not resting:
        stream.draw_pairs(block, cursor, wiring, replicate, stamps)
        if header["pairs"] and (log.adoptions or rule.code >= rules.COMPILED):
            stream.draw_times(block, cursor)
        # With constants for its last arguments, numba compiles a copy without the other cases.
        if rule.code == rules.MIN and not log.adoptions:
            done = _meet(state, rule, log, block, replicate, first, last, rules.MIN, False)
        else:
            done = _meet(state, rule, log, block, replicate, first, last, rule.code, log.adoptions)
        if rules.keeps_the_freshest(rule.code):
            sieve.count_meetings(block.sieve, stamps, wiring, done - first)
        tolerance = rule.tolerance
        if waiting and consensus.witnesses_agree(cursor, stamps, tolerance):  # noqa: SIM102
            if not consensus.find_dissent(cursor, stamps, wiring, tolerance):
                stream.draw_times(block, cursor)
                cursor["consensus"] = block.times[done - 1]
    cursor["meetings"] += done - first
    return done == last and last < BLOCK, work


@inner
def _meet(
    state: State,
    rule: Rule,
    log: Log,
    block: Block,
    replicate: int,
    first: int,
    last: int,
    code: int,
    adoptions: bool,
) -> int:
    """Hold the meetings `first:last`, or fewer if consensus may have come. Returns the next one."""
    cursor, stamps = state.cursors[replicate], state.stamps[replicate]
    witness, dissenter = np.uint64(cursor["witness"]), np.uint64(cursor["dissenter"])
    tolerance = rule.tolerance if np.isnan(cursor["consensus"]) else -1.0
    for k in range(np.uint64(stream.pairs_before(block, first)), np.uint64(stream.pairs_before(block, last))):
        caller, callee, slot = block.callers[k], block.callees[k], block.slots[k]
        before = stamps[caller], stamps[callee]
        if code >= rules.COMPILED:
            after = rules.external_outcome(rule, stamps, caller, callee, block.times[slot])
        else:
            after = rules.outcome(code, before[0], before[1])
        stamps[caller], stamps[callee] = after
        if adoptions and before != after:
            _adopt(state, log, replicate, int64(caller), int64(callee), block.times[slot])
            _adopt(state, log, replicate, int64(callee), int64(caller), block.times[slot])
        if abs(stamps[witness] - stamps[dissenter]) <= tolerance:
            return int64(slot) + 1
        if code >= rules.COMPILED and rule.exchange[rules.STATUS] != rules.GO_ON:
            return int64(slot) + 1
    return last


@inner
def _adopt(state: State, log: Log, replicate: int, memory: int, source: int, now: float) -> None:
    """Add the memory's timestamp to its history, if it is a use or later than everything there."""
    stamp = state.stamps[replicate, memory]
    if source == USE or stamp > state.latest[replicate, memory]:
        state.latest[replicate, memory] = stamp
        entry = log.events[log.size[0]]
        entry["time"], entry["stamp"], entry["source"] = now, stamp, source
        entry["memory"] = memory * len(state.cursors) + replicate
        log.size[0] += 1


@inner
def _apply(state: State, wiring: Wiring, rule: Rule, log: Log, replicate: int, event: Record) -> None:
    memory, source, now = int64(event["memory"]), int64(event["source"]), event["time"]
    stamps = state.stamps[replicate]
    if source == USE:
        state.own_use[replicate, memory] = now
    elif stamps[memory] == event["stamp"]:
        return
    stamps[memory] = event["stamp"]
    if source == USE or log.adoptions:
        _adopt(state, log, replicate, memory, source, now)
    consensus.note_change(state.cursors[replicate], stamps, wiring, rule.tolerance, memory, now)


@inner
def _sample(state: State, wiring: Wiring, rule: Rule, agenda: Agenda, replicate: int) -> None:
    cursor = state.cursors[replicate]
    frame = cursor["frame"]
    cursor["frame"] += 1
    now = agenda.frames[frame]
    for condition in range(len(agenda.ages)):
        stamps = state.own_use[replicate] if condition else state.stamps[replicate]
        ages = agenda.ages[condition, replicate, frame]
        for memory in range(len(ages)):
            ages[memory] = now - stamps[memory]
    if rules.rests_at_consensus(rule.code) and not np.isnan(cursor["consensus"]):
        agenda.agreement[replicate, frame] = 1.0
    else:
        agenda.agreement[replicate, frame] = consensus.agreement(
            state.stamps[replicate], wiring, rule.tolerance
        )
