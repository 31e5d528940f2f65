"""Many cases in one call."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _frames
from ._arrays import Floats, States, doubles, floats, integers, output
from ._calls import Function, Options, SimdLevel, check, constant, make, place
from ._library import ffi, lib
from ._model import Keys
from .data import Frame, match_columns
from .errors import InvalidArgumentError, NotCompiledError
from .network import Network
from .results import Answers, Counts
from .tree import Tree, as_tree

if TYPE_CHECKING:
    from pandas import DataFrame, MultiIndex

Cases: TypeAlias = "ArrayLike | Frame"
"""An array of state numbers, with -1 for no finding, or a frame of names."""


def batch_options(tree: Tree, columns: Keys | None, reads: Keys | None, threads: int, expected_counts: bool) -> Options:
    options = Options(lib.sepset_batch_options_init, threads=threads, expected_counts=expected_counts)
    options.set(columns=options.variables(tree._network._optional_list(columns)))
    options.set(reads=options.variables(tree._network._optional_list(reads)))
    return options


class Batch:
    """Answers tables of cases, many times faster than one by one. Threads that share it take turns."""

    def __init__(
        self,
        model: Tree | Network,
        *,
        columns: Keys | None = None,
        reads: Keys | None = None,
        threads: int = 1,
        expected_counts: bool = False,
        memory: Any = None,
    ) -> None:
        """`columns` are the variables of each case and `reads` those answered: by default all that the tree allows.

        `memory` is a buffer of `Batch.bytes` to work in, which nothing else may then touch.
        """
        self._tree = tree = as_tree(model)
        self._selects = columns is not None
        self._columns, self._reads = self._chosen(columns, tree._observes), self._chosen(reads, tree._reads)
        options = batch_options(tree, self._columns, self._reads, threads, expected_counts)
        arguments = tree._handle, options.pointer
        if memory is None:
            self._handle = make("sepset_batch", lib.sepset_batch_free, lib.sepset_batch_new, *arguments)
        else:
            self._handle = place("sepset_batch", lib.sepset_batch_release, lib.sepset_batch_init, memory, *arguments)
        self._width: int = lib.sepset_batch_column_count(self._handle)
        self._marginals_len: int = lib.sepset_batch_marginals_len(self._handle)
        self._counts = expected_counts
        self._lock = threading.Lock()

    @staticmethod
    def bytes(
        tree: Tree,
        *,
        columns: Keys | None = None,
        reads: Keys | None = None,
        threads: int = 1,
        expected_counts: bool = False,
    ) -> int:
        """The memory that such a batch works in."""
        options, out = batch_options(tree, columns, reads, threads, expected_counts), ffi.new("size_t *")
        check(lib.sepset_batch_bytes(tree._handle, options.pointer, out))
        return int(out[0])

    def _chosen(self, variables: Keys | None, allowed: list[int] | None) -> list[int]:
        network = self._tree._network
        if variables is None:
            return list(range(len(network))) if allowed is None else sorted(set(allowed))
        numbers = network._list(variables)
        if len(set(numbers)) < len(numbers):
            raise InvalidArgumentError("the variables must differ")
        return numbers

    @property
    def columns(self) -> list[str]:
        return self._tree._network._names(self._columns)

    @property
    def reads(self) -> list[str]:
        return self._tree._network._names(self._reads)

    def encode(self, cases: Cases) -> States:
        """The cases as the array that the library reads. To run one frame many times, encode it once."""
        given: Any = cases
        if _frames.is_frame(given):
            columns = match_columns(self._tree._network, given)
            if not self._selects and (lost := sorted(columns.keys() - self._columns)):
                raise NotCompiledError(
                    f"`{self._tree._network.variable_name(lost[0])}` is not among the tree's `observes`"
                )
            return _frames.to_cases(self._tree._network, self._columns, columns, _frames.row_count(given))
        return _arrays.cases(given, self._width)

    def _call(self, function: Function, cases: States, *arguments: object) -> Floats:
        logs = np.empty(len(cases))
        with self._lock:
            status = function(self._handle, integers(cases), len(cases), *arguments, doubles(logs), ffi.NULL)
        check(status, "weights must be finite and not negative")
        return logs

    def run(self, cases: Cases, out: Floats | None = None) -> Answers:
        """A row for each case, with the posteriors of `reads` one after the other, and each case's ln P(e)."""
        cells = self.encode(cases)
        out = output(out, (len(cells), self._marginals_len))
        return Answers(out, self._call(lib.sepset_batch_run, cells, doubles(out), out.size))

    def posteriors(self, cases: Cases) -> "DataFrame":
        """A frame with the cases' index and a column for each (variable, state). An impossible case is all NaN."""
        marginals, logs = self.run(cases)
        marginals[np.isneginf(logs)] = np.nan
        return _frames.from_marginals(marginals, self._labels, cases)

    @cached_property
    def _labels(self) -> "MultiIndex":
        return _frames.marginal_labels(self._tree._network, self._reads)

    def log_evidence(self, cases: Cases) -> Floats:
        """ln P(e) of each case: minus infinity for an impossible one."""
        return self._call(lib.sepset_batch_run, self.encode(cases), ffi.NULL, 0)

    def add_expected_counts(
        self, cases: Cases, weights: ArrayLike | None = None, counts: Floats | None = None
    ) -> Counts:
        """The E step of EM. An impossible case adds no count, and makes the log-likelihood minus infinity."""
        if not self._counts:
            raise NotCompiledError("make the batch with expected_counts=True")
        cells, counts = self.encode(cases), output(counts, (self._tree._tables_len,), zeroed=True)
        each = np.ones(len(cells)) if weights is None else floats(weights, (len(cells),))
        logs = self._call(lib.sepset_batch_add_expected_counts, cells, doubles(each), doubles(counts), counts.size)
        return Counts(counts, float(logs[each > 0] @ each[each > 0]))

    def set_simd_level(self, level: SimdLevel) -> None:
        """Uses this instruction set in place of the best one. All give the same bits."""
        with self._lock:
            check(lib.sepset_batch_set_simd_level(self._handle, constant("SIMD", level)))
