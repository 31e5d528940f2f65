"""Findings and questions on a tree."""

from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import UNOBSERVED, Floats, Shape, States, doubles, floats, integers, output
from ._beliefs import Beliefs, Functions
from ._calls import Function, make, place
from ._library import ffi, lib
from ._model import Key, Keys
from .drawing import MOST_SHOWN, Drawing
from .errors import NotCompiledError
from .network import Network
from .results import Explanation
from .tree import Tree, as_tree


class Engine(Beliefs):
    """One set of findings, and the answers that follow. A read is never stale. Threads that share it take turns."""

    _functions = Functions(
        lib.sepset_engine_observe,
        lib.sepset_engine_rule_out,
        lib.sepset_engine_set_likelihood,
        lib.sepset_engine_retract,
        lib.sepset_engine_retract_all,
        lib.sepset_engine_marginal,
        lib.sepset_engine_marginals,
        lib.sepset_engine_marginal_given_others,
        lib.sepset_engine_set_simd_level,
    )

    def __init__(self, model: Tree | Network, *, threads: int = 1, memory: Any = None) -> None:
        """A network is compiled first. `threads` share each propagation on a large tree.

        `memory` is a buffer of `Tree.engine_bytes` to live in, such as an `mmap`, which nothing else may then touch.
        """
        self._tree = tree = as_tree(model)
        if memory is None:
            handle = make("sepset_engine", lib.sepset_engine_free, lib.sepset_engine_new, tree._handle)
        else:
            handle = place("sepset_engine", lib.sepset_engine_release, lib.sepset_engine_init, memory, tree._handle)
        self._adopt(handle, tree._network, tree._marginals_len)
        if threads != 1:
            self._call(lib.sepset_engine_set_threads, threads)

    def __repr__(self) -> str:
        return f"<sepset.Engine: {len(self._network)} variables>"

    @property
    def tree(self) -> Tree:
        return self._tree

    def copy(self) -> Self:
        """Another engine on the same tree, with the same findings and tables."""
        engine = type(self)(self._tree)
        engine.copy_from(self)
        return engine

    __copy__ = copy

    def copy_from(self, source: "Engine") -> None:
        self._copy_from(lib.sepset_engine_copy_from, source, "the engines must share one tree")

    def draw(self) -> Drawing:
        """The network with a bar chart of the posterior in each node, and the findings marked."""
        with self._lock:
            return Drawing(lib.sepset_engine_draw, self._handle)

    def _repr_svg_(self) -> str | None:
        return self.draw().svg if len(self._network) <= MOST_SHOWN else None

    def _state_name(self, function: Function, variable: Key) -> str | None:
        v, out = self._network.variable(variable), ffi.new("uint32_t *")
        self._call(function, v, out)
        return None if out[0] == UNOBSERVED else self._network.states(v)[int(out[0])]

    def observed(self, variable: Key) -> str | None:
        """The state that a variable is observed in, unless several are left."""
        return self._state_name(lib.sepset_engine_observed, variable)

    def finding(self, variable: Key) -> Floats:
        """A variable's finding as a weight for each state: all 1 if it has none."""
        return self._distribution(lib.sepset_engine_finding, variable, None)

    def propagate(self) -> None:
        """Computes every marginal and ln P(e) now, so that reading them is only a copy."""
        self._call(lib.sepset_engine_propagate)

    def log_evidence(self) -> float:
        """ln P(e), the natural logarithm of the probability of the findings."""
        return self._number(lib.sepset_engine_log_evidence)

    def joint(self, variables: Keys, out: Floats | None = None) -> Floats:
        """The joint posterior, with an axis for each variable. It is quickest if they share a clique."""
        numbers = self._network._list(variables)
        try:
            return self._table(lib.sepset_engine_joint, numbers, out)
        except NotCompiledError:
            return self._table(lib.sepset_engine_joint_of_any, numbers, out)

    def joint_with_evidence(self, variables: Keys, out: Floats | None = None) -> Floats:
        """P(x, e), which sums to P(e), of variables that share a clique."""
        return self._table(lib.sepset_engine_joint_with_evidence, variables, out)

    def mpe(self) -> Explanation:
        """The most probable explanation: the likeliest state of all variables together."""
        states, out = ffi.new("uint32_t[]", len(self._network)), ffi.new("double *")
        self._call(lib.sepset_engine_mpe, states, len(states), out)
        return Explanation(self._network._named(range(len(states)), ffi.unpack(states, len(states))), out[0])

    def marginal_map(self, variables: Keys) -> Explanation:
        """The likeliest state of some variables together, with the others summed out."""
        numbers, out = self._network._list(variables), ffi.new("double *")
        states, rule = ffi.new("uint32_t[]", len(numbers)), "the variables must differ"
        self._call(lib.sepset_engine_marginal_map, numbers, len(numbers), states, len(states), out, rule=rule)
        return Explanation(self._network._named(numbers, states), out[0])

    def best_explanations(self, count: int) -> list[Explanation]:
        """Up to `count` explanations, best first."""
        width, found = len(self._network), ffi.new("size_t *")
        states, logs = np.empty((count, width), np.uint32), np.empty(count)
        self._call(lib.sepset_engine_best_explanations, count, integers(states), states.size, doubles(logs), found)
        rows = zip(states[: found[0]].tolist(), logs.tolist(), strict=False)
        return [Explanation(self._network._named(range(width), row), log) for row, log in rows]

    def sample(self, count: int, seed: int = 0) -> States:
        """Cases from the posterior, each a row of state numbers. The same findings and seed give the same cases."""
        out = np.empty((count, len(self._network)), np.uint32)
        self._call(lib.sepset_engine_sample, count, seed, integers(out), out.size)
        return out

    def sample_counts(self, variables: Keys, count: int, seed: int = 0) -> Floats:
        """How many of `count` samples fall in each configuration of the variables."""
        return self._table(lib.sepset_engine_sample_counts, variables, None, count, seed)

    def set_counts(self, variables: Keys, counts: ArrayLike) -> None:
        """Enters a table of counts over one of the tree's `sets` as evidence, replacing any such table."""
        numbers, sets = self._network._list(variables), self._tree._sets
        if numbers not in sets:
            raise NotCompiledError("counts need their variables, in this order, among the `sets` of the tree")
        values, rule = floats(counts, self._network._shape(numbers)), "counts must be finite and not negative"
        self._call(lib.sepset_engine_set_counts, sets.index(numbers), doubles(values), values.size, rule=rule)

    def retract_counts(self) -> None:
        self._call(lib.sepset_engine_retract_counts)

    def add_expected_counts(self, weight: float = 1.0, counts: Floats | None = None) -> Floats:
        """Adds to `counts`, or to zeros, how often each table entry is expected if the findings are `weight` cases."""
        counts, rule = output(counts, (self._tree._tables_len,), zeroed=True), "the weight must not be negative"
        self._call(lib.sepset_engine_add_expected_counts, weight, doubles(counts), counts.size, rule=rule)
        return counts

    def conflict(self) -> float:
        """ln(prod P(e_i) / P(e)). Above zero, the findings fit together worse than by chance."""
        return self._number(lib.sepset_engine_conflict)

    def value_of_information(self, target: Key) -> dict[str, float]:
        """The mutual information of each unobserved variable with `target`, in nats, highest first."""
        size, count = len(self._network), ffi.new("size_t *")
        variables, nats = ffi.new("uint32_t[]", size), ffi.new("double[]", size)
        self._call(lib.sepset_engine_value_of_information, self._network.variable(target), variables, nats, size, count)
        return dict(zip(self._network._names(ffi.unpack(variables, count[0])), nats, strict=False))

    def sensitivity(self, target: Key, state: Key) -> dict[str, Floats]:
        """The derivative of P(target = state | e) by each entry of every table, as the rest of its row gives way."""
        out = np.empty(self._tree._tables_len)
        self._call(lib.sepset_engine_sensitivity, *self._network._locate(target, state), doubles(out), out.size)
        return self._network.split_tables(out)

    def _table_shapes(self, variable: Key) -> tuple[int, Shape, Shape]:
        v = self._network.variable(variable)
        return v, *self._network._table_shapes(v, self._network._parents(v))

    def table(self, variable: Key) -> Floats:
        """An adjustable variable's table in this engine, as last set or adapted."""
        v, shape, _ = self._table_shapes(variable)
        out = np.empty(shape)
        self._call(lib.sepset_engine_table, v, doubles(out), out.size)
        return out

    def set_table(self, variable: Key, table: ArrayLike) -> None:
        """Replaces an adjustable variable's table in this engine."""
        v, shape, rows = self._table_shapes(variable)
        values, rule = floats(table, shape, rows), "each row must sum to 1, without a negative entry"
        self._call(lib.sepset_engine_set_table, v, doubles(values), values.size, rule=rule)

    def restore_table(self, variable: Key) -> None:
        """Gives an adjustable variable the network's table and the default experience, and no intervention."""
        self._call(lib.sepset_engine_restore_table, self._network.variable(variable))

    def intervene(self, variable: Key, state: Key) -> None:
        """Forces an adjustable variable into a state, whatever its parents, until `lift_intervention`."""
        self._call(lib.sepset_engine_intervene, *self._network._locate(variable, state))

    def lift_intervention(self, variable: Key) -> None:
        self._call(lib.sepset_engine_lift_intervention, self._network.variable(variable))

    def intervention(self, variable: Key) -> str | None:
        """The state that an adjustable variable is forced into, if any."""
        return self._state_name(lib.sepset_engine_intervention, variable)

    def experience(self, variable: Key) -> Floats:
        """How many cases each row of an adjustable variable's table rests on, with an axis for each parent."""
        v, shape, _ = self._table_shapes(variable)
        out = np.empty(prod(shape[:-1]))
        self._call(lib.sepset_engine_experience, v, doubles(out), out.size)
        return out.reshape(shape[:-1])

    def set_experience(self, variable: Key, cases: ArrayLike) -> None:
        """One number for each row, or one for all. It starts at 10, and infinity keeps a row from adapting."""
        v, shape, _ = self._table_shapes(variable)
        values = floats(cases, shape[:-1], ())
        self._call(
            lib.sepset_engine_set_experience, v, doubles(values), values.size, rule="experience must be positive"
        )

    def adapt(self, fading: float = 1.0) -> None:
        """Learns the adjustable tables from the findings as one case. A row remembers about 1 / (1 - fading) cases."""
        self._call(lib.sepset_engine_adapt, fading, rule="fading must be from 0 to 1")
