"""The meeting loop: meetings, uses and frames in exact order of time."""

from typing import NamedTuple

import numpy as np

from fmie.process.kernel import consensus, journal, rules, sieve, stream
from fmie.process.kernel.block import BLOCK, UNPAIRED, Block, forget
from fmie.process.kernel.jit import inlined, inner, int64, kernel, pasted, release_gil, take_gil
from fmie.process.kernel.journal import Journal
from fmie.process.kernel.lessons import Lessons, is_full, learn, redirect, stand_alone
from fmie.process.kernel.pairs import draw_pairs, pairs_before, prefetch_states
from fmie.process.kernel.rules import Rule
from fmie.process.kernel.state import USE, Agenda, Frames, Log, Record, State, Wiring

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
def advance(
    batch: Batch, lessons: Lessons | None, agenda: Agenda, frames: Frames, first: int
) -> tuple[int, float]:
    """Run the replicates from `first` on, each up to and including its time in `agenda.until`.

    Pauses now and then, when the log or the lessons fill up, and when a user's rule asks for it.
    Returns the replicate to go on with, and roughly the time that it has reached.
    With None for `lessons`, numba compiles a loop that has no trace of them.
    """
    state, wiring, rule, log, _, block = batch
    budget, until = _BUDGET, 0.0
    for replicate in range(first, len(state.cursors)):
        cursor, until = state.cursors[replicate], agenda.until[replicate]
        forget(block)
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
                arrived, work = _meet_until(batch, lessons, replicate, stop, replayed)
                budget -= work
                if rule.exchange[0]["status"] != rules.GO_ON:
                    return replicate, rule.exchange[0]["now"]

            if min(queued, drawn) == stop:
                if lessons is not None and is_full(lessons, replicate):
                    return replicate, stop
                event = agenda.queued[cursor["queued"]] if queued == stop else agenda.drawn[cursor["drawn"]]
                cursor["queued"] += queued == stop
                cursor["drawn"] += queued != stop
                if lessons is not None and event["source"] == USE:
                    learn(lessons, wiring, block.header[0], cursor, replicate, event)
                _apply(state, wiring, rule, log, replicate, event)
                budget -= _USE_COST
                if block.sieve.status[0]["ready"]:
                    block.header[0]["pairs"] = UNPAIRED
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


@pasted
def _meet_until(
    batch: Batch, lessons: Lessons | None, replicate: int, stop: float, replayed: float
) -> tuple[bool, int]:
    """Hold meetings of one block. Returns whether none is left before `stop`, and the work done."""
    state, wiring, rule, log, _, block = batch
    cursor, header, stamps = state.cursors[replicate], block.header[0], state.stamps[replicate]
    waiting = np.isnan(cursor["consensus"])
    watched = log.adoptions or batch.journal.writing

    first = last = int64(0)
    if replayed > -np.inf:
        last = journal.read(batch.journal, replicate, min(stop, replayed), block)
    work, fresh, replaying = last, last, last > 0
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
        if header["pairs"] == UNPAIRED and not stand_alone(lessons, replicate):
            draw_pairs(block, cursor, wiring, replicate)
            fresh = header["pairs"]
        redirect(lessons, block, cursor, replicate, first, last)
    if fresh:
        prefetch_states(block, wiring, stamps, fresh)
        if log.adoptions:
            prefetch_states(block, wiring, state.latest[replicate], fresh)

    # With constants for its last arguments, numba compiles a copy without the other cases.
    if rule.address is not None:
        done = _meet_under_own_rule(batch, replicate, (first, last), rule.address, watched)
    elif rule.code == rules.DEFAULT and not watched:
        done = _meet(batch, replicate, (first, last), rules.DEFAULT, False, None)
    else:
        done = _meet(batch, replicate, (first, last), rule.code, watched, None)
    if waiting and consensus.witnesses_agree(cursor, stamps, rule.tolerance):  # noqa: SIM102
        if not consensus.find_dissent(cursor, stamps, wiring, replicate, rule.tolerance):
            cursor["consensus"] = stream.time_of(block, cursor, done - 1)
    if replaying:
        batch.journal.columns[replicate]["read"] -= last - done
        return False, work
    if lessons is None and rule.monotone:
        sieve.count_meetings(block.sieve, stamps, wiring, done - first)
    cursor["meetings"] += done - first
    return done == last and last < BLOCK, work


@inlined
def _meet_under_own_rule(
    batch: Batch, replicate: int, span: tuple[int, int], address: int | None, watched: bool
) -> int:
    if address is None:
        return span[0]
    code = batch.rule.code
    held = take_gil() if code == rules.PYTHON else np.int32(0)
    done = _meet(batch, replicate, span, code, watched, address)
    if code == rules.PYTHON:
        release_gil(held)
    return done


@inlined
def _meet(
    batch: Batch, replicate: int, span: tuple[int, int], code: int, watched: bool, own: int | None
) -> int:
    """Hold a span of the block's meetings, or fewer if consensus may have come. Returns the next one."""
    state, _, rule, log, notes, block = batch
    cursor, stamps, (first, last) = state.cursors[replicate], state.stamps[replicate], span
    witness, dissenter = np.uint64(cursor["witness"]), np.uint64(cursor["dissenter"])
    tolerance = rule.tolerance if np.isnan(cursor["consensus"]) else -1.0
    staler = witness if stamps[witness] < stamps[dissenter] else dissenter
    pairs, slots = block.header[0]["pairs"], block.slots
    for k in range(np.uint64(pairs_before(pairs, slots, first)), np.uint64(pairs_before(pairs, slots, last))):
        caller, callee, slot = block.callers[k], block.callees[k], int64(slots[k])
        before = stamps[caller], stamps[callee]
        if own is not None:
            now = stream.time_of(block, cursor, slot)
            after = rules.own_outcome(rule, stamps, state.latest[replicate], caller, callee, now)
        else:
            after = rules.outcome(int64(code), before[0], before[1])
        stamps[caller], stamps[callee] = after
        if watched and before != after:
            now = stream.time_of(block, cursor, slot)
            if notes.writing:
                journal.note(notes, replicate, caller, callee, now)
            if log.adoptions:
                _adopt(state, log, replicate, int64(caller), int64(callee), now)
                _adopt(state, log, replicate, int64(callee), int64(caller), now)
        # Under the default rule no consensus can come before the staler witness has met someone.
        if watched or code != rules.DEFAULT or (staler == caller) | (staler == callee):
            if abs(stamps[witness] - stamps[dissenter]) <= tolerance:
                return slot + 1
            staler = witness if stamps[witness] < stamps[dissenter] else dissenter
        if own is not None and rule.exchange[0]["status"] != rules.GO_ON:
            return slot + 1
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


@pasted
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
    consensus.note_change(state.cursors[replicate], stamps, wiring, replicate, rule.tolerance, event)


@pasted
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
            state.stamps[replicate], wiring, replicate, rule.tolerance
        )
