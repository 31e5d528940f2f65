"""The loaded library."""

import ctypes
from pathlib import Path
from typing import Any

from ._declarations import LIBRARY, ffi

__all__ = ["Handle", "ffi", "lib", "string"]

Handle = Any

PATH = str(Path(__file__).with_name(LIBRARY))
lib: Any = ffi.dlopen(PATH)
# At exit cffi may unload the library before the last handle is freed. ctypes never lets go of it.
ctypes.CDLL(PATH)
if lib.sepset_abi_version() != lib.SEPSET_ABI_VERSION:
    raise ImportError(f"{LIBRARY} does not belong to this package; reinstall sepset")


def string(pointer: Any) -> str:
    return str(ffi.string(pointer), "utf-8")
