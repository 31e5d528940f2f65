"""The package as a whole: what it covers, its manual, and how it behaves among threads."""

import ast
import gc
import re
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import pytest
import sepset
from numpy.testing import assert_allclose


def test_every_function_of_the_header_is_used(repository: Path) -> None:
    header = re.sub(r"/\*.*?\*/", "", (repository / "include/sepset.h").read_text("utf-8"), flags=re.DOTALL)
    declared = set(re.findall(r"\b(sepset_\w+)\((?!\*)", header))
    modules = (ast.parse(path.read_text("utf-8")) for path in Path(sepset.__file__).parent.glob("*.py"))
    used = {node.attr for module in modules for node in ast.walk(module) if isinstance(node, ast.Attribute)}
    assert len(declared) > 100
    assert declared == {name for name in used if name.startswith("sepset_")}


def test_the_version_is_the_librarys() -> None:
    assert sepset.__version__ == version("sepset")


def test_the_manuals_examples_run(repository: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(repository / "networks", tmp_path / "networks")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (repository / "docs/python.md").read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})  # noqa: S102


def test_handles_outlive_their_makers(repository: Path) -> None:
    network = sepset.Tree(sepset.Network.load(repository / "networks/asia.bif")).network
    engine = sepset.Engine(sepset.Tree(network))
    gc.collect()
    assert network.parents("dysp") == ["either", "bronc"]
    del network
    gc.collect()
    assert engine.posterior("lung")["yes"] == pytest.approx(0.055)


def test_other_threads_run_during_a_long_call() -> None:
    network = sepset.Network.random(200, seed=1)
    sampler, go, ran = sepset.Sampler(network), threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    other.start()
    # The other thread now gets the GIL only when this one gives it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(1000):
            if not ran.is_set():
                sampler.sample(1000)
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_may_share_an_engine_and_a_network_under_edit(asia: sepset.Network) -> None:
    engine = sepset.Engine(asia)

    def work(thread: int) -> None:
        for turn in range(200):
            engine.set_findings({"smoke": turn % 2})
            assert round(engine.marginal("lung")[0], 12) in (0.1, 0.01)
            asia.set_table(asia.add_variable(f"extra {thread} {turn}", ["a", "b"]), "smoke", [[1, 0], [0, 1]])
            assert_allclose(asia.posterior("lung"), [0.055, 0.945])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert len(asia.children("smoke")) == 602
