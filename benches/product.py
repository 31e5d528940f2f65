"""sepset's release build for engine.py, through its C ABI and the timed loops of timing.c."""

import ctypes as c
import subprocess
import time
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
UNOBSERVED = 0xFFFFFFFF
size, number = c.c_size_t, c.c_double

Cells = NDArray[np.uint32]


def load_library() -> c.CDLL:
    """The timed loops, and through them the library that they link."""
    release = ROOT / "target/release"
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    loops = release / "timing.so"
    flags = ["-O3", "-march=native", "-shared", "-fPIC", f"-I{ROOT}/include", f"-L{release}", f"-Wl,-rpath,{release}"]
    subprocess.run(["cc", ROOT / "benches/timing.c", *flags, "-lsepset", "-o", loops], check=True)
    library = c.CDLL(str(loops))
    for name in "marginals", "mpe", "joint", "batch", "circuit":
        getattr(library, f"time_{name}").restype = number
    for name in "engine_bytes", "tree_bytes", "network_parent_count":
        getattr(library, f"sepset_{name}").restype = size
    return library


lib = load_library()


def call(name: str, *arguments: Any) -> None:
    if status := getattr(lib, f"sepset_{name}")(*arguments):
        raise RuntimeError(f"sepset_{name} gave status {status}")


def make(name: str, *before: Any, after: tuple[None, ...] = ()) -> c.c_void_p:
    handle = c.c_void_p()
    call(name, *before, c.byref(handle), *after)
    return handle


class Workload(c.Structure):
    """Cases as timing.c reads them."""

    _fields_ = (("pairs", c.c_void_p), ("starts", c.c_void_p), ("count", size))

    def __init__(self, cells: Cells) -> None:
        rows, columns = np.nonzero(cells != UNOBSERVED)
        pairs = np.column_stack([columns, cells[rows, columns]]).astype(np.uint32)
        starts = np.searchsorted(rows, np.arange(len(cells) + 1)).astype(np.uint32)
        self.arrays = pairs, starts
        super().__init__(pairs.ctypes.data, starts.ctypes.data, len(cells))


class BatchOptions(c.Structure):
    _fields_ = (("struct_size", size), ("lists", size * 4), ("threads", c.c_uint32), ("counts", c.c_uint32))


@dataclass
class Setup:
    """CPU seconds for reading a file, and for everything from the file to the first marginals."""

    reading: float
    first_answer: float


class Product:
    """One network, compiled."""

    def __init__(self, path: Path) -> None:
        start = time.process_time()
        network = make("network_load", bytes(path), after=(None,))
        read = time.process_time()
        self.tree = make("tree_compile", network, None, after=(None,))
        self.engine = make("engine_new", self.tree)
        call("engine_propagate", self.engine)
        self.setup = Setup(read - start, time.process_time() - start)

        variables = range(lib.sepset_network_variable_count(network))
        self.states: list[int] = [lib.sepset_network_state_count(network, v) for v in variables]
        self.parents: list[list[int]] = []
        self.tables: list[NDArray[np.float64]] = []
        for variable in variables:
            parents = np.zeros(lib.sepset_network_parent_count(network, variable), np.uint32)
            call("network_parents", network, variable, parents.ctypes, size(len(parents)))
            table = np.zeros([self.states[v] for v in [*parents, variable]])
            call("network_table", network, variable, table.ctypes, size(table.size))
            self.parents.append(parents.tolist())
            self.tables.append(table)
        lib.sepset_network_free(network)
        self.first_state = np.array([0, *accumulate(self.states)], np.uint32)
        self.out = np.zeros(sum(self.states))

    def __del__(self) -> None:
        lib.sepset_engine_free(getattr(self, "engine", None))
        lib.sepset_tree_free(getattr(self, "tree", None))

    def sample(self, count: int) -> Cells:
        cells = np.zeros((count, len(self.states)), np.uint32)
        call("engine_sample", self.engine, size(count), c.c_uint64(1), cells.ctypes, size(cells.size))
        return cells

    def workloads(self, count: int) -> dict[str, Cells]:
        """Possible cases, no two in a row alike: three variables observed, a fifth of them, or every leaf."""
        call("engine_retract_all", self.engine)
        worlds, random, width = self.sample(20 * count), np.random.default_rng(1), len(self.states)
        ranks = random.random(worlds.shape).argsort(axis=1)
        leaves = ~np.isin(np.arange(width), [parent for parents in self.parents for parent in parents])
        masks = {"few": ranks < max(1, min(3, width // 3)), "fifth": ranks < max(1, width // 5), "leaves": leaves}
        cases = {kind: np.where(mask, worlds, UNOBSERVED).astype(np.uint32) for kind, mask in masks.items()}
        return {kind: rows[(rows != np.roll(rows, 1, axis=0)).any(axis=1)][:count] for kind, rows in cases.items()}

    def timed(self, loop: str, cells: Cells, budget: float, *arguments: Any) -> float:
        cases = Workload(cells)
        return float(getattr(lib, f"time_{loop}")(self.engine, c.byref(cases), number(budget), *arguments))

    def marginals(self, cells: Cells, budget: float) -> float:
        """Seconds per case. The last case's marginals are left in `out`."""
        return self.timed("marginals", cells, budget, self.out.ctypes, size(len(self.out)))

    def mpe(self, cells: Cells, budget: float) -> float:
        states = np.zeros(len(self.states), np.uint32)
        return self.timed("mpe", cells, budget, states.ctypes, size(len(states)))

    def joint(self, cells: Cells, budget: float, variables: list[int]) -> float:
        listed, out = np.array(variables, np.uint32), np.zeros([self.states[v] for v in variables])
        return self.timed("joint", cells, budget, listed.ctypes, size(len(listed)), out.ctypes, size(out.size))

    def batch(self, cells: Cells, budget: float, threads: int = 1) -> float:
        """Seconds per case for all marginals and ln P(e)."""
        options = BatchOptions(struct_size=c.sizeof(BatchOptions), threads=threads)
        batch = make("batch_new", self.tree, c.byref(options))
        out, logs = np.ones((len(cells), len(self.out))), np.ones(len(cells))
        arguments = cells.ctypes, size(len(cells)), number(budget), out.ctypes, size(out.size), logs.ctypes
        seconds = float(lib.time_batch(batch, *arguments))
        lib.sepset_batch_free(batch)
        return seconds
