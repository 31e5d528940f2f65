"""NumPy arrays as the library's buffers."""

from functools import partial
from math import prod
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import ffi, lib
from .errors import InvalidArgumentError, OutOfRangeError

Floats = NDArray[np.float64]
States = NDArray[np.uint32]
Shape = tuple[int, ...]

UNOBSERVED: int = lib.SEPSET_UNOBSERVED
FLOAT = np.dtype(np.float64)
READABLE: Final = ("C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY")

doubles = partial(ffi.from_buffer, ffi.typeof("double[]"))
integers = partial(ffi.from_buffer, ffi.typeof("uint32_t[]"))


def floats(values: ArrayLike, *shapes: Shape) -> Floats:
    """Copies only what is not contiguous float64. Given shapes, it takes those or the first one flattened."""
    array = np.asarray(values, FLOAT, "C")
    if not array.flags.aligned:
        array = array.copy()
    if shapes and array.shape not in (*shapes, (prod(shapes[0]),)):
        raise InvalidArgumentError(f"expected numbers of shape {shapes[0]}, not {array.shape}")
    return array


def cases(values: ArrayLike, columns: int) -> States:
    """A row of state numbers for each case, with -1 for no finding. Contiguous 32-bit integers are not copied."""
    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != columns:
        raise InvalidArgumentError(f"expected a row of {columns} states for each case, not the shape {array.shape}")
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"an array of cases holds state numbers, not {array.dtype}; a data frame holds names")
    if array.dtype == np.int32:
        array = array.view(np.uint32)
    elif array.dtype != np.uint32 and array.size and (int(array.min()) < -1 or int(array.max()) > UNOBSERVED):
        raise OutOfRangeError("a state number is out of range")
    return np.require(array, np.uint32, READABLE)


def output(out: Floats | None, shape: Shape, *, zeroed: bool = False) -> Floats:
    """The caller's array if the library can write straight into it, or a new one if there is none."""
    if out is None:
        return np.zeros(shape) if zeroed else np.empty(shape)
    if out.shape != shape or out.dtype != FLOAT or not out.flags.carray:
        raise InvalidArgumentError(f"out must be a writable, contiguous float64 array of shape {shape}")
    return out


def adjacency(size: int) -> tuple[NDArray[np.bool_], Any, int]:
    """A square for the library to fill, with its pointer and capacity."""
    square = np.zeros((size, size), np.bool_)
    return square, ffi.from_buffer("uint8_t[]", square), square.size
