"""Compiled networks."""

from collections.abc import Iterable
from typing import Any

from ._calls import Function, check, make
from ._library import ffi, lib
from ._model import Keys
from ._options import compile_options
from .drawing import MOST_SHOWN, Drawing
from .network import Network


class Tree:
    """A network compiled into a junction tree. It never changes, and any number of engines may share it."""

    def __init__(
        self,
        network: Network,
        *,
        reads: Keys | None = None,
        observes: Keys | None = None,
        adjustable: Keys = (),
        sets: Iterable[Keys] = (),
        memory_limit: int | None = None,
        effort: float | None = None,
    ) -> None:
        """Later edits to the network do not reach the tree.

        `reads` and `observes` promise which variables will be read and get findings, which can shrink the tree.
        Each engine may replace the tables of the `adjustable` ones. The variables of each of `sets` share a clique.
        """
        self._reads, self._observes = network._optional_list(reads), network._optional_list(observes)
        self._sets = [network._list(variables) for variables in sets]
        self._options: dict[str, Any] = {
            "reads": self._reads,
            "observes": self._observes,
            "adjustable": network._list(adjustable),
            "sets": self._sets,
            "memory_limit": memory_limit,
            "effort": effort,
        }
        options = compile_options(network, **self._options)
        handle = make(
            "sepset_tree", lib.sepset_tree_free, lib.sepset_tree_compile, network._snapshot(), options.pointer
        )
        self._handle = handle
        # The tree owns this network, so the pointer keeps the tree alive.
        self._network = Network._share(ffi.gc(lib.sepset_tree_network(handle), lambda _, _owner=handle: None))
        self._marginals_len: int = lib.sepset_tree_marginals_len(handle)
        self._tables_len: int = lib.sepset_tree_tables_len(handle)

    def __getstate__(self) -> tuple[Network, dict[str, Any]]:
        return self._network, self._options

    def __setstate__(self, state: tuple[Network, dict[str, Any]]) -> None:
        Tree.__init__(self, state[0], **state[1])

    def __repr__(self) -> str:
        return f"<sepset.Tree: {len(self._network)} variables, width {self.width}, {self.bytes} bytes>"

    def draw(self) -> Drawing:
        """The cliques and separators, with the sizes of their tables."""
        return Drawing(lib.sepset_tree_draw, self._handle)

    def _repr_svg_(self) -> str | None:
        return self.draw().svg if len(self._network) <= MOST_SHOWN else None

    @property
    def network(self) -> Network:
        """A copy of the network as it was compiled."""
        return self._network.copy()

    @property
    def width(self) -> int:
        """The size of the largest clique, less one."""
        return int(lib.sepset_tree_width(self._handle))

    @property
    def operations(self) -> float:
        """The multiply-adds of a propagation that can skip nothing."""
        return float(lib.sepset_tree_operations(self._handle))

    @property
    def bytes(self) -> int:
        """The memory that the engines share."""
        return int(lib.sepset_tree_bytes(self._handle))

    @property
    def engine_bytes(self) -> int:
        """The memory of each engine."""
        return int(lib.sepset_engine_bytes(self._handle))

    def _variables(self, write: Function, capacity: int, before: tuple[int, ...] = (), *after: object) -> list[str]:
        out, count = ffi.new("uint32_t[]", capacity), ffi.new("size_t *")
        check(write(self._handle, *before, out, capacity, count, *after))
        return self._network._names(out[0 : count[0]])

    def elimination_order(self) -> list[str]:
        return self._variables(lib.sepset_tree_elimination_order, len(self._network))

    def cliques(self) -> list[list[str]]:
        count, capacity = lib.sepset_tree_clique_count(self._handle), self.width + 1
        return [self._variables(lib.sepset_tree_clique, capacity, (clique,)) for clique in range(count)]

    def separators(self) -> dict[tuple[int, int], list[str]]:
        """The variables between each two joined cliques, by those cliques' places in `cliques()`."""
        separators, earlier, capacity = {}, ffi.new("size_t *"), self.width + 1
        for index in range(lib.sepset_tree_clique_count(self._handle) - 1):
            variables = self._variables(lib.sepset_tree_separator, capacity, (index,), earlier)
            separators[earlier[0], index + 1] = variables
        return separators


def as_tree(model: Tree | Network) -> Tree:
    return model if isinstance(model, Tree) else Tree(model)
