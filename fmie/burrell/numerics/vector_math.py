"""Vector arithmetic for the kernels: `Lanes`, which is 16 floats at once, and an exp and log that vectorize.

Numba has no vector type, and the system's exp takes one number at a time. LLVM fits these to any processor.
"""

import math
import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from fmie.support.arrays import on_cache_line
from fmie.support.compiling import package_kernels

WIDTH = 16
ZERO: Any = np.int64(0)  # a literal 0 would give each function that it is passed to a second compile
EFFORT = 5e8  # multiplications after which a kernel returns to Python, where Ctrl-C is heard
_njit: Any = njit  # numba's own annotations do not cover intrinsics or every option
_intrinsic: Any = intrinsic
# No kernel allocates, so arrays need no reference counts.
_OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
kernel = package_kernels(Path(__file__).parents[1], **_OPTIONS)
inner = _njit(
    no_cpython_wrapper=True, forceinline=False, **_OPTIONS
)  # for what only kernels call; it is cached as part of them
inline = _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)

VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
IN_ORDER = ("contract",)  # numba lets an instruction without flags be reassociated
LN2 = math.log(2)
ROUNDER = 1.5 * 2.0**52 + 1023  # adding it leaves the nearest integer, as a biased exponent, in the low bits
ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


class Lanes(types.Type):
    """Supports + − * and /, also with a float on either side."""


LANES = Lanes("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, VECTOR)


def _spread(builder: Any, value: Any) -> Any:
    if value.type == VECTOR:
        return value
    first = builder.insert_element(VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _unary(emit: Callable) -> Any:
    """Make a jitted function of a float or Lanes from one that emits its instructions."""

    def typed(_: Any, x: Any) -> Any:
        kind = LANES if x == LANES else types.float64
        return kind(kind), lambda _, builder, __, values: emit(builder, *values)

    return _intrinsic(typed)


def _binary(emit: Callable) -> Any:
    def typed(_: Any, x: Any, y: Any) -> Any:
        signature = LANES(*(kind if kind == LANES else types.float64 for kind in (x, y)))
        return signature, lambda _, builder, __, pair: emit(builder, *(_spread(builder, v) for v in pair))

    return _intrinsic(typed)


def _define(name: str, instruction: str) -> None:
    apply = _binary(lambda builder, x, y: getattr(builder, instruction)(x, y, flags=IN_ORDER))
    for function in getattr(operator, name), getattr(operator, "i" + name):
        overload(function)(lambda x, y: (lambda x, y: apply(x, y)) if LANES in (x, y) else None)


for _names in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _define(*_names)


def _index(array: Any) -> Any:
    return types.UniTuple(types.intp, array.ndim - 1) if array.ndim > 1 else types.intp


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    index = [values[1]]
    if kinds[0].ndim > 1:
        index = [*cgutils.unpack_tuple(builder, values[1]), context.get_constant(types.intp, 0)]
    first = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    return builder.bitcast(first, VECTOR.as_pointer())


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Return `array[index]` of a C-ordered array whose last axis is WIDTH long. The index is a tuple.

    A flat array takes a plain index, and gives the WIDTH values from there on.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=8)

    return LANES(array, _index(array)), emit


@_intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Set `array[index]`, as `load` reads it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature.args, values), align=8)

    return types.void(array, _index(array), LANES), emit


@_intrinsic
def zeros(_: Any) -> Any:
    """Return lanes that are all 0."""
    return LANES(), lambda *_: VECTOR(None)


