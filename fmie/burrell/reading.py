"""Read need from flat histories, by collocation on a lattice of desirabilities and decays."""

import math
from functools import cache

import numpy as np
from numba import njit

from fmie.arrays import Floats
from fmie.burrell.histories import Histories, Prior

NEED, POSTERIOR, SILENCE = range(3)
K, STEP_U, STEP_W, U0, W0, NU, NW = 5, 0.45, 0.8, -40.0, -8.0, 140, 28


def read_need(
    histories: Histories, at: Floats, prior: Prior, start: int = 0, stop: int | None = None
) -> Floats:
    """Return need for histories `start:stop` (rows) at the ascending times `at` (columns)."""
    return read(NEED, histories, np.asarray(at)[None], prior, start, stop)[0]


def read_silence(
    histories: Histories, at: Floats, horizon: float, prior: Prior, start: int = 0, stop: int | None = None
) -> Floats:
    """Return the log chance of no use in (t, t + horizon], given what is known at each t in `at`."""
    return read(SILENCE, histories, np.asarray(at)[None], prior, start, stop, horizon)[0]


def read(
    what: int,
    histories: Histories,
    at: Floats,
    prior: Prior,
    start: int = 0,
    stop: int | None = None,
    horizon: float = 0.0,
) -> Floats:
    """Return values by field, history and time. `at` has one ascending row, or one for each history."""
    stop = len(histories.b) if stop is None else min(stop, len(histories.b))
    out = np.empty((4 if what == POSTERIOR else 1, stop - start, at.shape[1]))
    kinds = np.int64, float, bool, float, float
    arrays = [np.require(a, kind, "CW") for a, kind in zip(histories, kinds, strict=True)]
    at = np.require(at, float, "CW")
    _read(what, *arrays, at, float(horizon), *map(float, prior), int(start), *_tables(), out)
    return out


@cache
def _tables() -> tuple[Floats, Floats, Floats, Floats, Floats]:
    rate, first, mass, hazard = np.empty((4, NU, NW, K))
    use = np.empty((NU, NW, K, K))
    lam = np.exp(U0 + STEP_U * np.arange(NU))[:, None, None]
    for j in range(NW):
        delta = math.exp(W0 + STEP_W * j)
        q, n = 1 / delta - 1, np.arange(K - 1)
        s = 2 * n + 1 + q
        off = 4 * n * (n + 1) * (n + q) * (n + q + 1) / (s * s * (s + 1) * np.where(n, s - 1, 1))
        jacobi = np.diag((q * q - 1) / (s * (s + 2))) + np.diag(np.sqrt(off[1:]), -1)
        x = np.append((np.linalg.eigvalsh(jacobi) + 1) / 2, 1)
        gaps = x[:, None] - x + np.eye(K)
        derivative = gaps.prod(1)[:, None] / gaps.prod(1) / gaps
        derivative -= np.diag(derivative.sum(1))
        generator = -delta * x[:, None] * derivative - np.eye(K) + np.eye(K)[-1] - lam * np.diag(x)
        values, right = (a.real for a in np.linalg.eig(generator))
        left = np.linalg.pinv(right)
        rate[:, j], first[:, j] = np.maximum(-values, 0), right[:, -1]
        mass[:, j], hazard[:, j] = left.sum(2), lam[:, 0] * (left @ x)
        use[:, j] = lam * (left * x) @ right
    return rate, use, first, mass, hazard


@njit(cache=True, nogil=True, error_model="numpy")
def _read(what, offsets, time, is_use, known, b, at, horizon, v, alpha, beta, coupling, start, rate, use, first, mass, hazard, out):  # type: ignore[no-untyped-def]  # fmt: skip  # noqa: E501
    state, weight, spare = np.empty((NU, NW, K)), np.empty((NU, NW)), np.empty(K)
    for row in range(out.shape[1]):
        h = start + row
        e, now, n, log_scale = offsets[h], 0.0, 0, 0.0
        low = max(0, int((math.log(v / (b[h] * beta + 30)) - 3 - 8 / v - U0) / STEP_U))
        high = min(NU, int((math.log((v + 100) / (b[h] * beta)) - U0) / STEP_U))
        high_w = min(NW, int((math.log(14 / (alpha * beta)) - W0) / STEP_W) + 1)
        for i in range(low, high):
            for j in range(high_w):
                y, z = b[h] * beta * math.exp(U0 + STEP_U * i), alpha * beta * math.exp(W0 + STEP_W * j)
                weight[i, j] = math.exp(v * math.log(y) - y - math.lgamma(v) - z) * z * STEP_U * STEP_W
                weight[i, j] /= -math.expm1(-v * STEP_U) if i == low else 1.0
                weight[i, j] /= -math.expm1(-STEP_W) if j == 0 else 1.0
                state[i, j] = first[i, j] * weight[i, j]
        for f in range(at.shape[1]):
            t = at[h if len(at) > 1 else 0, f]
            while e < offsets[h + 1] and known[e] <= t:
                if is_use[e] or coupling > 0:
                    total = 0.0
                    for i in range(low, high):
                        for j in range(high_w):
                            alive = 0.0
                            for k in range(K):
                                spare[k] = state[i, j, k] * math.exp(-rate[i, j, k] * (time[e] - now) * beta)
                                alive += spare[k] * mass[i, j, k]
                            for k in range(K):
                                x = coupling * alive * first[i, j, k] + (1 - coupling) * spare[k]
                                if is_use[e]:
                                    x = 0.0
                                    for m in range(K):
                                        x += spare[m] * use[i, j, m, k]
                                state[i, j, k] = x
                                total += x * mass[i, j, k]
                    state[low:high, :high_w] /= total
                    now, n, log_scale = time[e], n + is_use[e], log_scale + math.log(abs(total))
                e += 1
            total = flow = later = lam = delta = 0.0
            for i in range(low, high):
                for j in range(high_w):
                    if abs(state[i, j, 0]) + abs(state[i, j, K - 1]) < 1e-14:
                        continue
                    alive = 0.0
                    for k in range(K):
                        x = state[i, j, k] * math.exp(-rate[i, j, k] * (t - now) * beta)
                        alive += x * mass[i, j, k]
                        flow += x * hazard[i, j, k]
                        if what == SILENCE:
                            later += x * mass[i, j, k] * math.exp(-rate[i, j, k] * horizon * beta)
                    total += alive
                    if what == POSTERIOR:
                        lam += alive * math.exp(U0 + STEP_U * i)
                        delta += alive * math.exp(W0 + STEP_W * j)
            out[0, row, f] = math.log(later / total) if what == SILENCE else beta * flow / total
            if what == POSTERIOR:
                out[1, row, f] = log_scale + math.log(total) + n * math.log(beta)
                out[2, row, f], out[3, row, f] = beta * lam / total, beta * delta / total
