"""Every feature through every interface, beside pyAgrum: a Markdown table for each size of input.

    features.py [small] [large] [FEATURE...]

It needs the Python package built from this checkout, pyAgrum, pandas, Graphviz, c++ and dotnet.

The network and its cases come from `sepset random` and `sepset sample`. A question first replaces the findings by
those of the next of 1,000 cases, which observe every fifth variable. The interfaces take turns, and the best turn of
each counts. The program for a language runs in the folder of inputs, takes the target variable as its argument, and
answers each line `CALLS FEATURE` with the CPU seconds for that many calls, or NaN.
"""

import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from functools import partial
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sepset
from peers import apart, gum

ROOT = Path(__file__).resolve().parents[1]
RELEASE = ROOT / "target/release"
# Variables, rows of cases.csv, and rows of gaps.csv, in which a fifth of the cells are missing.
SIZES = {"small": (20, 2_000, 200), "large": (80, 100_000, 500)}
CASES, TURNS, TURN_SECONDS, ENOUGH_SECONDS = 1000, 9, 0.01, 0.5

Work = dict[str, Callable[[int], object]]
Timer = Callable[[str, int], float]
"""The CPU seconds for so many calls of a feature."""


def command(*words: object, into: str = os.devnull) -> None:
    with open(into, "wb") as output:
        subprocess.run([RELEASE / "sepset", *map(str, words)], stdout=output, stderr=subprocess.PIPE, check=True)


class Inputs:
    def __init__(self, variables: int, rows: int, gappy_rows: int) -> None:
        shape = "--variables", variables, "--max-parents", 2, "--states", "2-4"
        command("random", *shape, "--seed", 2027, into="network.bif")
        command("sample", "network.bif", "--rows", rows, into="cases.csv")
        gaps = pd.read_csv("cases.csv", nrows=gappy_rows, dtype=str)
        gaps.mask(np.random.default_rng(0).random(gaps.shape) < 0.2).to_csv("gaps.csv", index=False, na_rep="?")

        self.network = network = sepset.Network.load("network.bif")
        names, states = network.variables, sepset.Sampler(network, 1).sample(CASES)
        self.observed, self.first = names[4::5], names[:3]
        self.cells = np.where(np.arange(variables) % 5 == 4, states, sepset.UNOBSERVED).astype(np.uint32)
        self.frame = network.to_frame(states)[self.observed]
        self.frame.to_csv("log.csv", index=False)
        self.cases: list[Any] = self.frame.to_dict("records")
        # The filter pairs the first variable with the target.
        alike = (name for name in names[::-1] if network.states(name) == network.states(0))
        self.target = next(name for name in alike if name not in self.observed)
        self.pair = [network.parents(self.target)[0], self.target]


def in_python(given: Inputs) -> Work:
    network, target, cases = given.network, given.target, given.cases
    tree, fitted, table = sepset.Tree(network), network.copy(), network.table(target)
    engine, adaptive = sepset.Engine(tree), sepset.Engine(sepset.Tree(network, adjustable=[target]))
    batch, sampler = sepset.Batch(tree), sepset.Sampler(network)
    tracker: Any = sepset.Filter(network, [(0, target)])
    data, gaps, frame = sepset.Data.load("cases.csv"), sepset.Data.load("gaps.csv"), pd.read_csv("cases.csv")
    out, counts, flip = batch.run(given.cells).marginals, engine.add_expected_counts(), network.states(4)
    engine.set_findings(cases[0])

    def enter(turn: int, into: Any = engine) -> Any:
        into.set_findings(cases[turn % CASES])
        return into

    def tick(turn: int) -> object:
        engine.observe(given.observed[0], flip[turn % 2])
        return engine.marginal(target)

    return {
        "Load": lambda _: sepset.Network.load("network.bif"),
        "Save": lambda _: network.save("saved.bif"),
        "Compile and propagate": lambda _: sepset.Engine(network).propagate(),
        "All marginals": lambda turn: enter(turn).marginals(),
        "Tick": tick,
        "Batch": lambda _: batch.run(given.cells, out),
        "Batch of a frame": lambda _: batch.posteriors(given.frame),
        "Joint": lambda turn: enter(turn).joint(given.pair),
        "MPE": lambda turn: enter(turn).mpe(),
        "10 best": lambda turn: enter(turn).best_explanations(10),
        "Marginal MAP": lambda turn: enter(turn).marginal_map(given.first),
        "Posterior samples": lambda turn: enter(turn).sample(CASES),
        "Conflict": lambda turn: enter(turn).conflict(),
        "Value of information": lambda turn: enter(turn).value_of_information(target),
        "Sensitivity": lambda turn: enter(turn).sensitivity(target, 0),
        "Expected counts": lambda turn: enter(turn).add_expected_counts(1, counts),
        "Replace a table": lambda turn: (enter(turn, adaptive).set_table(target, table), adaptive.marginal(0)),
        "Adapt": lambda turn: enter(turn, adaptive).adapt(),
        "Filter step": lambda turn: (enter(turn, tracker).marginal(target), tracker.advance()),
        "One-off query": lambda turn: network.posterior(target, cases[turn % CASES]),
        "d-separation": lambda _: network.is_d_separated(0, target, given.observed),
        "Forward samples": lambda _: sampler.sample(CASES),
        "Read CSV": lambda _: sepset.Data.load("cases.csv"),
        "Read a frame": lambda _: sepset.Data(frame),
        "Learn a structure": lambda _: sepset.Network.learn(data),
        "Learn greedily": lambda _: sepset.Network.learn(data, search="greedy"),
        "Fit": lambda _: fitted.fit(data),
        "EM": lambda _: fitted.fit(gaps, max_iterations=3),
        "Predict": lambda _: network.predict("gaps.csv", "out.csv", target),
        "Filter a log": lambda _: network.filter_log([(0, target)], "log.csv", "out.csv"),
        "Draw": lambda _: network.draw().svg,
        "Start": lambda _: subprocess.check_call([sys.executable, "-c", "import sepset"]),
    }


