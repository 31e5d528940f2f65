"""Microseconds per case through C, C#, Python and pyAgrum: replace the findings, then read every marginal.

    bindings.py [NETWORK...]

It needs the Python package, pyAgrum, cc and dotnet. SEPSET_SHARED names the folder of reference data. The languages
take short turns on one core, and each one's best turn counts, so that other load on the machine does not.
"""

import ctypes
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import sepset

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ["SEPSET_SHARED"])
TURNS, TURN_SECONDS, BATCH_CASES = 400, 0.001, 2000
sys.path.append(str(SHARED / "yardstick"))
yardstick, agrum = importlib.import_module("bn"), importlib.import_module("agrum")

Turn = Callable[[], float]
Cases = list[dict[int, int]]


def build(folder: Path) -> ctypes.CDLL:
    """All languages get the very library that is in the Python package."""
    package = Path(sepset.__file__).parent
    sources: list[str | Path] = [ROOT / "benches/timing.c", package / "libsepset.so", f"-I{ROOT}/include"]
    subprocess.check_call(["cc", "-O2", "-shared", "-fPIC", *sources, "-o", folder / "timing.so"])
    project: list[str | Path] = [
        ROOT / "bindings/csharp/Benchmark",
        f"-p:SepsetLibrary={package}",
        "--disable-build-servers",
    ]
    subprocess.check_output(["dotnet", "build", "-c", "Release", *project, "-o", folder])
    loops = ctypes.CDLL(str(folder / "timing.so"))
    loops.use_wall_time(1)
    loops.time_marginals.restype = loops.time_batch.restype = ctypes.c_double
    return loops


def pointer(value: Any) -> ctypes.c_void_p:
    """Of an array, or of the handle inside a sepset object."""
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_void_p(int(sepset._library.ffi.cast("uintptr_t", value._handle)))


def timed(work: Callable[[], object], cases: int) -> Turn:
    def turn() -> float:
        start, calls = time.perf_counter(), 0
        while (spent := time.perf_counter() - start) < TURN_SECONDS:
            work()
            calls += 1
        return spent / (calls * cases)

    return turn


def single_turns(loops: ctypes.CDLL, tree: sepset.Tree, cases: Cases) -> dict[str, Turn]:
    engine, network = sepset.Engine(tree), tree.network
    named = [{network.name(v): network.states(v)[s] for v, s in case.items()} for case in cases]
    out, budget = engine.marginals(), ctypes.c_double(TURN_SECONDS)
    pairs = np.array([pair for case in cases for pair in case.items()], np.uint32)
    starts = np.cumsum([0, *map(len, cases)], dtype=np.uint32)

    def in_c() -> float:
        workload = np.array([pairs.ctypes.data, starts.ctypes.data, len(cases)], np.uintp)
        size = ctypes.c_size_t(out.size)
        return float(loops.time_marginals(pointer(engine), pointer(workload), budget, pointer(out), size))

    def in_python() -> None:
        for case in named:
            engine.set_findings(case)
            engine.marginals()

    return {"C": in_c, "Python": timed(in_python, len(cases))}


def batch_turns(loops: ctypes.CDLL, tree: sepset.Tree, cases: Cases) -> dict[str, Turn]:
    batch, variables = sepset.Batch(tree), range(len(tree.network))
    cells = np.array([[cases[row % len(cases)].get(v, -1) for v in variables] for row in range(BATCH_CASES)], np.int32)
    out, logs = batch.run(cells)

    def in_c() -> float:
        given = pointer(batch), pointer(cells), ctypes.c_size_t(len(cells)), ctypes.c_double(TURN_SECONDS)
        return float(loops.time_batch(*given, pointer(out), ctypes.c_size_t(out.size), pointer(logs)))

    return {"C batch": in_c, "Python batch": timed(lambda: batch.run(cells, out), len(cells))}


def compare(folder: Path, loops: ctypes.CDLL, name: str, kind: str) -> None:
    path, workload = SHARED / f"networks/{name}.bif.gz", SHARED / f"workloads/{name}.{kind}.txt"
    tree, cases = sepset.Tree(sepset.Network.load(path)), yardstick.read_cases(workload)
    command: list[Any] = ["dotnet", folder / "Benchmark.dll", path, workload]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as csharp:

        def in_csharp(seconds: float = TURN_SECONDS) -> float:
            assert csharp.stdin and csharp.stdout
            print(seconds, file=csharp.stdin, flush=True)
            return float(csharp.stdout.readline())

        in_csharp(1)  # The runtime optimises a method only once it has run for a while.
        turns = {"C#": in_csharp, **single_turns(loops, tree, cases), **batch_turns(loops, tree, cases)}
        times = np.min([[turn() for turn in turns.values()] for _ in range(TURNS)], axis=0)
    best = dict(zip(turns, times * 1e6, strict=True))
    theirs = agrum.to_agrum(yardstick.read_bif(path))
    engines = [agrum.gum.LazyPropagation, agrum.gum.ShaferShenoyInference] * 3
    best["pyAgrum"] = min(agrum.microseconds(engine(theirs), theirs.size(), cases, 0.3) for engine in engines)
    print(f"{name} {kind}:", ", ".join(f"{language} {spent:.3f}" for language, spent in best.items()))
    ratios = ("C#", "C"), ("pyAgrum", "Python"), ("Python batch", "C batch")
    print("   ", ", ".join(f"{a} / {b} = {best[a] / best[b]:.2f}" for a, b in ratios), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        timing = build(Path(scratch))
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        for chosen in sys.argv[1:] or ["alarm"]:
            for findings in ("few", "fifth", "leaves"):
                compare(Path(scratch), timing, chosen, findings)
