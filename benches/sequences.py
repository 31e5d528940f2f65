"""An iteration of EM on a hidden Markov model, beside hmmlearn's Baum-Welch: CPU time on one thread.

    sequences.py SEPSET FOLDER

SEPSET is a release build of the command. FOLDER holds chain.bif and chain.csv, as the hand-written loops write them.
Each figure is the difference between a fit of ten iterations and one of two, so that reading and compiling drop out.
"""

import importlib
import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
np = importlib.import_module("numpy")
hmm = importlib.import_module("hmmlearn.hmm")

FEW, MANY = 2, 10


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def iteration(fit: Callable[[int], Callable[[], float]], repeats: int) -> tuple[float, float]:
    """The seconds that an iteration takes, and the log-likelihood after the last. `fit` returns a way to get that."""
    best = {FEW: float("inf"), MANY: float("inf")}
    for iterations in [FEW, MANY] * repeats:
        start = cpu_seconds()
        score = fit(iterations)
        best[iterations] = min(best[iterations], cpu_seconds() - start)
    return (best[MANY] - best[FEW]) / (MANY - FEW), score()


def fit_ours(command: str, folder: Path, iterations: int) -> Callable[[], float]:
    arguments = [command, "fit", str(folder / "chain.bif"), str(folder / "chain.csv"), "--pair", "state_before=state"]
    options = ["--warm-start", "--smooth", "0", "--tolerance", "0", "--max-iterations", str(iterations)]
    errors = subprocess.run([*arguments, *options, "--format", "json"], capture_output=True, check=True).stderr
    report = json.loads(errors[errors.index(b"{") :])
    assert report["iterations"] == iterations
    return lambda: float(report["log_likelihood"])


def read_chain(command: str, folder: Path) -> tuple[list[Any], Any]:
    """The tables of the first state, the moves and the signs; and the log's signs by their numbers."""
    text = subprocess.check_output([command, "convert", str(folder / "chain.bif"), "-", "--to", "xmlbif"])
    network = ElementTree.fromstring(text)
    tables = [np.loadtxt((table.text or "").splitlines()) for table in network.iter("TABLE")]
    numbers = {state.text: number for number, state in enumerate(network.findall(".//VARIABLE[NAME='sign']/OUTCOME"))}
    return tables, np.array([[numbers[line]] for line in (folder / "chain.csv").read_text().split()[1:]])


def fit_theirs(implementation: str, tables: list[Any], steps: Any, iterations: int) -> Callable[[], float]:
    first, moves, signs = (table.copy() for table in tables)
    model = hmm.CategoricalHMM(
        len(moves), n_iter=iterations, tol=float("-inf"), init_params="", implementation=implementation
    )
    model.startprob_, model.transmat_, model.emissionprob_ = first @ moves, moves, signs
    model.fit(steps)
    assert model.monitor_.iter == iterations
    return lambda: float(model.score(steps))


def main(command: str, folder: Path) -> None:
    ours, log_likelihood = iteration(partial(fit_ours, command, folder), repeats=7)
    print(f"{'sepset':18} {ours * 1e3:9.2f} ms           ln L {log_likelihood:.1f}", flush=True)
    for implementation, repeats in (("scaling", 3), ("log", 1)):
        theirs, log_likelihood = iteration(partial(fit_theirs, implementation, *read_chain(command, folder)), repeats)
        name = f"hmmlearn {implementation}"
        print(f"{name:18} {theirs * 1e3:9.2f} ms {theirs / ours:7.1f}x  ln L {log_likelihood:.1f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
