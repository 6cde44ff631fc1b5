"""How kernels are compiled.

Kernels work in arrays that their callers allocate. That lets Numba leave out reference counting, which otherwise
costs an atomic operation for each array of a `NamedTuple` at each call, and a good part of the compile time.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from numba import njit

kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)
"""A function that Python calls."""

helper = njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""A function that only kernels call. Its code is cached inside theirs."""

inlined = njit(
    nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True
)
"""A helper of an inner loop."""

int64 = cast(Callable[[Any], int], np.int64)
"""Widens an integer in a kernel. Numba compiles a helper again for each width and each constant that it is given."""

Row: TypeAlias = Any
"""An element of a structured array, whose fields a kernel reads as attributes."""
