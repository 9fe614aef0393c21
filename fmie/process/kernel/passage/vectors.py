"""Short loops that fit one vector register. numba would work through memory, several times slower."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16
"""The width of a table of 32-bit values. A table of 64-bit values has one column."""


def _fold(step: Callable[..., Any], finish: Callable[..., Any]) -> Callable[..., None]:
    """Code for f(table, rows, start, stop, out, ...), which folds table[rows[start:stop]] into `out`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def data(k: int) -> Any:
            return context.make_array(signature.args[k])(context, builder, arguments[k]).data

        dtype = signature.args[0].dtype
        vector = ir.VectorType(context.get_value_type(dtype), LANES if dtype.bitwidth == 32 else 1)
        table, out = (builder.bitcast(data(k), vector.as_pointer()) for k in (0, 4))
        rows, extra = data(1), [data(k) for k in range(5, len(arguments))]
        total = cgutils.alloca_once_value(builder, vector(None))
        one = ir.IntType(64)(1)
        with cgutils.for_range_slice(builder, arguments[2], arguments[3], one) as (k, _):
            row = builder.zext(builder.load(builder.gep(rows, [k])), one.type)
            values = builder.load(builder.gep(table, [row]), align=4)
            factors = [builder.load(builder.gep(array, [k])) for array in extra]
            builder.store(step(builder, builder.load(total), values, *factors), total)
        builder.store(finish(builder, builder.load(total), builder.load(out, align=4)), out, align=4)

    return generate


def _in_all_lanes(builder: Any, value: Any, lanes: int) -> Any:
    word = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, word(0))
    return builder.shuffle_vector(first, first, ir.VectorType(word, lanes)(None))


def _add_scaled(builder: Any, total: Any, values: Any, factor: Any) -> Any:
    return builder.fadd(total, builder.fmul(_in_all_lanes(builder, factor, values.type.count), values))


def _add_bit_counts(builder: Any, total: Any, before: Any) -> Any:
    kind = ir.FunctionType(total.type, [total.type])
    count = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i32")
    return builder.add(before, builder.call(count, [total]))


def _sum_rows(typing_context: Any, table: Any, rows: Any, start: Any, stop: Any, out: Any, by: Any) -> Any:
    generate = _fold(_add_scaled, lambda builder, total, before: total)
    return types.void(table, rows, types.int64, types.int64, out, by), generate


def _count_union(typing_context: Any, table: Any, rows: Any, start: Any, stop: Any, out: Any) -> Any:
    generate = _fold(lambda builder, total, values: builder.or_(total, values), _add_bit_counts)
    return types.void(table, rows, types.int64, types.int64, out), generate


def _fill_lanes(typing_context: Any, array: Any, start: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        values = _in_all_lanes(builder, arguments[2], LANES)
        builder.store(values, builder.bitcast(place, values.type.as_pointer()), align=4)

    return types.void(array, types.int64, array.dtype), generate


fill_lanes: Any = intrinsic(_fill_lanes)
"""fill_lanes(array, start, value) sets LANES elements with one store."""
sum_rows: Any = intrinsic(_sum_rows)
"""sum_rows(table, rows, start, stop, out, by) sets out to Σ by[k] · table[rows[k]] over start ≤ k < stop."""
count_union: Any = intrinsic(_count_union)
"""count_union(table, rows, start, stop, out) adds to out the number of bits set in any of those rows."""
