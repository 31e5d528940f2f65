"""Where pickles without a version look for `Network`. They make an empty one, and then give it its state."""

import sys
from typing import Any

from ._native import Network

__all__ = ["Network"]


def from_state(state: Any) -> Network:
    """The state is BIF text, or for what that cannot hold, the variables and factors."""
    if isinstance(state, bytes):
        return Network.load(state, memory_limit=sys.maxsize)
    markov, variables, factors = state
    network = Network(markov=markov)
    for name, states in variables.items():
        network.add_variable(name, states)
    for scope, values in factors:
        network.add_factor(scope, values)
    return network
