"""The part of a network that edits."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import doubles, floats
from ._calls import Function, check, make, report, text, texts
from ._library import Handle, ffi, lib
from ._model import Key, Keys, Model


def new_network(function: Function, *arguments: object) -> Handle:
    return make("sepset_network", lib.sepset_network_free, function, *arguments)


class Builder(Model):
    def _editable(self) -> Handle:
        """For use under the lock."""
        if self._shared:
            self._handle, self._shared = new_network(lib.sepset_network_clone, self._handle), False
        return self._handle

    def _edit(self, function: Function, *arguments: object) -> None:
        with self._lock:
            self._parent_lists.clear()
            report(function, self._editable(), *arguments)

    def add_variable(self, name: str, states: Iterable[str]) -> int:
        """Adds a root with a uniform table, and returns its number."""
        names, out = texts(states), ffi.new("uint32_t *")
        with self._lock:
            self._edit(lib.sepset_network_add_variable, text(name), names, len(names), out)
            self._sizes.append(len(names))
        return int(out[0])

    def set_table(self, variable: Key, parents: Keys, table: ArrayLike) -> None:
        """Replaces the parents and the table, which has an axis for each parent and then one for the variable."""
        v, numbers = self.variable(variable), self._list(parents)
        values = floats(table, *self._table_shapes(v, numbers))
        self._edit(lib.sepset_network_set_table, v, numbers, len(numbers), doubles(values), values.size)

    def add_factor(self, scope: Keys, values: ArrayLike) -> None:
        """Multiplies a Markov network by a factor with an axis for each variable of the scope."""
        numbers = self._list(scope)
        array = floats(values, self._shape(numbers))
        self._edit(lib.sepset_network_add_factor, numbers, len(numbers), doubles(array), array.size)

    def set_noisy_or(
        self, variable: Key, present: Key, causes: Mapping[tuple[Any, Any], float], leak: float = 0.0
    ) -> None:
        """`causes` maps (parent, its active state) to the probability that it alone brings about `present`."""
        located = [self._locate(*cause) for cause in causes]
        parents = [v for v, _ in located], [s for _, s in located], list(causes.values()), len(causes)
        self._edit(lib.sepset_network_set_noisy_or, *self._locate(variable, present), *parents, leak)

    def set_noisy_max(self, variable: Key, effects: Mapping[Any, ArrayLike], leak: ArrayLike) -> None:
        """`effects` gives each parent a distribution over the variable for each of its states. State 0 is "absent"."""
        v, parents = self.variable(variable), self._list(effects)
        tables = (
            floats(table, self._shape([p, v])).ravel() for p, table in zip(parents, effects.values(), strict=True)
        )
        flat, alone = np.concatenate([np.empty(0), *tables]), floats(leak, self._shape([v]))
        values = doubles(flat), flat.size, doubles(alone), alone.size
        self._edit(lib.sepset_network_set_noisy_max, v, parents, len(parents), *values)

    def randomise_tables(self, concentration: float = 1.0, seed: int = 0) -> None:
        """Draws every row of every table from a Dirichlet distribution."""
        with self._lock:
            status = lib.sepset_network_randomise_tables(self._editable(), concentration, seed)
        check(status, "the concentration must be positive")

    def set_tables_from_counts(self, counts: ArrayLike, smooth: float = 0.1) -> None:
        """Makes each row proportional to its counts plus `smooth`: the M step of EM."""
        with self._lock:
            values = floats(counts, (self._read(lib.sepset_network_tables_len),))
            status = lib.sepset_network_set_tables_from_counts(self._editable(), doubles(values), values.size, smooth)
        check(status, "counts and smooth must be finite and not negative")
