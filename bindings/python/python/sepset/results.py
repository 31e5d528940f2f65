"""Answers with several parts."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats

Rows = TypeVar("Rows")


class Explanation(NamedTuple):
    """The states of some or all variables, and ln P(states, findings)."""

    states: dict[str, str]
    log_probability: float


class Answers(NamedTuple):
    """A row of marginals and ln P(e) for each case. An impossible case has zeros and minus infinity.

    A smoother gives a row for each step, and ln P(e) for each sequence.
    """

    marginals: Floats
    log_evidence: Floats


class Step(NamedTuple):
    """For each row of a crowd: its posteriors, and whether its findings were impossible."""

    marginals: Floats
    impossible: NDArray[np.bool_]


class LikeliestPath(NamedTuple, Generic[Rows]):
    """The current variables' states in each row of a log, and ln P(states, findings) of all its sequences."""

    states: Rows
    log_probability: float


class Counts(NamedTuple):
    """How often each entry of every table is expected in some cases, and their log-likelihood. Both add up."""

    counts: Floats
    log_likelihood: float


class Score(NamedTuple):
    """How well a network explains a data set. Higher is better, in `bic` too."""

    log_likelihood: float
    bic: float
    parameters: int
    missing_cells: int


class Fit(NamedTuple):
    """What a fit did. `iterations` counts those of EM, so it is 0 if no cell is missing."""

    score: Score
    iterations: int
    converged: bool


class Predictions(NamedTuple):
    """What predicting a file met."""

    rows: int
    impossible_rows: int
    unknown_columns: int
