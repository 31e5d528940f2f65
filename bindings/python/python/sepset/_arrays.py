"""Arrays of numbers and of cases."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import UNOBSERVED
from .errors import InvalidArgumentError, OutOfRangeError

Floats = NDArray[np.float64]
States = NDArray[np.uint32]


def cases(values: ArrayLike, columns: int) -> States:
    """A row of state numbers for each case, with -1 for no finding. 32-bit integers are not copied.

    One column may be given without its axis.
    """
    if hasattr(values, "columns"):
        raise TypeError("expected an array of state numbers, not a frame, whose cells are names")
    array = np.asarray(values)
    if array.ndim == 1 and columns == 1:
        if not isinstance(values, np.ndarray | list | tuple | range):
            raise TypeError(f"give this {type(values).__name__} in a frame if it holds names, or else as an array")
        array = array[:, None]
    if array.ndim != 2 or array.shape[1] != columns:
        raise InvalidArgumentError(f"expected a row of {columns} states for each case, not the shape {array.shape}")
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"an array of cases holds state numbers, not {array.dtype}; a data frame holds names")
    if array.dtype == np.int32:
        return array.view(np.uint32)
    if array.dtype != np.uint32 and array.size and (int(array.min()) < -1 or int(array.max()) > UNOBSERVED):
        raise OutOfRangeError("a state number is out of range")
    return array.astype(np.uint32, copy=False)
