"""Exact inference in discrete Bayesian networks."""

from ._native import UNOBSERVED, VERSION, Batch, CherryTree, Data, Drawing, Engine, Filter, Network, Sampler, Tree
from .errors import (
    DataWarning,
    Error,
    FileError,
    ImpossibleEvidenceError,
    InvalidArgumentError,
    InvalidNetworkError,
    NotCompiledError,
    OutOfMemoryError,
    OutOfRangeError,
    ParseError,
    PortabilityWarning,
    TooLargeError,
    UnknownNameError,
    UnsupportedError,
)
from .results import Answers, Counts, Explanation, Fit, Predictions, Score
from .table import Table

__all__ = [
    "UNOBSERVED",
    "Answers",
    "Batch",
    "CherryTree",
    "Counts",
    "Data",
    "DataWarning",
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
    "PortabilityWarning",
    "Predictions",
    "Sampler",
    "Score",
    "Table",
    "TooLargeError",
    "Tree",
    "UnknownNameError",
    "UnsupportedError",
]
__version__ = VERSION
