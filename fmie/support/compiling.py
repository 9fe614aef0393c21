"""Keep numba's disk cache true to the source."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit


def package_kernels(package: Path, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A caching `njit` for kernels that call each other across the files under `package`.

    numba checks a cached kernel against its own file alone, so its name is given a checksum of all of them.
    """
    checksum = zlib.crc32(b"".join(path.read_bytes() for path in sorted(package.rglob("*.py"))))

    def compile_kernel(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{checksum:08x}"
        return njit(cache=True, nogil=True, **options)(function)

    return compile_kernel
