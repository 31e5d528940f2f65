"""Times sepset through C on a folder of BIF networks, beside pyAgrum and Compiled Knowledge where installed.

Prints Markdown tables. Times are CPU time on one thread, except in the table of threads.
"""

import argparse
import gzip
import importlib
import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import peers
from product import UNOBSERVED, Cells, Product, call, lib

BUDGET = 0.05
ROUNDS = 3
Row = list[str | float]


def best(*measures: Callable[[], float]) -> list[float]:
    """Takes turns, so that a busy spell of the machine hits all alike, and keeps each one's best."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def workloads(product: Product) -> dict[str, Cells]:
    """Fewer cases where each takes long."""
    slow = product.marginals(product.workloads(2)["leaves"], 1e-9) > 1e-3
    return product.workloads(12 if slow else 100)


def cases(path: Path) -> Iterator[Row]:
    product = Product(path)
    circuit = peers.Circuit.of(product)

    def row(kind: str, cells: Cells) -> Row:
        many = np.tile(cells, (10 if circuit else 1, 1))
        single, batch, theirs = best(
            lambda: product.marginals(cells, BUDGET),
            lambda: product.batch(many, BUDGET),
            lambda: circuit.marginals(cells, BUDGET) if circuit else math.nan,
        )
        agrum = peers.agrum_marginals(product, cells)
        return [kind, single * 1e6, batch * 1e6, agrum / single, theirs / single, theirs / batch]

    return (row(kind, cells) for kind, cells in workloads(product).items())


def setup(path: Path) -> Iterator[Row]:
    product = min((Product(path) for _ in range(ROUNDS)), key=lambda product: product.setup.first_answer)
    ours, theirs = product.setup, peers.agrum_setup(path)
    times = ours.reading * 1e3, theirs.reading / ours.reading, ours.first_answer * 1e3
    sizes = lib.sepset_tree_bytes(product.tree) / 1024, lib.sepset_engine_bytes(product.tree) / 1024
    yield [*times, theirs.first_answer / ours.first_answer, *sizes]


def queries(path: Path) -> Iterator[Row]:
    product = Product(path)
    # pyAgrum's MPE fails on most findings other than leaves.
    _, fifth, leaves = workloads(product).values()
    child = max(range(len(product.states)), key=lambda v: min(len(product.parents[v]), 2))
    family = [*product.parents[child][:2], child]
    fifth[:, family] = UNOBSERVED
    marginals, mpe, joint = best(
        lambda: product.marginals(leaves, BUDGET),
        lambda: product.mpe(leaves, BUDGET),
        lambda: product.joint(fifth, BUDGET, family),
    )
    their_mpe = peers.agrum_cases(product, leaves, lambda engine, _: engine.mpe())
    their_joint = peers.agrum_cases(product, fifth, lambda engine, _: engine.jointPosterior(set(family)))
    yield [mpe * 1e6, mpe / marginals, their_mpe / mpe, joint * 1e6, their_joint / joint]


def threads(path: Path) -> Iterator[Row]:
    product = Product(path)

    def propagation(cells: Cells, count: int) -> float:
        call("engine_set_threads", product.engine, count)
        return product.marginals(cells, BUDGET)

    def row(kind: str, cells: Cells) -> Row:
        lib.use_wall_time(1)
        one, two, batch_one, batch_two = best(
            lambda: propagation(cells, 1),
            lambda: propagation(cells, 2),
            lambda: product.batch(cells, BUDGET, 1),
            lambda: product.batch(cells, BUDGET, 2),
        )
        lib.use_wall_time(0)
        return [kind, one * 1e6, one / two, batch_one / batch_two]

    return (row(kind, cells) for kind, cells in workloads(product).items())


TABLES = {
    "cases": (cases, "findings|µs|in a batch, µs|× pyAgrum|× circuit|batch × circuit"),
    "setup": (setup, "reading, ms|× pyAgrum|first answer, ms|× pyAgrum|tree, KiB|engine, KiB"),
    "queries": (queries, "MPE, µs|of a propagation|× pyAgrum|joint, µs|× pyAgrum"),
    "threads": (threads, "findings|µs on one|speed-up on two|batch speed-up on two"),
}


def text(cell: str | float) -> str:
    if isinstance(cell, str):
        return cell
    return "" if math.isnan(cell) else f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


def draw(rows: list[Row], path: Path) -> None:
    """Microseconds per case on each network, in the geometric mean of its workloads."""
    plot = importlib.import_module("matplotlib.pyplot")
    plot.rcParams["svg.fonttype"] = "none"
    times: dict[str, list[list[float]]] = {}
    for name, _, *numbers in rows:
        single, batch, agrum, circuit, _ = map(float, numbers)
        times.setdefault(str(name), []).append([single, batch, single * circuit, single * agrum])
    means = {name: np.exp(np.log(values).mean(axis=0)) for name, values in times.items()}
    names = sorted(means, key=lambda name: -means[name][0])
    figure, axes = plot.subplots(figsize=(8, 1.2 + 0.28 * len(names)), layout="constrained")
    for at, label in enumerate(["sepset", "sepset, in a batch", "Compiled Knowledge", "pyAgrum"]):
        axes.plot([means[name][at] for name in names], names, "o+sD"[at], label=label)
    axes.set(xscale="log", xlabel="microseconds per case, all marginals (less is better)")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("folder", type=Path, help="holds NAME.bif or NAME.bif.gz")
    parser.add_argument("names", nargs="*", help="all of the folder's networks by default")
    parser.add_argument("--chart", type=Path, help="with `cases`: draw them here, with matplotlib")
    args = parser.parse_args()
    files = {path.name.split(".")[0]: path for path in sorted(args.folder.glob("*.bif*"))}
    measure, header = TABLES[args.table]
    titles = ["network", *header.split("|")]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    rows: list[Row] = []
    for name in args.names or files:
        with tempfile.TemporaryDirectory() as folder:
            plain, content = Path(folder, "network.bif"), files[name].read_bytes()
            plain.write_bytes(gzip.decompress(content) if files[name].suffix == ".gz" else content)
            for row in measure(plain):
                rows.append([name, *row])
                print("|", " | ".join(map(text, rows[-1])), "|", flush=True)
    ratios = [[cell for cell in column if isinstance(cell, float) and cell > 0] for column in zip(*rows, strict=True)]
    means = [
        text(geometric_mean(cells)) if "×" in title and cells else ""
        for title, cells in zip(titles, ratios, strict=True)
    ]
    print("| geometric mean |", " | ".join(means[1:]), "|")
    if args.chart:
        draw(rows, args.chart)


if __name__ == "__main__":
    main()
