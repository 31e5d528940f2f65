"""The steps of learning a network's structure."""

from typing import Self, Unpack

import numpy as np
from numpy.typing import NDArray

from ._arrays import adjacency
from ._calls import Function, Progress, check, make
from ._library import ffi, lib
from ._model import Key
from ._options import SearchOptions, search_options
from .data import Data, DataLike, as_data
from .network import Network


class CherryTree:
    """The heaviest t-cherry junction tree that a search finds over the columns of a data set. It never changes."""

    def __init__(
        self,
        data: DataLike,
        *,
        raise_from: "CherryTree | None" = None,
        progress: Progress | None = None,
        **search: Unpack[SearchOptions],
    ) -> None:
        """`raise_from` is an unthinned tree of lower order, whose edges are kept."""
        rows, options = as_data(data), search_options(search)
        options.set(**{"raise": None if raise_from is None else raise_from._handle})
        with options.telling(progress) as pointer:
            self._own(rows, lib.sepset_cherry_tree_learn, rows._handle, pointer)

    def _own(self, data: Data, function: Function, *arguments: object) -> Self:
        self.data = data
        self._handle = make("sepset_cherry_tree", lib.sepset_cherry_tree_free, function, *arguments)
        return self

    def thin(self, alpha: float = 0.05, smooth: float = 0.1) -> Self:
        """The tree without the edges whose test of conditional independence has a p-value of at least `alpha`."""
        arguments = self._handle, self.data._handle, alpha, smooth
        return self.__new__(type(self))._own(self.data, lib.sepset_cherry_tree_thin, *arguments)

    def to_network(self, root: Key = 0) -> Network:
        """A network whose arcs lead away from `root`. Its tables are uniform until `Network.fit`."""
        return Network._own(lib.sepset_cherry_tree_to_network, self._handle, self.data._handle, self.data._column(root))

    @property
    def weight(self) -> float:
        """The information of the cliques less that of the separators, in bits."""
        return float(lib.sepset_cherry_tree_weight(self._handle))

    def _sets(self, write: Function, fewer: int) -> list[list[str]]:
        names, sets = self.data.columns, []
        out, count = ffi.new("uint32_t[]", len(names)), ffi.new("size_t *")
        for index in range(lib.sepset_cherry_tree_clique_count(self._handle) - fewer):
            check(write(self._handle, index, out, len(out), count))
            sets.append([names[column] for column in out[0 : count[0]]])
        return sets

    def cliques(self) -> list[list[str]]:
        return self._sets(lib.sepset_cherry_tree_clique, 0)

    def separators(self) -> list[list[str]]:
        return self._sets(lib.sepset_cherry_tree_separator, 1)

    def adjacency_matrix(self) -> NDArray[np.bool_]:
        """`matrix[a, b]` is true where two columns share a clique."""
        matrix, *buffer = adjacency(len(self.data.columns))
        check(lib.sepset_cherry_tree_adjacency_matrix(self._handle, *buffer))
        return matrix
