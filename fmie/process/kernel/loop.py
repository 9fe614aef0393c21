"""The meeting loop: meetings, uses and frames in exact order of time."""

from typing import NamedTuple

import numpy as np

from fmie.process.kernel import consensus, journal, rules, sieve, stream
from fmie.process.kernel.jit import inner, int64, kernel, release_gil, take_gil
from fmie.process.kernel.journal import Journal
from fmie.process.kernel.rules import Rule
from fmie.process.kernel.state import USE, Agenda, Frames, Log, Record, State, Wiring
from fmie.process.kernel.stream import BLOCK, Block

LOG_ROOM = 2 * BLOCK + 1
"""The loop pauses when the log has room for fewer events."""
_BUDGET = 2_000_000  # Python gets control, to show progress or to take Ctrl-C, after about so many meetings
_USE_COST = 8  # in meetings


class Batch(NamedTuple):
    """All that the meetings of a batch of replicates read and write."""

    state: State
    wiring: Wiring
    rule: Rule
    log: Log
    journal: Journal
    block: Block


@kernel
def advance(batch: Batch, agenda: Agenda, frames: Frames, first: int) -> tuple[int, float]:
    """Run the replicates from `first` on, each up to and including its time in `agenda.until`.

    Pauses now and then, when the log fills up, and when a user's rule asks for it.
    Returns the replicate to go on with, and roughly the time that it has reached.
    """
    state, wiring, rule, log, _, block = batch
    budget, until = _BUDGET, 0.0
    for replicate in range(first, len(state.cursors)):
        cursor, until = state.cursors[replicate], agenda.until[replicate]
        stream.forget(block)
        if block.sieve.status[0]["replicate"] != replicate:
            sieve.reset(block.sieve, replicate)
        replayed = journal.replays_until(batch.journal, replicate)
        if _meets_by(cursor, min(replayed, until)):
            stream.skip(block, cursor, min(replayed, until))
        while True:
            queued = drawn = frame = np.inf
            if cursor["queued"] < agenda.queued_ends[replicate]:
                queued = agenda.queued[cursor["queued"]]["time"]
            if cursor["drawn"] < agenda.drawn_ends[replicate]:
                drawn = agenda.drawn[cursor["drawn"]]["time"]
            if cursor["frame"] < len(frames.times):
                frame = frames.times[cursor["frame"]]
            stop = min(min(queued, drawn), min(frame, until))

            arrived = not _meets_by(cursor, stop)
            while True:
                if budget <= 0 or log.size[0] + LOG_ROOM > len(log.events):
                    return replicate, stop if arrived else min(stop, block.header[0]["start"])
                if arrived:
                    break
                arrived, work = _meet_until(batch, replicate, stop, replayed)
                budget -= work
                if rule.exchange[0]["status"] != rules.GO_ON:
                    return replicate, rule.exchange[0]["now"]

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
                _sample(state, wiring, rule, frames, replicate)
                budget -= len(wiring.members)
            else:
                break
    return len(state.cursors), until


@inner
def _meets_by(cursor: Record, time: float) -> bool:
    return cursor["rate"] != 0 and time > cursor["clock_origin"]


