"""The engines that engine.py runs beside sepset. Each is skipped where it is not installed."""

import ctypes as c
import importlib
import math
import multiprocessing
import resource
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from product import UNOBSERVED, Cells, Product, Setup, Workload, lib, number, size

gum: Any = importlib.import_module("pyagrum") if find_spec("pyagrum") else None
PATIENCE_SECONDS = 10
MEMORY_BYTES = 8 << 30
# Larger circuits take minutes to compile.
CIRCUIT_OPERATIONS = 40_000


def apart(measure: Callable[[], float]) -> float:
    """Measures in a process of its own. NaN if pyAgrum is missing, fails, or needs too much time or memory."""
    if gum is None:
        return math.nan
    context = multiprocessing.get_context("fork")
    result = context.Value("d", math.nan)

    def run() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        gum.setNumberOfThreads(1)
        try:
            result.value = measure()
        except Exception:  # noqa: BLE001 (pyAgrum raises this very class when it runs out of memory)
            return

    process = context.Process(target=run)
    process.start()
    process.join(PATIENCE_SECONDS)
    process.kill()
    return float(result.value)


def seconds(work: Callable[[int], object], budget: float) -> float:
    start, calls = time.process_time(), 0
    while calls == 0 or time.process_time() - start < budget:
        work(calls)
        calls += 1
    return (time.process_time() - start) / calls


def agrum_setup(path: Path) -> Setup:
    def first_answer(_: int) -> None:
        network = gum.loadBN(str(path))
        engine = gum.LazyPropagation(network)
        engine.makeInference()
        for variable in network.nodes():
            engine.posterior(variable)

    reading = apart(lambda: seconds(lambda _: gum.loadBN(str(path)), 0.1))
    return Setup(reading, apart(lambda: seconds(first_answer, 0.1)))


def agrum_network(product: Product) -> Any:
    network = gum.BayesNet()
    for variable, states in enumerate(product.states):
        network.add(f"x{variable}", states)
    network.beginTopologyTransformation()
    network.addArcs([(parent, child) for child, parents in enumerate(product.parents) for parent in parents[::-1]])
    network.endTopologyTransformation()
    for variable, table in enumerate(product.tables):
        network.cpt(variable)[:] = table
    return network


Ask = Callable[[Any, dict[int, int]], object]


def agrum_cases(product: Product, cells: Cells, ask: Ask, kind: str = "LazyPropagation") -> float:
    """Seconds per case for entering its findings and asking."""

    def measure() -> float:
        network = agrum_network(product)
        engine = getattr(gum, kind)(network)
        cases = [{v: int(state) for v, state in enumerate(row) if state != UNOBSERVED} for row in cells]

        def answer(at: int) -> None:
            engine.eraseAllEvidence()
            for variable, state in cases[at % len(cases)].items():
                engine.addEvidence(variable, state)
            ask(engine, cases[at % len(cases)])

        return seconds(answer, 0.3)

    return apart(measure)


def agrum_marginals(product: Product, cells: Cells) -> float:
    """With the faster of its two junction-tree engines."""

    def ask(engine: Any, case: dict[int, int]) -> object:
        engine.makeInference()
        return [engine.posterior(variable) for variable in range(len(product.states)) if variable not in case]

    times = [agrum_cases(product, cells, ask, kind) for kind in ("LazyPropagation", "ShaferShenoyInference")]
    return float(np.fmin.reduce(times))


class Circuit:
    """Compiled Knowledge's machine code for all marginals of a network."""

    def __init__(self, product: Product) -> None:
        module = importlib.import_module
        model = module("ck.pgm").PGM()
        variables = [model.new_rv(f"x{variable}", states) for variable, states in enumerate(product.states)]
        for child, (parents, table) in enumerate(zip(product.parents, product.tables, strict=True)):
            factor = model.new_factor(*[variables[member] for member in [*parents, child]])
            factor.set_dense().set_iter(table.ravel().tolist())
        compiled = module("ck.pgm_compiler").NamedPGMCompiler.FE_MIN_FILL(model)
        total = compiled.circuit_top
        inputs = [total.circuit.vars[compiled.slot_map[state]] for variable in variables for state in variable]
        results = [*total.circuit.partial_derivatives(total, inputs, self_multiply=True), total]
        backend = module("ck.circuit_compiler").NamedCircuitCompiler.LLVM_STACK
        compile_results = module("ck.pgm_circuit.support.compile_circuit").compile_results
        self.product, self.program = product, compile_results(compiled, results, True, backend)

    @staticmethod
    def of(product: Product) -> "Circuit | None":
        lib.sepset_tree_operations.restype = number
        is_small = lib.sepset_tree_operations(product.tree) <= CIRCUIT_OPERATIONS
        return Circuit(product) if is_small and find_spec("ck") else None

    def marginals(self, cells: Cells, budget: float) -> float:
        states, cases = len(self.product.out), Workload(cells)
        buffers = [np.zeros(count + 1) for count in (states, self.program.number_of_tmps, states, states)]
        layout = self.product.first_state.ctypes, size(states), *(buffer.ctypes for buffer in buffers)
        spent = float(lib.time_circuit(self.program.function, c.byref(cases), number(budget), *layout))
        self.product.marginals(cells[-1:], 1e-9)
        if not np.allclose(buffers[-1][:states], self.product.out, rtol=0, atol=1e-9):
            raise RuntimeError("the circuit and sepset disagree")
        return spent
