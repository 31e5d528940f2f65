"""An exception for each kind of failure."""

from ._library import lib


class Error(Exception):
    """Any failure. `line` and `column` count from 1 in a file, and are otherwise 0."""

    line = 0
    column = 0


class ImpossibleEvidenceError(Error):
    """The findings have probability zero. Retracting one of them cures it."""


class InvalidArgumentError(Error, ValueError):
    """An argument breaks a rule of the call."""


class OutOfRangeError(Error, IndexError):
    """A variable, state or other index is too large."""


class UnknownNameError(Error, LookupError):
    """No variable, state or column has this name."""


class InvalidNetworkError(Error, ValueError):
    """An edit would break the network, or the network does not suit the call."""


class ParseError(Error, ValueError):
    """A file's text is wrong."""


class UnsupportedError(Error):
    """A file holds, or would need, something that sepset or the format lacks."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class TooLargeError(Error):
    """The job is beyond the memory limit or another stated limit."""


class OutOfMemoryError(Error, MemoryError):
    """The system refused an allocation."""


class NotCompiledError(Error):
    """The call needs something that the tree was compiled without."""


BY_STATUS: dict[int, type[Error]] = {
    lib.SEPSET_IMPOSSIBLE_EVIDENCE: ImpossibleEvidenceError,
    lib.SEPSET_INVALID_ARGUMENT: InvalidArgumentError,
    lib.SEPSET_OUT_OF_RANGE: OutOfRangeError,
    lib.SEPSET_BUFFER_TOO_SMALL: InvalidArgumentError,
    lib.SEPSET_UNKNOWN_NAME: UnknownNameError,
    lib.SEPSET_INVALID_NETWORK: InvalidNetworkError,
    lib.SEPSET_PARSE_ERROR: ParseError,
    lib.SEPSET_UNSUPPORTED: UnsupportedError,
    lib.SEPSET_IO_ERROR: FileError,
    lib.SEPSET_MEMORY_LIMIT: TooLargeError,
    lib.SEPSET_TOO_LARGE: TooLargeError,
    lib.SEPSET_OUT_OF_MEMORY: OutOfMemoryError,
    lib.SEPSET_NOT_COMPILED: NotCompiledError,
}
