"""The C API's conventions: statuses, handles, text, options and progress."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from ._declarations import SEPSET_NO_SMOOTHING
from ._library import Handle, ffi, lib, string
from .errors import BY_STATUS, Error, InvalidArgumentError

Function = Callable[..., int]
FilePath = str | os.PathLike[str]
SimdLevel = Literal["portable", "neon", "avx2", "avx512"]
Progress = Callable[[str, float], object]
"""Hears the stage and the share of it that is done. An exception from it ends the work and reaches the caller."""

STAGES = {getattr(lib, name): name.rpartition("_")[2].lower() for name in dir(lib) if name.startswith("SEPSET_STAGE_")}


def check(status: int, rule: str = "") -> None:
    """`rule` explains an invalid argument, since calls that are safe in the loop have no message."""
    if status:
        message = rule if rule and status == lib.SEPSET_INVALID_ARGUMENT else string(lib.sepset_status_string(status))
        raise BY_STATUS.get(status, Error)(message)


def report(function: Function, *arguments: object) -> None:
    """Calls a function whose last parameter is a `sepset_error`."""
    error = ffi.new("sepset_error *")
    if status := function(*arguments, error):
        exception = BY_STATUS.get(status, Error)(string(error.message))
        exception.line, exception.column = error.line, error.column
        raise exception


def make(kind: str, free: Function, function: Function, *arguments: object) -> Handle:
    """Calls a function that ends with a new handle, and perhaps a `sepset_error`. Python then owns the handle."""
    out = ffi.new(f"{kind} **")
    if len(ffi.typeof(function).args) > len(arguments) + 1:
        report(function, *arguments, out)
    else:
        check(function(*arguments, out))
    return ffi.gc(out[0], free)


def place(kind: str, release: Function, function: Function, memory: Any, *arguments: object) -> Handle:
    """Makes a handle in a buffer, which lives and stays where it is until the handle ends."""
    pinned, out = ffi.from_buffer(memory, require_writable=True), ffi.new(f"{kind} **")
    check(function(*arguments, pinned, len(pinned), out), f"the memory must be aligned to {lib.SEPSET_ALIGNMENT} bytes")
    return ffi.gc(out[0], lambda handle, _pinned=pinned: release(handle))


def text(value: str | bytes) -> Any:
    if not isinstance(value, str | bytes):
        raise TypeError(f"a name must be a str, not {value!r}")
    encoded = value.encode() if isinstance(value, str) else value
    if b"\0" in encoded:
        raise InvalidArgumentError(f"{value!r} holds a NUL character")
    return ffi.new("char[]", encoded)


def texts(values: Iterable[str]) -> list[Any]:
    if isinstance(values, str):
        raise TypeError(f"expected a list of names, not the one string {values!r}")
    return [text(value) for value in values]


def path_text(path: FilePath) -> Any:
    return text(os.fsencode(path))


def constant(group: str, name: str) -> int:
    """The header's `SEPSET_GROUP_NAME`."""
    prefix = f"SEPSET_{group}_"
    try:
        return int(getattr(lib, prefix + name.upper().replace("-", "_")))
    except AttributeError:
        known = ", ".join(each.removeprefix(prefix).lower() for each in dir(lib) if each.startswith(prefix))
        raise InvalidArgumentError(f"{name!r} is not one of {known}") from None


def smoothing(smooth: float | None) -> float | None:
    """In an options struct, 0 would mean the default."""
    return SEPSET_NO_SMOOTHING if smooth == 0 else nonnegative("smooth", smooth)


def nonnegative(name: str, value: float | None) -> float | None:
    if value is not None and value < 0:
        raise InvalidArgumentError(f"{name} must not be negative")
    return value


class Options:
    """An options struct, and the memory that it points to. A field that is None keeps its default."""

    def __init__(self, init: Function, **fields: object) -> None:
        self.pointer = ffi.new(ffi.typeof(init).args[0])
        check(init(self.pointer, ffi.sizeof(self.pointer[0])))
        self._kept: list[object] = []
        self.set(**fields)

    def set(self, **fields: object) -> None:
        for name, value in fields.items():
            if value is not None:
                self._kept.append(value)
                setattr(self.pointer, name, value)

    def set_positive(self, **fields: float | None) -> None:
        """For fields in which the library would take 0 for the default."""
        for name, value in fields.items():
            if value is not None and not value > 0:
                raise InvalidArgumentError(f"{name} must be positive")
        self.set(**fields)

    def array(self, kind: str, items: list[Any]) -> Any:
        array = ffi.new(f"{kind}[]", items)
        self._kept += items, array
        return array

    def variables(self, numbers: list[int] | None) -> tuple[Any, int] | None:
        """The fields of a `sepset_variables`."""
        return None if numbers is None else (self.array("uint32_t", numbers), len(numbers))

    @contextmanager
    def telling(self, progress: Progress | None) -> Iterator[Any]:
        """Gives the struct with its callback set. On the main thread there always is one, so that Ctrl-C works."""
        raised: list[BaseException] = []

        def tell(_context: object, stage: int, done: float) -> int:
            if progress is not None:
                progress(STAGES[stage], done)
            return 0

        if progress is not None or threading.current_thread() is threading.main_thread():
            self.set(progress=ffi.callback("sepset_progress", tell, 1, lambda _, error, __: raised.append(error)))
        try:
            yield self.pointer
        finally:
            if raised:
                raise raised[0] from None
