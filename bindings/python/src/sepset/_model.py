"""The part of a network that only reads: names, graph and tables."""

import operator
import threading
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise, starmap
from math import prod
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, Shape, adjacency, doubles, floats
from ._calls import Function, check, report, text
from ._library import Handle, ffi, lib, string
from .errors import InvalidArgumentError, OutOfRangeError

Key = str | SupportsIndex
"""A variable or state: a str is its name, and an integer its number."""
Keys = Key | Iterable[Key]
Assignment = Mapping[Any, Key]
"""A state for each of some variables."""

PLAIN = frozenset((str, int))
TRUTH_VALUES = bool, np.bool_


def number(key: SupportsIndex, count: int, what: str) -> int:
    if isinstance(key, TRUTH_VALUES):
        raise TypeError(f"give the name or number of the {what}, not {key!r}")
    index = operator.index(key)
    if not 0 <= index < count:
        raise OutOfRangeError(f"there is no {what} number {index}; there are {count}")
    return index


class Model:
    # The library runs without the GIL, so short calls hold the lock. Long ones take a snapshot instead.
    # Variables are never renamed or removed, so what is remembered about them stays true.

    def _adopt(self, handle: Handle) -> Self:
        self._handle = handle
        self._shared = False
        self._lock = threading.RLock()
        self._numbers: dict[str, int] = {}
        self._variable_names: dict[int, str] = {}
        self._state_names: dict[int, list[str]] = {}
        self._located: dict[tuple[Key, Key], tuple[int, int]] = {}
        self._parent_lists: dict[int, list[int]] = {}  # Every edit forgets these.
        self._sizes: list[int] = [
            lib.sepset_network_state_count(handle, v) for v in range(lib.sepset_network_variable_count(handle))
        ]
        return self

    def _snapshot(self) -> Handle:
        """A handle that will never change: the next edit goes to a copy."""
        with self._lock:
            self._shared = True
            return self._handle

    def _read(self, function: Function, *arguments: object) -> int:
        with self._lock:
            return function(self._handle, *arguments)

    def _find(self, function: Function, *arguments: object) -> int:
        out = ffi.new("uint32_t *")
        with self._lock:
            report(function, self._handle, *arguments, out)
        return int(out[0])

    def __len__(self) -> int:
        return len(self._sizes)

    @property
    def is_markov(self) -> bool:
        return bool(self._read(lib.sepset_network_is_markov))

    @property
    def variables(self) -> list[str]:
        """The names of the variables, in the order of their numbers."""
        return self._names(range(len(self)))

    def variable(self, variable: Key) -> int:
        """A variable's number."""
        if not isinstance(variable, str):
            return number(variable, len(self._sizes), "variable")
        found = self._numbers.get(variable)
        if found is None:
            found = self._numbers[variable] = self._find(lib.sepset_network_variable, text(variable))
        return found

    def state(self, variable: Key, state: Key) -> int:
        """A state's number."""
        return self._locate(variable, state)[1]

    def variable_name(self, variable: Key) -> str:
        v = self.variable(variable)
        if v not in self._variable_names:
            with self._lock:
                self._variable_names[v] = string(lib.sepset_network_variable_name(self._handle, v))
        return self._variable_names[v]

    def states(self, variable: Key) -> list[str]:
        """The names of a variable's states, in the order of their numbers."""
        v = self.variable(variable)
        if v not in self._state_names:
            with self._lock:
                names = (lib.sepset_network_state_name(self._handle, v, s) for s in range(self._sizes[v]))
                self._state_names[v] = list(map(string, names))
        return self._state_names[v].copy()

    def _locate(self, variable: Key, state: Key) -> tuple[int, int]:
        # True and 1.0 are equal to 1, so only plain keys may use what is remembered.
        if type(state) in PLAIN and type(variable) in PLAIN and (found := self._located.get((variable, state))):
            return found
        v = self.variable(variable)
        if isinstance(state, str):
            s = self._find(lib.sepset_network_state, v, text(state))
        else:
            s = number(state, self._sizes[v], "state")
        self._located[variable, state] = v, s
        return v, s

    def _locate_all(self, assignment: Assignment) -> tuple[list[int], list[int]]:
        located = list(starmap(self._locate, assignment.items()))
        return [v for v, _ in located], [s for _, s in located]

    def _states_of(self, variables: Iterable[int], assignment: Assignment, what: str) -> list[int]:
        given, wanted = dict(zip(*self._locate_all(assignment), strict=True)), list(variables)
        if given.keys() != set(wanted):
            odd = ", ".join(self._names(sorted(given.keys() ^ set(wanted))[:5]))
            raise InvalidArgumentError(f"give a state for {what} and no other variable; check {odd}")
        return [given[v] for v in wanted]

    def _list(self, variables: Keys) -> list[int]:
        keys: Any = variables
        if isinstance(keys, str) or not hasattr(keys, "__iter__"):
            return [self.variable(keys)]
        return list(map(self.variable, keys))

    def _optional_list(self, variables: Keys | None) -> list[int] | None:
        return None if variables is None else self._list(variables)

    def _names(self, variables: Sequence[int]) -> list[str]:
        try:
            return list(map(self._variable_names.__getitem__, variables))
        except KeyError:
            return list(map(self.variable_name, variables))

    def _named(self, variables: Sequence[int], states: Sequence[int]) -> dict[str, str]:
        names, known = self._variable_names, self._state_names
        try:
            return {names[v]: known[v][s] for v, s in zip(variables, states, strict=True)}
        except KeyError:
            return {self.variable_name(v): self.states(v)[s] for v, s in zip(variables, states, strict=True)}

    def _shape(self, variables: Iterable[int]) -> Shape:
        return tuple(map(self._sizes.__getitem__, variables))

    def _table_shapes(self, variable: int, parents: Iterable[int]) -> tuple[Shape, Shape]:
        """An axis for each variable, or a row for each configuration of the parents."""
        rows, size = self._shape(parents), self._sizes[variable]
        return (*rows, size), (prod(rows), size)

    def _related(self, count: Function, write: Function, index: int) -> list[int]:
        with self._lock:
            out = ffi.new("uint32_t[]", count(self._handle, index))
            check(write(self._handle, index, out, len(out)))
        return list(out)

    def _values(self, count: Function, write: Function, index: int) -> Floats:
        with self._lock:
            out = np.empty(count(self._handle, index))
            check(write(self._handle, index, doubles(out), out.size))
        return out

    def _parents(self, variable: int) -> list[int]:
        with self._lock:
            if variable not in self._parent_lists:
                found = self._related(lib.sepset_network_parent_count, lib.sepset_network_parents, variable)
                self._parent_lists[variable] = found
            return self._parent_lists[variable]

    def parents(self, variable: Key) -> list[str]:
        """In the order of the table's axes."""
        return self._names(self._parents(self.variable(variable)))

    def children(self, variable: Key) -> list[str]:
        v = self.variable(variable)
        return self._names(self._related(lib.sepset_network_child_count, lib.sepset_network_children, v))

    def ancestors(self, variable: Key) -> list[str]:
        v = self.variable(variable)
        return self._names(self._related(lib.sepset_network_ancestor_count, lib.sepset_network_ancestors, v))

    def markov_blanket(self, variable: Key) -> list[str]:
        """The parents, the children and the children's other parents."""
        v = self.variable(variable)
        return self._names(self._related(lib.sepset_network_markov_blanket_count, lib.sepset_network_markov_blanket, v))

    @property
    def arc_count(self) -> int:
        return self._read(lib.sepset_network_arc_count)

    def topological_order(self) -> list[str]:
        """Every variable, each after its parents."""
        out = ffi.new("uint32_t[]", len(self))
        check(self._read(lib.sepset_network_topological_order, out, len(out)))
        return self._names(out)

    def adjacency_matrix(self) -> NDArray[np.bool_]:
        """`matrix[parent, child]` is true for each arc."""
        matrix, *buffer = adjacency(len(self))
        check(self._read(lib.sepset_network_adjacency_matrix, *buffer))
        return matrix

    def is_d_separated(self, first: Keys, second: Keys, given: Keys = ()) -> bool:
        """Whether `given` blocks every path from `first` to `second`."""
        a, b, c, out = self._list(first), self._list(second), self._list(given), ffi.new("uint32_t *")
        check(self._read(lib.sepset_network_is_d_separated, a, len(a), b, len(b), c, len(c), out))
        return bool(out[0])

    def table(self, variable: Key) -> Floats:
        """A copy of the table, with an axis for each parent and then one for the variable."""
        v = self.variable(variable)
        with self._lock:
            table = self._values(lib.sepset_network_table_len, lib.sepset_network_table, v)
            return table.reshape(self._shape([*self._parents(v), v]))

    def row(self, variable: Key, given: Assignment) -> Floats:
        """A variable's distribution, given a state for each of its parents."""
        v = self.variable(variable)
        states, out = self._states_of(self._parents(v), given, "each parent"), np.empty(self._sizes[v])
        check(self._read(lib.sepset_network_row, v, states, len(states), doubles(out), out.size))
        return out

    def factors(self) -> list[tuple[list[str], Floats]]:
        """The scope and values of each factor. In a Bayesian network they are the variables' tables."""
        factors = []
        with self._lock:
            for f in range(self._read(lib.sepset_network_factor_count)):
                scope = self._related(lib.sepset_network_factor_scope_len, lib.sepset_network_factor_scope, f)
                values = self._values(lib.sepset_network_factor_len, lib.sepset_network_factor_values, f)
                factors.append((self._names(scope), values.reshape(self._shape(scope))))
        return factors

    def split_tables(self, values: ArrayLike) -> dict[str, Floats]:
        """Views of one number for each entry of every table, such as counts, in the shapes of the tables."""
        shapes = [self._shape([*self._parents(v), v]) for v in range(len(self))]
        ends = list(accumulate(map(prod, shapes), initial=0))
        flat = floats(values, (ends[-1],))
        parts = (flat[start:end].reshape(shape) for (start, end), shape in zip(pairwise(ends), shapes, strict=True))
        return dict(zip(self.variables, parts, strict=True))

    def log_probability(self, assignment: Assignment) -> float:
        """ln P(x) of a state for every variable. For a Markov network it is not normalised."""
        states, out = self._states_of(range(len(self)), assignment, "every variable"), ffi.new("double *")
        check(self._read(lib.sepset_network_log_probability, states, len(states), out))
        return float(out[0])

    def counts_to_table(self, variables: Keys, counts: Mapping[tuple[str, ...], float]) -> Floats:
        """The table over `variables` of counts that are listed by the names of their states."""
        scope = self._list(variables)
        if any(isinstance(states, str) or len(states) != len(scope) for states in counts):
            raise InvalidArgumentError(f"each key must be a tuple of {len(scope)} state names")
        names, out = [text(state) for states in counts for state in states], np.empty(self._shape(scope))
        listed = scope, len(scope), names, list(counts.values()), len(counts)
        report(lib.sepset_network_counts_to_table, self._snapshot(), *listed, doubles(out), out.size)
        return out

    def table_to_counts(self, variables: Keys, table: ArrayLike) -> dict[tuple[str, ...], float]:
        """The positive entries of a table over `variables`, by the names of their states."""
        scope, handle = self._list(variables), self._snapshot()
        values, width = floats(table, self._shape(scope)), len(scope)
        names, counts = ffi.new("char *[]", values.size * width), ffi.new("double[]", values.size)
        found = ffi.new("size_t *")
        given = handle, scope, width, doubles(values), values.size
        check(lib.sepset_network_table_to_counts(*given, names, counts, values.size, found))
        return {tuple(map(string, names[i * width : (i + 1) * width])): counts[i] for i in range(found[0])}