@_intrinsic
def total(_: Any, x: Any) -> Any:
    """Return the sum of the lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        x, half = values[0], WIDTH // 2
        while half:
            order = ir.VectorType(ir.IntType(32), WIDTH)([i ^ half for i in range(WIDTH)])
            x, half = builder.fadd(x, builder.shuffle_vector(x, x, order)), half // 2
        return builder.extract_element(x, ir.IntType(32)(0))

    return types.float64(LANES), emit


def _integers(x: Any) -> Any:
    return ir.VectorType(ir.IntType(64), WIDTH) if x.type == VECTOR else ir.IntType(64)


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _polynomial(builder: Any, x: Any, coefficients: Sequence[float]) -> Any:
    value = x.type(float(coefficients[-1]))
    for coefficient in coefficients[-2::-1]:
        value = builder.fmul(value, x, flags=IN_ORDER)
        value = builder.fadd(value, x.type(float(coefficient)), flags=IN_ORDER)
    return value


def _exp(degree: int, base_two: bool = False) -> Any:
    series = np.polynomial.Chebyshev.cast(
        np.polynomial.Polynomial([LN2**i / math.factorial(i) for i in range(20)]), domain=(-0.5, 0.5)
    )
    coefficients = series.cutdeg(degree).convert(kind=np.polynomial.Polynomial).coef.tolist()

    def emit(builder: Any, x: Any) -> Any:
        # Stopping at 2^−800 keeps clear of slow subnormal numbers.
        x = _larger(builder, x if base_two else builder.fmul(x, x.type(1 / LN2)), x.type(-800.0))
        shifted = builder.fadd(x, x.type(ROUNDER), flags=IN_ORDER)
        rest = builder.fsub(x, builder.fsub(shifted, x.type(ROUNDER), flags=IN_ORDER), flags=IN_ORDER)
        power = builder.shl(builder.bitcast(shifted, _integers(x)), _integers(x)(52))
        return builder.fmul(_polynomial(builder, rest, coefficients), builder.bitcast(power, x.type))

    return _unary(emit)


def _log(builder: Any, x: Any) -> Any:
    integers = _integers(x)
    bits = builder.and_(builder.bitcast(x, integers), integers(2**63 - 1))
    whole = builder.ashr(builder.sub(bits, integers(ROOT_HALF_BITS)), integers(52))
    mantissa = builder.bitcast(builder.sub(bits, builder.shl(whole, integers(52))), x.type)
    ratio = builder.fdiv(builder.fsub(mantissa, x.type(1.0)), builder.fadd(mantissa, x.type(1.0)))
    series = _polynomial(builder, builder.fmul(ratio, ratio), [2 / i for i in range(1, 20, 2)])
    return builder.fadd(builder.fmul(builder.sitofp(whole, x.type), x.type(LN2)), builder.fmul(series, ratio))


def _power_of_two(builder: Any, x: Any) -> Any:
    integers = _integers(x)
    return builder.bitcast(builder.and_(builder.bitcast(x, integers), integers(0x7FF << 52)), x.type)


exp = _exp(11)  # to rounding error, for arguments up to 700
rough_exp = _exp(6)  # to 3e-9
rough_exp2 = _exp(6, base_two=True)
log = _unary(_log)  # of the absolute value; zero gives about −709
larger = _binary(_larger)
power_of_two = _unary(_power_of_two)  # the next below the absolute value


@inline
def cubic(x: float, left: float, left_slope: float, right: float, right_slope: float) -> float:
    """Interpolate from the values and slopes at 0 and 1."""
    rise = right - left
    return left + x * (rise + (1 - x) * ((1 - x) * (left_slope - rise) - x * (right_slope - rise)))


def aligned(*shape: int) -> np.ndarray:
    """Return an empty array of shape (*shape, WIDTH) that starts on a cache line, for quicker loads."""
    return on_cache_line(np.empty, (*shape, WIDTH), float)


def pack(values: np.ndarray) -> np.ndarray:
    """Turn [node, ...] into [block, ..., lane], filling the last block with copies of the last node."""
    blocks = -(-len(values) // WIDTH)
    packed = aligned(blocks, *values.shape[1:])
    filled = values.take(np.arange(blocks * WIDTH), axis=0, mode="clip")
    packed.reshape(blocks, -1, WIDTH)[:] = filled.reshape(blocks, WIDTH, -1).mT
    return packed
