"""One-off queries, forward sampling and learning, beside pyAgrum: CPU time on one thread.

    beside_pyagrum.py queries [NETWORK...] | sampling [NETWORK...] | learning

SEPSET_SHARED names the folder of reference data.
"""

import gzip
import importlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

SHARED = Path(os.environ["SEPSET_SHARED"])
NETWORKS = ["asia", "alarm", "hepar2", "andes", "pathfinder", "pigs", "barley", "munin2"]
sys.path.append(str(SHARED / "yardstick"))
yardstick = importlib.import_module("bn")
gum = importlib.import_module("pyagrum")

Query = tuple[int, dict[int, int]]


def build(bench: str) -> str:
    command = ["cargo", "bench", "--quiet", "--no-run", "--message-format=json", "--bench", bench]
    messages = map(json.loads, subprocess.check_output(command).splitlines())
    return str(next(m["executable"] for m in messages if m.get("target", {}).get("name") == bench))


def seconds(work: Callable[[], object]) -> float:
    start, calls = time.process_time(), 0
    while time.process_time() - start < 0.3:
        work()
        calls += 1
    return (time.process_time() - start) / calls


def show(name: str, ours: float, theirs: float) -> None:
    print(
        f"{name:22} sepset {ours * 1e6:12.2f} us   pyAgrum {theirs * 1e6:14.2f} us   {theirs / ours:7.1f}x",
        flush=True,
    )


def answer_all(method: Any, network: Any, queries: list[Query]) -> None:
    for target, findings in queries:
        engine = method(network)
        engine.setNumberOfThreads(1)
        for variable, state in findings.items():
            engine.addEvidence(variable, state)
        engine.addTarget(target)
        engine.posterior(target)


def compare_queries(names: list[str]) -> None:
    """Each query starts from the network and asks for one unobserved variable. pyAgrum's faster method counts."""
    program, generator = build("oneoff"), random.Random(0)
    for name in names:
        path = SHARED / f"networks/{name}.bif.gz"
        network = yardstick.to_agrum(yardstick.read_bif(path))
        for kind in ("few", "fifth", "leaves"):
            cases = yardstick.read_cases(SHARED / f"workloads/{name}.{kind}.txt")[:20]
            queries = [(generator.choice([v for v in range(network.size()) if v not in e]), e) for e in cases]
            texts = [" ".join([str(target), *(f"{v}={s}" for v, s in e.items())]) for target, e in queries]
            ours = float(subprocess.check_output([program, path, *texts]))
            methods = gum.VariableElimination, gum.LazyPropagation
            theirs = min(seconds(partial(answer_all, method, network, queries)) for method in methods)
            show(f"{name} {kind}", ours, theirs / len(queries))


def compare_sampling(names: list[str]) -> None:
    program = build("oneoff")
    for name in names:
        path = SHARED / f"networks/{name}.bif.gz"
        network = yardstick.to_agrum(yardstick.read_bif(path))
        theirs = seconds(partial(gum.BNDatabaseGenerator(network).drawSamples, 5000)) / 5000
        show(name, float(subprocess.check_output([program, path])), theirs)


def compare_learning(folder: Path) -> None:
    """Reading the data is left out on both sides."""
    for name in ("tcherry/alarm10k.csv", "tcherry/alarm10k_missing.csv", "networks/alarm.bif"):
        (folder / Path(name).name).write_bytes(gzip.decompress((SHARED / f"{name}.gz").read_bytes()))
    lines = subprocess.check_output([build("learning"), SHARED], text=True).splitlines()
    ours = {name: float(value) for name, value in map(str.split, lines)}
    print(ours)

    climbs = []
    for _ in range(5):
        learner = gum.BNLearner(str(folder / "alarm10k.csv"))
        learner.setNumberOfThreads(1)
        learner.useGreedyHillClimbing()
        start = time.process_time()
        learner.learnBN()
        climbs.append(time.process_time() - start)
    show("greedy search", ours["greedy"], min(climbs))
    show("default search", ours["default"], min(climbs))

    alarm = gum.loadBN(str(folder / "alarm.bif"))
    learner = gum.BNLearner(str(folder / "alarm10k_missing.csv"), alarm, ["?"])
    learner.setNumberOfThreads(1)
    learner.useSmoothingPrior(0.1)
    learner.useEM(1e-6)
    learner.EMsetMaxIter(1)
    start = time.process_time()
    learner.learnParameters(alarm.dag())
    show("EM iteration", ours["em_iteration"], (time.process_time() - start) / learner.EMnbrIterations())


if __name__ == "__main__":
    gum.setNumberOfThreads(1)
    match sys.argv[1:]:
        case ["queries", *chosen]:
            compare_queries(chosen or NETWORKS)
        case ["sampling", *chosen]:
            compare_sampling(chosen or NETWORKS)
        case ["learning"]:
            with tempfile.TemporaryDirectory() as scratch:
                compare_learning(Path(scratch))
        case _:
            sys.exit(__doc__)
