"""How the kernels of this package are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from fmie.scenario import rules
from fmie.support.compiling import package_kernels

# No kernel allocates, so arrays need no reference counts. A float divided by 0 is infinite, not an error.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

int64: Any = np.int64
"""In a kernel, this keeps unsigned and literal integers from each getting a compile of their own."""
_cached = package_kernels(Path(__file__).parent, **_OPTIONS)
_RULES_CHECKSUM = zlib.crc32(Path(rules.__file__).read_bytes())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. Its cache also follows the table of rules."""
    function.__qualname__ += f"_{_RULES_CHECKSUM:08x}"
    return _cached(function)


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It is cached as part of them."""
    # Left unset, forceinline is inherited from the first caller.
    return njit(**dict[str, Any](_OPTIONS, no_cpython_wrapper=True, forceinline=False))(function)


def inlined(function: Callable[..., Any]) -> Any:
    """`inner`, for a step of a hot loop that is too long for the compiler to inline unasked."""
    return njit(**dict[str, Any](_OPTIONS, no_cpython_wrapper=True, forceinline=True))(function)


def pasted(function: Callable[..., Any]) -> Any:
    """`inner`, for one that has few callers and many callees. It has no machine code of its own.

    numba optimizes a function again with each caller, and so each level of calls adds to the compile time.
    """
    return njit(**dict[str, Any](_OPTIONS, inline="always"))(function)


def _keep_small(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.function.attributes.add("optsize")

    return types.void(), generate


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        to_read, into_all_caches, as_data = word(0), word(3), word(1)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, into_all_caches, as_data])

    return types.void(array, types.int64), generate


def _call_address(typing_context: Any, address: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[1]).data
        function = builder.inttoptr(arguments[0], ir.FunctionType(ir.VoidType(), [data.type]).as_pointer())
        builder.call(function, [data])

    return types.void(address, array), generate


def _resume(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        python = context.get_python_api(builder)
        python.decref(python.iter_next(builder.inttoptr(arguments[0], python.pyobj)))

    return types.void(address), generate


def _take_gil(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(context.get_python_api(builder).gil_ensure())

    return types.int32(), generate


def _release_gil(typing_context: Any, held: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        context.get_python_api(builder).gil_release(cgutils.alloca_once_value(builder, arguments[0]))

    return types.void(types.int32), generate


keep_small: Any = intrinsic(_keep_small)
"""keep_small() stops the loops of the function that calls it from being unrolled, which compiles sooner."""
prefetch: Any = intrinsic(_prefetch)
"""prefetch(array, index) starts to fetch an element into the cache, and does not wait for it."""
call_address: Any = intrinsic(_call_address)
"""call_address(address, array) calls a C function on the array. No function needs its own compile."""
resume: Any = intrinsic(_resume)
"""resume(id(generator)) runs a Python generator to its next yield, far quicker than a ctypes callback."""
take_gil: Any = intrinsic(_take_gil)
release_gil: Any = intrinsic(_release_gil)
"""`resume` must stand between `held = take_gil()` and `release_gil(held)`."""
