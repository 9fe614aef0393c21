"""The filter for one desirability λ and decay δ: the chain of pending uses. Time is in units of 1/β.

A revival is the same as drawing k ~ Poisson(μ = λ/δ) pending uses, each firing at rate δ. With q the Poisson
law and p_k = q_k·m_k the weight of state k, the likelihood is L = Σp. Between events

    m_k′ = −(kδ + 1)·m_k + L,

and a use sets m_k ← λ·m_(k+1). The generator is diagonal plus rank one, so the Laplace transform of L is a
ratio of two sums over states, and a few of its values pass any length of time, however stiff the chain is.

Only the states of a lattice are kept, about √μ of them. A use moves each down by one, and every few uses they
are put back by interpolating log m, which is smooth and convex in k.
"""

import math
from typing import Any

import numpy as np

from fmie.burrell.adaptive.method import EVERY_COUNT, MOST_POLES, PHASES, STENCIL, Method
from fmie.burrell.numerics.vector_math import (
    WIDTH,
    exp,
    inline,
    inner,
    larger,
    load,
    log,
    rough_exp,
    store,
    total,
    zeros,
)
from fmie.support.arrays import Floats
from fmie.support.compiling import keep_apart

CHAIN = np.dtype(
    [
        ("lam", float),
        ("delta", float),
        ("log_mu", float),
        ("log_unit", float),  # makes Σq = 1
        ("growth", float),  # the most nats by which a use may change a weight
        ("first", np.int64),  # on the lattice
        ("size", np.int64),
        ("phase", np.int64),  # uses since the states were on the lattice
        ("scale", float),  # L = exp(scale)·mass
        ("mass", float),
        ("need", float),
        ("drift", float),  # nats by which weights may have moved since they were rescaled
        ("waited", float),  # since the last event
        ("edge", float),  # the largest share that the lowest state has had
        ("start", np.int64),  # in the pool
    ]
)
type Chain = Any  # one such record

# A chain's rows in the pool. Weights span far more than a float can, so m = VALUE·exp(LOG_SCALE). Then
# p = VALUE·WEIGHT, a unit of L adds SOURCE to VALUE, and q is DRAWN.
VALUE, LOG_SCALE, WEIGHT, SOURCE, DRAWN, PENDING, ROWS = np.arange(7)
SCRATCH_ROWS = MOST_POLES + 1
MOST_DRIFT = 100.0
LEAST = -300.0  # no exponent goes below this, to keep clear of slow subnormal numbers


@inline
def _at(chain: Chain, row: int) -> int:
    return chain.start + row * chain.size


@inline
def begin(chain: Chain, pool: Floats, method: Method) -> None:
    """Put a chain, whose node, states and place in the pool are set, at the memory's creation."""
    chain.log_mu, drawn = math.log(chain.lam / chain.delta), zeros()
    chain.growth = abs(math.log(method.pending[chain.first + chain.size]) - chain.log_mu)
    chain.log_unit, chain.scale, chain.mass, chain.edge = -chain.lam / chain.delta, 0.0, 1.0, 0.0
    renew(chain, pool, method)
    for j in range(0, chain.size, WIDTH):
        drawn += load(pool, _at(chain, DRAWN) + j)
    chain.log_unit -= math.log(total(drawn))
    chain.scale, chain.mass = 0.0, 1.0
    renew(chain, pool, method)


@inline
def renew(chain: Chain, pool: Floats, method: Method) -> None:
    """Pass a sure revival."""
    for j in range(0, chain.size, WIDTH):
        store(pool, _at(chain, LOG_SCALE) + j, zeros())
    chain.scale, chain.phase, chain.waited = chain.scale + log(chain.mass), 0, 0.0
    _lay(chain, pool, method)


@inner
def _lay(chain: Chain, pool: Floats, method: Method) -> None:
    """Fill the other rows from LOG_SCALE, which holds all of log m."""
    keep_apart()
    value, drawn = _at(chain, VALUE), _at(chain, DRAWN)
    for j in range(chain.size):
        pool[np.uint64(drawn + j)] = method.states[np.uint64(chain.first + j)].log_weight
    mass, flow = zeros(), zeros()
    for j in range(0, chain.size, WIDTH):
        pending, log_m = load(method.pending, chain.first + j), load(pool, _at(chain, LOG_SCALE) + j)
        log_q = load(pool, drawn + j) + (pending - chain.phase) * chain.log_mu + chain.log_unit
        if chain.phase:
            fallen = zeros() + 1.0
            for _ in range(chain.phase):
                fallen, pending = fallen * pending, larger(pending - 1.0, 0.0)
            log_q += log(fallen) + 1e9 * (fallen / (fallen + 1e-300) - 1.0)  # a state below 0 is empty
        weight = rough_exp(larger(log_q + log_m, LEAST))
        store(pool, value + j, zeros() + 1.0)
        store(pool, _at(chain, WEIGHT) + j, weight)
        store(pool, _at(chain, SOURCE) + j, rough_exp(larger(0.0 - log_m, LEAST)))
        store(pool, drawn + j, exp(larger(log_q, LEAST)))
        store(pool, _at(chain, PENDING) + j, pending)
        mass, flow = mass + weight, flow + weight * pending
    chain.mass, chain.drift = total(mass), 0.0
    chain.need = chain.delta * total(flow) / chain.mass


