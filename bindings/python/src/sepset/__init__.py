"""Exact inference in discrete Bayesian networks."""

from . import _library
from ._arrays import UNOBSERVED
from .batch import Batch
from .data import Data
from .drawing import Drawing
from .engine import Engine
from .errors import (
    Error,
    FileError,
    ImpossibleEvidenceError,
    InvalidArgumentError,
    InvalidNetworkError,
    NotCompiledError,
    OutOfMemoryError,
    OutOfRangeError,
    ParseError,
    TooLargeError,
    UnknownNameError,
    UnsupportedError,
)
from .filter import Filter
from .learning import CherryTree
from .network import Network
from .results import Answers, Counts, Explanation, Fit, Predictions, Score
from .sampler import Sampler
from .tree import Tree

__all__ = [
    "UNOBSERVED",
    "Answers",
    "Batch",
    "CherryTree",
    "Counts",
    "Data",
    "Drawing",
    "Engine",
    "Error",
    "Explanation",
    "FileError",
    "Filter",
    "Fit",
    "ImpossibleEvidenceError",
    "InvalidArgumentError",
    "InvalidNetworkError",
    "Network",
    "NotCompiledError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "ParseError",
    "Predictions",
    "Sampler",
    "Score",
    "TooLargeError",
    "Tree",
    "UnknownNameError",
    "UnsupportedError",
]
__version__ = _library.string(_library.lib.sepset_version())
