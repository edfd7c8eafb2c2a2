"""How kernels are compiled.

Kernels never allocate: callers hand them their outputs. That lets them run without numba's reference
counting, which otherwise costs more than the lookup itself. Nothing checks bounds.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from itertools import groupby
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, register_jitable

from conceptmatch.kernels import cache
from conceptmatch.kernels.pipeline import Pipeline
from conceptmatch.kernels.strings import Array

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T", bound=tuple[Any, ...])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": Pipeline}

# An unsigned index spares numba's test for a negative one.
u64: Any = np.uint64
# In a kernel, `int` keeps an integer's width and sign, and mixing signs gives a float.
# It also keeps a constant from having a type of its own, for which callees would be compiled again.
i64 = cast(Callable[[Any], int], np.int64)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and is cached wherever numba can write."""
    function.__qualname__ += cache.suffix(function.__module__)
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles anew.
        compiled._cache = cache.Cache(function)
    return cast(F, compiled)


def inner(function: F) -> F:
    """Compile a function that only kernels call. Without a way in from Python, that takes half the time."""
    function.__qualname__ += cache.suffix(function.__module__)
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """Compile a function into the kernels that call it."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """Emit an unaligned load from an array of bytes, at a position."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    offset = context.cast(builder, arguments[1], signature.args[1], numba.int64)
    return builder.load(builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer()), align=1)


def _load8(_context: Any, data: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(context, builder, signature, arguments, ir.IntType(64))

    return numba.uint64(data, position), generate


# load8(data, position): the eight bytes there, as one little-endian integer.
load8: Callable[[Array, Any], Any] = intrinsic(_load8)
# The position of an integer's lowest set bit.
lowest_bit: Callable[[Any], Any] = trailing_zeros


def byte_mask(members: Iterable[int]) -> Callable[[Array, Any], Any]:
    """Make `mask(data, position)`: a bit for each of the 64 bytes there that is a member."""
    runs = [
        [byte for _, byte in run] for _, run in groupby(enumerate(sorted(members)), lambda p: p[1] - p[0])
    ]
    vector = ir.VectorType(ir.IntType(8), 64)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = _load(context, builder, signature, arguments, vector)
        tests = (
            builder.icmp_unsigned("<", builder.sub(block, vector([run[0]] * 64)), vector([len(run)] * 64))
            for run in runs
        )
        return builder.bitcast(reduce(builder.or_, tests), ir.IntType(64))

    def mask(_context: Any, data: Any, position: Any) -> Any:
        return numba.uint64(data, position), generate

    return cast(Callable[[Array, Any], Any], intrinsic(mask))


def frozen(arrays: T) -> T:
    """Make a tuple's arrays read-only, as memory-mapped ones are, so one compiled kernel serves both."""
    for array in arrays:
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
    return arrays


def offsets_of(counts: Array) -> Array:
    """Where each run starts, and the last one ends, when runs of these lengths lie end to end."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def group(keys: Array, size: int) -> tuple[Array, Array]:
    """Offsets per key, and the positions of `keys` grouped by key in their own order."""
    return offsets_of(np.bincount(keys, minlength=size)), np.argsort(keys, kind="stable").astype(np.int32)