@inner
def _rescale(chain: Chain, pool: Floats, scratch: int, method: Method) -> None:
    """Move all of m into its log scale, and put the states back on the lattice if that is due."""
    keep_apart()
    size, logs, shrink = chain.size, _at(chain, LOG_SCALE), 1 / chain.mass
    target = scratch + STENCIL if chain.phase == PHASES else logs
    for j in range(0, size, WIDTH):
        log_m = load(pool, logs + j) + log(shrink * load(pool, _at(chain, VALUE) + j))
        store(pool, target + j, larger(log_m, LEAST / 2))
    chain.scale += log(chain.mass)
    if chain.phase == PHASES:
        k, first, last = method.pending, chain.first, size - 1
        slope = (pool[target + last] - pool[target + last - 1]) / (k[first + last] - k[first + last - 1])
        for j in range(1, PHASES + STENCIL):
            pool[target + last + j] = pool[target + last] + min(slope, 0.0) * (
                k[first + last + j] - k[first + last]
            )
        slope = (pool[target + 1] - pool[target]) / (k[first + 1] - k[first])
        for j in range(1, STENCIL // 2):
            pool[target - j] = pool[target] + slope * (k[max(first - j, 0)] - k[first])
        for j in range(size):
            state, value = method.states[np.uint64(first + j)], 0.0
            for i in range(STENCIL):
                value += state.stencil[np.uint64(i)] * pool[np.uint64(target + state.first - first + i)]
            pool[np.uint64(logs + j)] = max(value, LEAST / 2)
        chain.phase = 0
    _lay(chain, pool, method)


@inline
def use(chain: Chain, pool: Floats, scratch: int, method: Method) -> None:
    """Pass a use."""
    mass, flow, inverse = zeros(), zeros(), chain.delta / chain.lam
    for j in range(0, chain.size, WIDTH):
        pending = load(pool, _at(chain, PENDING) + j)
        factor, pending = pending * inverse, larger(pending - 1.0, 0.0)
        weight = load(pool, _at(chain, WEIGHT) + j) * factor
        store(pool, _at(chain, WEIGHT) + j, weight)
        store(pool, _at(chain, DRAWN) + j, load(pool, _at(chain, DRAWN) + j) * factor)
        store(pool, _at(chain, PENDING) + j, pending)
        weight *= load(pool, _at(chain, VALUE) + j)
        mass, flow = mass + weight, flow + weight * pending
    chain.mass, chain.phase, chain.waited = total(mass), chain.phase + 1, 0.0
    chain.need = chain.delta * total(flow) / chain.mass
    chain.drift += chain.growth
    if chain.phase == PHASES or chain.drift > MOST_DRIFT:
        _rescale(chain, pool, scratch, method)


@inline
def revive(chain: Chain, pool: Floats, coupling: float) -> None:
    """Pass a revival that is real with prior chance `coupling`."""
    for j in range(0, chain.size, WIDTH):
        kept = (1 - coupling) * load(pool, _at(chain, VALUE) + j)
        store(pool, _at(chain, VALUE) + j, kept + coupling * chain.mass * load(pool, _at(chain, SOURCE) + j))
    chain.need, chain.waited = (1 - coupling) * chain.need + coupling * chain.lam, 0.0


@inline
def copy(chain: Chain, to: Chain, pool: Floats) -> None:
    """Make `to`, which keeps its own place in the pool, the same as `chain`."""
    to.lam, to.delta, to.log_mu, to.log_unit = chain.lam, chain.delta, chain.log_mu, chain.log_unit
    to.first, to.size, to.phase, to.scale = chain.first, chain.size, chain.phase, chain.scale
    to.mass, to.need, to.drift, to.waited, to.edge = (
        chain.mass,
        chain.need,
        chain.drift,
        chain.waited,
        chain.edge,
    )
    for j in range(0, ROWS * chain.size, WIDTH):
        store(pool, to.start + j, load(pool, chain.start + j))


@inner
def wait(chain: Chain, until: float, kept: Chain, pool: Floats, scratch: int, method: Method) -> int:
    """Pass a silence up to `until` after the last event, and return the steps taken.

    The steps depend on the state alone, but for the last. A later wait may resume from before that one, so
    the state there is put in `kept`, unless that is the chain itself.
    """
    keep_apart()
    steps, loss = 0, method.tolerances.loss
    while chain.waited < until:
        lowest, slack = pool[_at(chain, PENDING)] * chain.delta, 1.0
        excess, left = chain.need - lowest, until - chain.waited
        span = loss / max(excess, 1e-30)
        if excess < (loss - 1) * chain.delta:
            span = max(span, 1.0)
        if span >= 1 and left > 1:
            slack = _slack(chain, pool)
            span = max(1.0, loss / max(abs(excess - 1 + slack), 1e-30))
        if span >= left and steps and kept.start != chain.start:
            copy(chain, kept, pool)
        chain.waited, span = (until, left) if span >= left else (chain.waited + span, span)
        _step(chain, span, slack, pool, scratch, method.poles)
        if chain.drift > MOST_DRIFT:
            _rescale(chain, pool, scratch, method)
        steps += 1
    return steps


@inline
def _slack(chain: Chain, pool: Floats) -> float:
    """Return how far the slowest mode's rate lies below kδ + 1 of the lowest state.

    It solves Σ q_k / ((k − lowest)·δ + slack) = 1. The sum's inverse is concave, so Newton's method is safe.
    """
    lowest, slack = pool[_at(chain, PENDING)], 1e-13
    for _ in range(60):
        first, second = zeros(), zeros()
        for j in range(0, chain.size, WIDTH):
            inverse = 1.0 / ((load(pool, _at(chain, PENDING) + j) - lowest) * chain.delta + slack)
            term = load(pool, _at(chain, DRAWN) + j) * inverse
            first, second = first + term, second + term * inverse
        change = max(total(first) * (total(first) - 1) / total(second), 0.0)
        slack += change
        if change < 1e-7 * slack:
            break
    return slack


@inline
def _step(chain: Chain, span: float, slack: float, pool: Floats, scratch: int, poles: np.ndarray) -> None:
    """Pass a time over which L, apart from a steady fall that is taken out, loses only a few nats.

    What each state had decays exactly. What it gains from new revivals is a sum over the poles.
    """
    size, values, pending = chain.size, _at(chain, VALUE), _at(chain, PENDING)
    lowest, rate, least, shrink = pool[pending], chain.delta * span, slack * span, 1 / chain.mass
    reach, first = (pool[pending + size - 1] - lowest) * rate + least, 0
    while poles[first].reach < reach:
        first += 1
    p, reach, lines = first, poles[first].reach, scratch + MOST_POLES * size
    while p < len(poles) and poles[p].reach == reach:
        real, imaginary = poles[p].pole.real + least, poles[p].pole.imag
        p_real, p_imaginary, q_real, q_imaginary = zeros(), zeros(), zeros(), zeros()
        for j in range(0, size, WIDTH):
            distance = (load(pool, pending + j) - lowest) * rate + real
            inverse = 1.0 / (distance * distance + imaginary * imaginary)
            store(pool, scratch + (p - first) * size + j, inverse)
            held = load(pool, values + j) * load(pool, _at(chain, WEIGHT) + j) * inverse
            drawn = load(pool, _at(chain, DRAWN) + j) * inverse
            p_real, p_imaginary = p_real + held * distance, p_imaginary + held
            q_real, q_imaginary = q_real + drawn * distance, q_imaginary + drawn
        back_real, back_imaginary = 1 - span * total(q_real), span * imaginary * total(q_imaginary)
        term = poles[p].residue * complex(total(p_real), -imaginary * total(p_imaginary))
        term *= complex(back_real, -back_imaginary)
        factor = span / (back_real * back_real + back_imaginary * back_imaginary)
        pool[lines + 2 * (p - first)] = factor * term.real * rate
        pool[lines + 2 * (p - first) + 1] = factor * (term.real * real + term.imag * imaginary)
        p += 1
    mass, flow = zeros(), zeros()
    for j in range(0, size, WIDTH):
        k, gained = load(pool, pending + j), zeros()
        for i in range(p - first):
            slope, level = pool[np.uint64(lines + 2 * i)], pool[np.uint64(lines + 2 * i + 1)]
            gained += ((k - lowest) * slope + level) * load(pool, scratch + i * size + j)
        value = load(pool, values + j) * rough_exp(larger((lowest - k) * rate - least, LEAST))
        value += larger(gained, 0.0) * load(pool, _at(chain, SOURCE) + j)
        value = larger(value * shrink, 1e-80)
        store(pool, values + j, value)
        value *= load(pool, _at(chain, WEIGHT) + j)
        mass, flow = mass + value, flow + value * k
    taken = log(chain.mass)
    chain.scale += taken - (lowest * chain.delta + 1 - slack) * span
    chain.mass, chain.drift = total(mass), chain.drift + abs(taken)
    chain.need = chain.delta * total(flow) / chain.mass
    if chain.first >= EVERY_COUNT:
        chain.edge = max(chain.edge, pool[values] * pool[_at(chain, WEIGHT)] / chain.mass)
