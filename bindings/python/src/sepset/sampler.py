"""Cases from a network's prior."""

import threading

import numpy as np

from ._arrays import States, integers
from ._calls import check, make
from ._library import lib
from .network import Network


class Sampler:
    """A stream of independent cases that depends on the network and the seed alone."""

    def __init__(self, network: Network, seed: int = 0) -> None:
        snapshot = network._snapshot()
        self._handle = make("sepset_sampler", lib.sepset_sampler_free, lib.sepset_sampler_new, snapshot, seed)
        self._width: int = lib.sepset_network_variable_count(snapshot)
        self._lock = threading.Lock()

    def sample(self, count: int) -> States:
        """The next cases, each a row of state numbers. `Network.to_frame` names them."""
        out = np.empty((count, self._width), np.uint32)
        with self._lock:
            check(lib.sepset_sampler_sample(self._handle, count, integers(out), out.size))
        return out
