"""Tracking a process over time."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from ._arrays import Floats
from ._beliefs import Beliefs, Functions
from ._calls import Function, make
from ._compiling import compile_options, pair_list
from ._library import lib
from ._model import Key, Keys
from .network import Network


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
        pairs: Mapping[Any, Key],
        *,
        reads: Keys | None = None,
        observes: Keys | None = None,
        sets: Iterable[Keys] = (),
        memory_limit: int | None = None,
        effort: float | None = None,
    ) -> None:
        """`pairs` maps each previous variable to its current one. The other arguments are as for a `Tree`."""
        network = network.copy()
        listed, options = (
            pair_list(network, pairs),
            compile_options(network, memory_limit, effort, reads, observes, (), sets),
        )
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

    def predict(self, variable: Key, steps: int = 1, out: Floats | None = None) -> Floats:
        """A variable's distribution some steps from now."""
        return self._distribution(lib.sepset_filter_predict, variable, out, steps)

    def log_likelihood(self) -> float:
        """The natural logarithm of the probability of all findings so far."""
        return self._number(lib.sepset_filter_log_likelihood)