def by_command(given: Inputs) -> Work:
    target, findings = ("--target", given.target), [f"{name}={state}" for name, state in given.cases[0].items()]

    def several(option: str, names: list[str]) -> list[str]:
        return [word for name in names for word in (option, name)]

    lines: dict[str, tuple[object, ...]] = {
        "Load": ("check",),
        "Save": ("convert", "saved.bif"),
        "All marginals": ("query", *findings),
        "Joint": ("joint", *findings, *several("--target", given.pair)),
        "MPE": ("mpe", *findings),
        "10 best": ("mpe", *findings, "--top", 10),
        "Marginal MAP": ("mpe", *findings, *several("--target", given.first)),
        "Posterior samples": ("sample", *findings, "--rows", CASES),
        "Conflict": ("conflict", *findings),
        "Value of information": ("inform", *findings, *target),
        "Sensitivity": (
            "sensitivity",
            *findings,
            "--target",
            f"{given.target}={given.network.states(given.target)[0]}",
        ),
        "One-off query": ("query", *findings, *target, "--method", "elimination"),
        "d-separation": ("separated", given.first[0], "--from", given.target, "--given", *given.observed),
        "Forward samples": ("sample", "--rows", CASES),
        "Fit": ("fit", "cases.csv"),
        "EM": ("fit", "gaps.csv", "--max-iterations", 3),
        "Predict": ("predict", "gaps.csv", *target, "-o", "out.csv"),
        "Filter a log": ("filter", "log.csv", "--pair", f"{given.first[0]}={given.target}"),
        "Draw": ("draw", "--show", "network"),
    }
    whole = {feature: (verb, "network.bif", *rest) for feature, (verb, *rest) in lines.items()}
    learn = "learn", "cases.csv"
    others = {"Learn a structure": learn, "Learn greedily": (*learn, "--search", "greedy"), "Start": ("--version",)}
    return {feature: partial(lambda words, _: command(*words), words) for feature, words in (whole | others).items()}


def in_pyagrum(given: Inputs) -> Work:
    """Each feature runs in a process of its own, so it finds these objects unused."""
    network, target, cases = gum.loadBN("network.bif"), given.target, given.cases
    engine, frame, table = gum.LazyPropagation(network), pd.read_csv("cases.csv"), network.cpt(target).toarray()
    hidden = [name for name in given.network.variables if name not in given.observed]
    learner, em = gum.BNLearner("cases.csv", network), gum.BNLearner("gaps.csv", network, ["?"])
    for each in learner, em:
        each.useScoreBIC()
        each.useSmoothingPrior(0.1)
    learner.useGreedyHillClimbing()
    em.useEM(1e-6)
    em.EMsetMaxIter(3)

    def enter(turn: int, into: Any = engine) -> Any:
        into.setEvidence(cases[turn % CASES])
        return into

    def marginals(into: Any) -> object:
        into.makeInference()
        return [into.posterior(name) for name in hidden]

    def only(into: Any, name: str) -> object:
        into.addTarget(name)
        return into.posterior(name)

    def tick(turn: int) -> object:
        (engine if engine.nbrEvidence() else enter(turn)).chgEvidence(given.observed[0], turn % 2)
        return only(engine, target)

    def joint(turn: int, names: list[str]) -> Any:
        engine.addJointTarget(set(names))
        return enter(turn).jointPosterior(set(names))

    def information(turn: int) -> object:
        others = (name for name in hidden if name != target)
        pairs = (gum.InformationTheory(enter(turn, gum.LazyPropagation(network)), target, name) for name in others)
        return [pair.mutualInformationXY() for pair in pairs]

    def replace(turn: int) -> object:
        network.cpt(target)[:] = table
        return only(enter(turn, gum.LazyPropagation(network)), given.first[0])

    return {
        "Load": lambda _: gum.loadBN("network.bif"),
        "Save": lambda _: gum.saveBN(network, "saved.bif"),
        "Compile and propagate": lambda _: marginals(gum.LazyPropagation(network)),
        "All marginals": lambda turn: marginals(enter(turn)),
        "Tick": tick,
        "Batch": lambda _: [marginals(enter(turn)) for turn in range(CASES)],
        "Joint": lambda turn: joint(turn, given.pair),
        "MPE": lambda turn: enter(turn).mpe(),
        "Marginal MAP": lambda turn: joint(turn, given.first).argmax(),
        "Value of information": information,
        "Replace a table": replace,
        "One-off query": lambda turn: only(enter(turn, gum.LazyPropagation(network)), target),
        "d-separation": lambda _: network.isIndependent(given.first[:1], [target], given.observed),
        "Forward samples": lambda _: gum.BNDatabaseGenerator(network).drawSamples(CASES),
        "Read CSV": lambda _: gum.BNLearner("cases.csv"),
        "Read a frame": lambda _: gum.BNLearner(frame),
        "Learn a structure": lambda _: learner.learnBN(),
        "Learn greedily": lambda _: learner.learnBN(),
        "Fit": lambda _: learner.learnParameters(network.dag()),
        "EM": lambda _: em.learnParameters(network.dag()),
        "Draw": lambda _: import_module("pyagrum.lib.bn2graph").BN2dot(network).create_svg(),
        "Start": lambda _: subprocess.check_call([sys.executable, "-c", "import pyagrum"]),
    }


