"""Checks that pgmpy and pyAgrum read what sepset writes, with the same tables.

    read_ours.py PATH_TO_SEPSET

Left out, because they misread the format: pyAgrum on XDSL and UAI, and pgmpy on UAI.
"""

import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyagrum
from pgmpy.readwrite import BIFReader, NETReader, XDSLReader, XMLBIFReader

STATES = {"crop": 2, "soil": 3, "rain_2": 4, "Pest": 2, "price": 3}
PARENTS = {"crop": ["rain_2", "soil", "Pest"], "soil": [], "rain_2": [], "Pest": ["rain_2"], "price": ["soil", "crop"]}

# The probability of a variable's state, given a state for each of its parents.
Lookup = Callable[[str, dict[str, str]], float]


def states(name: str) -> list[str]:
    return [f"s{index}" for index in reversed(range(STATES[name]))]


def random_table(name: str, generator: np.random.Generator) -> np.ndarray:
    """Parents' axes first. The weights differ so much that some entries are written with an exponent."""
    weights = generator.random([STATES[axis] for axis in [*PARENTS[name], name]]) ** 9
    return weights / weights.sum(axis=-1, keepdims=True)


def as_bif(tables: dict[str, np.ndarray]) -> str:
    blocks = [f"variable {name} {{ type discrete [{STATES[name]}] {{ {' '.join(states(name))} }} }}" for name in STATES]
    for name, table in tables.items():
        numbers = " ".join(map(repr, np.moveaxis(table, -1, 0).ravel().tolist()))
        blocks.append(f"probability ({name} {' '.join(PARENTS[name])}) {{ table {numbers}; }}")
    return "\n".join(blocks)


def read_with_pyagrum(path: Path) -> Lookup:
    network = pyagrum.loadBN(str(path))
    return lambda name, given: float(network.cpt(name)[given])


def read_with_pgmpy(reader: type, path: Path) -> Lookup:
    model = reader(str(path)).get_model()
    return lambda name, given: float(model.get_cpds(name).get_value(**given))


READERS: list[tuple[str, str, Callable[[Path], Lookup], float]] = [
    # pyAgrum reads through single precision.
    *(("pyAgrum", extension, read_with_pyagrum, 1e-7) for extension in ["bif", "bifxml", "net"]),
    ("pgmpy", "bif", partial(read_with_pgmpy, BIFReader), 1e-15),
    ("pgmpy", "bifxml", partial(read_with_pgmpy, XMLBIFReader), 1e-15),
    ("pgmpy", "net", partial(read_with_pgmpy, NETReader), 1e-15),
    ("pgmpy", "xdsl", partial(read_with_pgmpy, XDSLReader), 1e-15),
]


def main(sepset: str, folder: Path) -> None:
    generator = np.random.default_rng(6)
    tables = {name: random_table(name, generator) for name in STATES}
    for peer, extension, read, tolerance in READERS:
        path = folder / f"network.{extension}"
        subprocess.run([sepset, "convert", "-", path], input=as_bif(tables), text=True, check=True)
        lookup = read(path)
        for name, table in tables.items():
            axes = [*PARENTS[name], name]
            cells = itertools.product(*map(states, axes))
            found = [lookup(name, dict(zip(axes, cell, strict=True))) for cell in cells]
            np.testing.assert_allclose(found, table.ravel(), rtol=0, atol=tolerance, err_msg=f"{peer}, {extension}")
        print(f"{peer} reads our {extension}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
