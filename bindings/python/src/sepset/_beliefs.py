"""What engines and filters share: findings in, posteriors out."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, doubles, floats, output
from ._calls import Function, SimdLevel, check, constant
from ._library import Handle, ffi
from ._model import Assignment, Key, Keys
from .network import Network


class Functions(NamedTuple):
    observe: Function
    rule_out: Function
    set_likelihood: Function
    retract: Function
    retract_all: Function
    marginal: Function
    marginals: Function
    marginal_given_others: Function
    set_simd_level: Function


class Beliefs:
    # The library runs without the GIL and a handle serves one thread at a time, so every call holds the lock.
    _functions: Functions

    def _adopt(self, handle: Handle, network: Network, marginals_len: int) -> None:
        self._handle = handle
        self._network = network
        self._marginals_shape = (marginals_len,)
        self._lock = threading.RLock()

    def _call(self, function: Function, *arguments: object, rule: str = "") -> None:
        with self._lock:
            status = function(self._handle, *arguments)
        if status:
            check(status, rule)

    def _number(self, function: Function) -> float:
        out = ffi.new("double *")
        self._call(function, out)
        return float(out[0])

    def _distribution(self, function: Function, variable: Key, out: Floats | None, *before: int) -> Floats:
        v = self._network.variable(variable)
        size = self._network._sizes[v]
        out = np.empty(size) if out is None else output(out, (size,))
        with self._lock:
            status = function(self._handle, *before, v, doubles(out), size)
        if status:
            check(status)
        return out

    def _table(self, function: Function, variables: Keys, out: Floats | None, *after: int) -> Floats:
        numbers = self._network._list(variables)
        out = output(out, self._network._shape(numbers))
        self._call(function, numbers, len(numbers), *after, doubles(out), out.size, rule="the variables must differ")
        return out

    def _copy_from(self, function: Function, source: "Beliefs", rule: str) -> None:
        # One order of locking for all, so that two threads that copy in opposite directions cannot deadlock.
        first, second = sorted((self, source), key=id)
        with first._lock, second._lock:
            check(function(self._handle, source._handle), rule)

    @property
    def network(self) -> Network:
        """A copy of the network as it was compiled."""
        return self._network.copy()

    def observe(self, variable: Key, state: Key) -> None:
        """Finds a variable in a state, replacing any finding that it had."""
        v, s = self._network._locate(variable, state)
        with self._lock:
            status = self._functions.observe(self._handle, v, s)
        if status:
            check(status)

    def set_findings(self, findings: Assignment) -> None:
        """Replaces all findings. A wrong name or number changes nothing."""
        locate, observe, handle = self._network._locate, self._functions.observe, self._handle
        located = [locate(variable, state) for variable, state in findings.items()]
        with self._lock:
            status = self._functions.retract_all(handle)
            for v, s in located:
                status = status or observe(handle, v, s)
        if status:
            check(status)

    def rule_out(self, variable: Key, state: Key) -> None:
        """Rules out one state, on top of the variable's finding."""
        self._call(self._functions.rule_out, *self._network._locate(variable, state))

    def set_likelihood(self, variable: Key, weights: ArrayLike) -> None:
        """Multiplies the distribution by a weight for each state, replacing any finding on the variable."""
        v = self._network.variable(variable)
        values, rule = floats(weights, self._network._shape([v])), "the weights must be finite and not negative"
        self._call(self._functions.set_likelihood, v, doubles(values), values.size, rule=rule)

    def retract(self, variable: Key) -> None:
        self._call(self._functions.retract, self._network.variable(variable))

    def retract_all(self) -> None:
        self._call(self._functions.retract_all)

    def marginal(self, variable: Key, out: Floats | None = None) -> Floats:
        """A variable's posterior, in the order of its states. It computes only what that needs."""
        return self._distribution(self._functions.marginal, variable, out)

    def marginals(self, out: Floats | None = None) -> Floats:
        """Every variable's posterior, one after the other."""
        out = output(out, self._marginals_shape)
        with self._lock:
            status = self._functions.marginals(self._handle, doubles(out), out.size)
        if status:
            check(status)
        return out

    def posterior(self, variable: Key) -> dict[str, float]:
        """A variable's posterior, by the names of its states."""
        return dict(zip(self._network.states(variable), self.marginal(variable).tolist(), strict=True))

    def marginal_given_others(self, variable: Key, out: Floats | None = None) -> Floats:
        """A variable's posterior given every finding but its own."""
        return self._distribution(self._functions.marginal_given_others, variable, out)

    def set_simd_level(self, level: SimdLevel) -> None:
        """Uses this instruction set in place of the best one. All give the same bits."""
        self._call(self._functions.set_simd_level, constant("SIMD", level))
