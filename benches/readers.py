"""Each reader beside pyAgrum's, on the same uncompressed file: the least CPU time of several loads.

    readers.py PATH_TO_LIBSEPSET [NETWORK...]

SEPSET_SHARED names the folder of reference data. BIF is the reference file itself; sepset writes the others.
"""

import ctypes
import gzip
import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

gum = importlib.import_module("pyagrum")
library = ctypes.CDLL(sys.argv[1])


def load(path: Path) -> ctypes.c_void_p:
    network = ctypes.c_void_p()
    if library.sepset_network_load(bytes(path), ctypes.byref(network), None):
        raise RuntimeError(f"cannot load {path}")
    return network


def load_and_free(path: Path) -> None:
    library.sepset_network_free(load(path))


def least_seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.2:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compare(name: str, folder: Path) -> None:
    original = folder / f"{name}.bif"
    packed = Path(os.environ["SEPSET_SHARED"], "networks", f"{name}.bif.gz")
    original.write_bytes(gzip.decompress(packed.read_bytes()))
    network = load(original)
    for extension in ["bif", "bifxml", "net", "xdsl", "uai"]:
        path = original.with_suffix(f".{extension}")
        if path != original and library.sepset_network_save(network, bytes(path), 0, None):
            raise RuntimeError(f"cannot save {path}")
        ours, theirs = least_seconds(partial(load_and_free, path)), least_seconds(partial(gum.loadBN, str(path)))
        print(f"{path.name:18} sepset {ours * 1e3:8.3f} ms   pyAgrum {theirs * 1e3:9.3f} ms   {theirs / ours:6.1f}x")
    library.sepset_network_free(network)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for argument in sys.argv[2:] or ["diabetes", "mildew", "barley", "munin", "asia"]:
            compare(argument, Path(scratch))
