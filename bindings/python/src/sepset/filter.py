"""Tracking a process over time."""

from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, Self

import numpy as np

from . import _frames
from ._arrays import UNOBSERVED, Floats, doubles
from ._beliefs import Beliefs, Functions
from ._calls import Function, check, make
from ._library import lib
from ._model import Key, Keys
from ._options import Pairs, compile_options, pair_list
from .data import Frame, match_columns
from .errors import ImpossibleEvidenceError
from .network import Network

if TYPE_CHECKING:
    from pandas import DataFrame


class Filter(Beliefs):
    """Tracks a process that a two-slice network describes. Findings belong to the present step."""

    _functions = Functions(
        lib.sepset_filter_observe,
        lib.sepset_filter_rule_out,
        lib.sepset_filter_set_likelihood,
        lib.sepset_filter_retract,
        lib.sepset_filter_retract_all,
        lib.sepset_filter_marginal,
        lib.sepset_filter_marginals,
        lib.sepset_filter_marginal_given_others,
        lib.sepset_filter_set_simd_level,
    )

    def __init__(
        self,
        network: Network,
        pairs: Pairs,
        *,
        reads: Keys | None = None,
        observes: Keys | None = None,
        sets: Iterable[Keys] = (),
        memory_limit: int | None = None,
        effort: float | None = None,
    ) -> None:
        """Each of `pairs` is (previous, current), or an item of a dict. The other arguments are as for a `Tree`."""
        network = network.copy()
        listed = pair_list(network, pairs)
        options = compile_options(network, memory_limit, effort, reads, observes, (), sets)
        self._own(network, lib.sepset_filter_new, network._snapshot(), listed, len(listed), options.pointer)

    def _own(self, network: Network, function: Function, *arguments: object) -> Self:
        handle = make("sepset_filter", lib.sepset_filter_free, function, *arguments)
        self._adopt(handle, network, lib.sepset_filter_marginals_len(handle))
        return self

    def copy(self) -> Self:
        """Another filter in the same state, which shares what was compiled."""
        with self._lock:
            return self.__new__(type(self))._own(self._network, lib.sepset_filter_clone, self._handle)

    __copy__ = copy

    def copy_from(self, source: "Filter") -> None:
        self._copy_from(lib.sepset_filter_copy_from, source, "the filters must be copies of one filter")

    @property
    def step(self) -> int:
        """How many times the filter has advanced."""
        with self._lock:
            return int(lib.sepset_filter_step(self._handle))

    def advance(self) -> None:
        """Moves to the next step, which starts without findings. On impossible findings it stays where it is."""
        self._call(lib.sepset_filter_advance)

    def reset(self) -> None:
        """Goes back to step 0, without findings."""
        self._call(lib.sepset_filter_reset)

    def joint(self, variables: Keys, out: Floats | None = None) -> Floats:
        """The joint posterior of variables that share a clique, as the current ones do."""
        return self._table(lib.sepset_filter_joint, variables, out)

    def predict(self, steps: int, variable: Key, out: Floats | None = None) -> Floats:
        """A variable's distribution some steps from now."""
        return self._distribution(lib.sepset_filter_predict, variable, out, steps)

    def posteriors(self, log: Frame, targets: Keys) -> "DataFrame":
        """Takes a step for each row of findings, and gives a frame of the targets' posteriors at those steps.

        At an impossible row the filter stops, with that row's findings entered.
        """
        network, handle, numbers = self._network, self._handle, self._network._list(targets)
        columns = match_columns(network, log)
        cases = _frames.to_cases(network, list(columns), columns, _frames.row_count(log))
        sizes = network._shape(numbers)
        out = np.empty((len(cases), sum(sizes)))
        reads, start = list(zip(numbers, accumulate(sizes, initial=0), sizes, strict=False)), doubles(out)
        with self._lock:
            for row, case in enumerate(cases):
                status = 0
                for variable, state in zip(columns, case.tolist(), strict=True):
                    if state != UNOBSERVED:
                        status = status or lib.sepset_filter_observe(handle, variable, state)
                for variable, offset, size in reads:
                    place = start + (row * out.shape[1] + offset)
                    status = status or lib.sepset_filter_marginal(handle, variable, place, size)
                status = status or lib.sepset_filter_advance(handle)
                if status == lib.SEPSET_IMPOSSIBLE_EVIDENCE:
                    raise ImpossibleEvidenceError(f"row {row} of the log is impossible, given those before it")
                check(status)
        return _frames.from_marginals(out, _frames.marginal_labels(network, numbers), log)

    def log_likelihood(self) -> float:
        """The natural logarithm of the probability of all findings so far."""
        return self._number(lib.sepset_filter_log_likelihood)
