"""How kernels are compiled.

Kernels work in arrays that their callers allocate. That lets Numba leave out reference counting, which otherwise
costs an atomic operation for each array of a `NamedTuple` at each call, and a good part of the compile time.
"""

from numba import njit

kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)
"""A function that Python calls."""

helper = njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""A function that only kernels call. Its code is cached inside theirs."""

inlined = njit(
    nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True
)
"""A helper of an inner loop."""
