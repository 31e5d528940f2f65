# The build writes this module from include/sepset.h.
from typing import Any

ffi: Any
LIBRARY: str
SEPSET_NO_SMOOTHING: float