def here(work: Work, *, own_time: bool = True) -> Timer:
    turns = count()

    def cpu() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return own_time * time.process_time() + children.ru_utime + children.ru_stime

    def timer(feature: str, calls: int) -> float:
        if feature not in work:
            return math.nan
        step, start = work[feature], cpu()
        for turn in islice(turns, calls):
            step(turn)
        return cpu() - start

    return timer


@contextmanager
def elsewhere(*words: str | Path) -> Iterator[Timer]:
    # Without tiers, .NET optimises a method at once and not after it has run for a while.
    settings = os.environ | {"DOTNET_TieredCompilation": "0"}
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=settings) as program:

        def timer(feature: str, calls: int) -> float:
            assert program.stdin and program.stdout
            print(calls, feature, file=program.stdin, flush=True)
            return float(program.stdout.readline())

        yield timer


def best(timers: list[Timer], feature: str) -> list[float]:
    """Seconds per call. Slow features get fewer turns."""
    calls, times, spent = [1] * len(timers), [math.inf] * len(timers), [0.0] * len(timers)
    for _ in range(TURNS):
        for at, timer in enumerate(timers):
            if spent[at] < ENOUGH_SECONDS:
                while (seconds := timer(feature, calls[at])) < TURN_SECONDS / 2:
                    calls[at] *= 2
                times[at], spent[at] = min(seconds / calls[at], times[at]), spent[at] + seconds
    return times


def build(folder: Path) -> Path:
    """Returns the Rust program."""
    cargo = ["cargo", "bench", "--quiet", "--no-run", "--message-format=json", "--bench", "features"]
    messages = map(json.loads, subprocess.check_output(cargo, cwd=ROOT).splitlines())
    link = f"-I{ROOT}/include", f"-L{RELEASE}", f"-Wl,-rpath,{RELEASE}", "-lsepset"
    subprocess.check_call(["c++", "-O2", "-std=c++17", ROOT / "benches/features.cpp", *link, "-o", folder / "cpp"])
    dotnet = "dotnet", "build", "-c", "Release", "--disable-build-servers"
    subprocess.check_output([*dotnet, ROOT / "bindings/csharp/Benchmark", "-o", folder])
    return Path(next(m["executable"] for m in messages if m.get("target", {}).get("name") == "features"))


def figure(value: float) -> str:
    return "" if math.isnan(value) else f"{float(f'{value:.3g}'):,.10g}"


def print_table(size: str, rust: Path, chosen: list[str]) -> None:
    given = Inputs(*SIZES[size])
    target, python, theirs = str(given.network.variable(given.target)), in_python(given), in_pyagrum(given)
    programs: list[tuple[str | Path, ...]] = [(rust, target), ("./cpp", target, "C"), ("./cpp", target, "C++")]
    programs.append(("dotnet", "Benchmark.dll", target))
    print(
        f"\n| {size.title()}, µs | Rust | C | C++ | C# | Python | Command | pyAgrum | × Python |\n" + "|---" * 9 + "|"
    )
    with ExitStack() as stack:
        timers = [stack.enter_context(elsewhere(*words)) for words in programs]
        timers += here(python), here(by_command(given), own_time=False)
        for feature in chosen or python:
            ours = best(timers, feature)
            peer = apart(partial(lambda name: best([here(theirs)], name)[0], feature))
            verdict = "fails" if feature in theirs and math.isnan(peer) else figure(peer * 1e6)
            cells = feature, *(figure(seconds * 1e6) for seconds in ours), verdict, figure(peer / ours[4])
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    gum.setNumberOfThreads(1)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        built = build(Path(scratch))
        for wanted in [word for word in sys.argv[1:] if word in SIZES] or SIZES:
            print_table(wanted, built, [word for word in sys.argv[1:] if word not in SIZES])