@inner
def _meet_until(batch: Batch, replicate: int, stop: float, replayed: float) -> tuple[bool, int]:
    """Hold meetings of one block. Returns whether none is left before `stop`, and the work done."""
    state, wiring, rule, log, _, block = batch
    cursor, header, stamps = state.cursors[replicate], block.header[0], state.stamps[replicate]
    waiting = np.isnan(cursor["consensus"])
    watched = log.adoptions or batch.journal.writing

    first, last = int64(0), journal.read(batch.journal, replicate, min(stop, replayed), block)
    work, replaying = last, last > 0
    if not replaying:
        if stop <= replayed:
            return True, 0
        if rule.rests_at_consensus and not waiting:
            return True, stream.skip(block, cursor, stop)
        if header["index"] != cursor["meetings"] // BLOCK:
            stream.seek(block, cursor, -np.inf)
            work = BLOCK
        first, last = cursor["meetings"] % BLOCK, stream.first_after(block, cursor, stop)
        if first == last:
            return True, work
        stream.draw_pairs(block, cursor, wiring, replicate, stamps)
        if header["pairs"] and (watched or rules.is_own(rule.code)):
            stream.draw_times(block, cursor)

    # With constants for its last arguments, numba compiles a copy without the other cases.
    if rule.code == rules.DEFAULT and not watched:
        done = _meet(batch, replicate, (first, last), rules.DEFAULT, False, False)
    elif not rules.is_own(rule.code):
        done = _meet(batch, replicate, (first, last), rule.code, watched, False)
    else:
        held = take_gil() if rule.code == rules.PYTHON else np.int32(0)
        done = _meet(batch, replicate, (first, last), rule.code, watched, True)
        if rule.code == rules.PYTHON:
            release_gil(held)
    if waiting and consensus.witnesses_agree(cursor, stamps, rule.tolerance):  # noqa: SIM102
        if not consensus.find_dissent(cursor, stamps, wiring, rule.tolerance):
            stream.draw_times(block, cursor)
            cursor["consensus"] = block.times[done - 1]
    if replaying:
        batch.journal.columns[replicate]["read"] -= last - done
        return False, work
    if rule.monotone:
        sieve.count_meetings(block.sieve, stamps, wiring, done - first)
    cursor["meetings"] += done - first
    return done == last and last < BLOCK, work


@inner
def _meet(batch: Batch, replicate: int, span: tuple[int, int], code: int, watched: bool, own: bool) -> int:
    """Hold a span of the block's meetings, or fewer if consensus may have come. Returns the next one."""
    state, _, rule, log, notes, block = batch
    cursor, stamps, (first, last) = state.cursors[replicate], state.stamps[replicate], span
    witness, dissenter = np.uint64(cursor["witness"]), np.uint64(cursor["dissenter"])
    tolerance = rule.tolerance if np.isnan(cursor["consensus"]) else -1.0
    for k in range(np.uint64(stream.pairs_before(block, first)), np.uint64(stream.pairs_before(block, last))):
        caller, callee, slot = block.callers[k], block.callees[k], block.slots[k]
        before = stamps[caller], stamps[callee]
        if own:
            after = rules.own_outcome(
                rule, stamps, state.latest[replicate], caller, callee, block.times[slot]
            )
        else:
            after = rules.outcome(int64(code), before[0], before[1])
        stamps[caller], stamps[callee] = after
        if watched and before != after:
            if notes.writing:
                journal.note(notes, replicate, caller, callee, block.times[slot])
            if log.adoptions:
                _adopt(state, log, replicate, int64(caller), int64(callee), block.times[slot])
                _adopt(state, log, replicate, int64(callee), int64(caller), block.times[slot])
        if abs(stamps[witness] - stamps[dissenter]) <= tolerance:
            return int64(slot) + 1
        if own and rule.exchange[0]["status"] != rules.GO_ON:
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
def _sample(state: State, wiring: Wiring, rule: Rule, frames: Frames, replicate: int) -> None:
    cursor = state.cursors[replicate]
    frame = cursor["frame"]
    cursor["frame"] += 1
    now = frames.times[frame]
    for condition in range(len(frames.ages)):
        stamps = state.own_use[replicate] if condition else state.stamps[replicate]
        ages = frames.ages[condition, replicate, frame]
        for memory in range(len(ages)):
            ages[memory] = now - stamps[memory]
    if rule.rests_at_consensus and not np.isnan(cursor["consensus"]):
        frames.agreement[replicate, frame] = 1.0
    else:
        frames.agreement[replicate, frame] = consensus.agreement(
            state.stamps[replicate], wiring, rule.tolerance
        )
