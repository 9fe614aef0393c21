"""The one way to compile a cached kernel: the cache stays true to the source, and is never required."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

type Compiler = Callable[[Callable[..., Any]], Any]


def cached_kernel(signature: Any = None, **options: Any) -> Compiler:
    """`njit` without the GIL, for a kernel that calls none in another file. It is cached where it can be."""

    def compile_kernel(function: Callable[..., Any]) -> Any:
        settings: dict[str, Any] = {"cache": _has_cache_folder(function), "nogil": True} | options
        return njit(signature, **settings)(function)

    return compile_kernel


def package_kernels(package: Path, **options: Any) -> Compiler:
    """`cached_kernel` for kernels that call each other across the files under `package`.

    numba checks a cached kernel against its own file alone, so its name is given a checksum of all of them.
    """
    checksum = zlib.crc32(b"".join(path.read_bytes() for path in sorted(package.rglob("*.py"))))

    def compile_kernel(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{checksum:08x}"
        return cached_kernel(**options)(function)

    return compile_kernel


def _keep_apart(typing_context: Any) -> Any:
    return types.void(), lambda _, builder, *__: builder.function.attributes.add("noinline")


keep_apart: Any = intrinsic(_keep_apart)
"""keep_apart() stops the kernel that calls it from being inlined."""


def _has_cache_folder(function: Callable[..., Any]) -> bool:
    """Whether numba may write beside the source, in the user's cache folder or in NUMBA_CACHE_DIR."""
    try:
        FunctionCache(function)
    except RuntimeError:
        return False
    return True
