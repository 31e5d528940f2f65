import copy
import pickle
from math import exp, log
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import sepset
from numpy.testing import assert_allclose, assert_array_equal
from sepset import Network


def test_inspection(asia: Network) -> None:
    assert (len(asia), asia.arc_count, asia.is_markov) == (8, 8, False)
    assert (asia.variable("lung"), asia.variable_name(3), asia.state("lung", "no")) == (3, "lung", 1)
    assert asia.children("smoke") == ["lung", "bronc"]
    assert asia.ancestors("either") == ["asia", "tub", "smoke", "lung"]
    assert asia.markov_blanket("lung") == ["tub", "smoke", "either"]
    assert asia.topological_order() == asia.variables
    assert_array_equal(np.flatnonzero(asia.adjacency_matrix()[2]), [3, 4])
    assert asia.is_d_separated("asia", "smoke")
    assert not asia.is_d_separated("asia", ["smoke"], given="xray")
    assert asia.table("dysp")[0, 1, 0] == 0.7
    assert_allclose(asia.row("dysp", {"bronc": "no", "either": "yes"}), [0.7, 0.3])
    healthy = dict.fromkeys(asia.variables, "no")
    assert asia.log_probability(healthy) == pytest.approx(log(0.99**3 * 0.5 * 0.7 * 0.95 * 0.9))


def test_errors_carry_the_librarys_message(asia: Network, tmp_path: Path) -> None:
    with pytest.raises(sepset.UnknownNameError, match="`smoke`"):
        asia.variable("smoek")
    with pytest.raises(sepset.FileError, match=r"absent\.bif"):
        Network.load(tmp_path / "absent.bif")
    with pytest.raises(sepset.InvalidNetworkError, match="cycle"):
        asia.set_table("asia", ["tub"], [[1, 0], [0, 1]])
    with pytest.raises(sepset.TooLargeError, match="limit"):
        sepset.Tree(asia, memory_limit=10)
    with pytest.raises(sepset.ParseError) as caught:
        Network.load(b"network a {\n}\nvariable x { type discrete [ two ] { a, b }; }")
    assert pickle.loads(pickle.dumps(caught.value)).line == 3


def test_doubtful_arguments_are_refused(asia: Network) -> None:
    assert asia.state("smoke", 1) == 1
    for state in (True, 1.0, np.True_, None):
        with pytest.raises(TypeError):
            asia.state("smoke", state)
    for variable in (-1, 8, 2**32):
        with pytest.raises(IndexError):
            asia.states(variable)
    with pytest.raises(TypeError):
        asia.add_variable("x", "abc")
    with pytest.raises(ValueError, match="NUL"):
        asia.add_variable("smoke\0r", ["a"])
    with pytest.raises(ValueError, match="shape"):
        asia.set_table("dysp", ["either", "bronc"], np.full((2, 4), 0.5))
    with pytest.raises(ValueError, match="bronc"):
        asia.row("dysp", {"either": "yes"})
    with pytest.raises(ValueError, match="xdsl"):
        asia.to_text("json")


def test_files(asia: Network, tmp_path: Path) -> None:
    for extension in ("bif", "xmlbif", "net", "xdsl", "bif.gz"):
        asia.save(tmp_path / f"ä.{extension}")
        assert Network.load(tmp_path / f"ä.{extension}", memory_limit=10**6) == asia
    assert Network.load(asia.to_text("net").encode()) == asia
    (tmp_path / "a.evid").write_text("2 2 0 6 1")
    assert asia.load_evidence(tmp_path / "a.evid") == asia.load_evidence(b"2 2 0 6 1") == {"smoke": "yes", "xray": "no"}


def test_names_that_others_refuse_are_warned_of(asia: Network, tmp_path: Path) -> None:
    asia.add_variable("table", ["a", "b"])
    with pytest.warns(sepset.PortabilityWarning, match="`table`"):
        asia.save(tmp_path / "asia.bif")
    assert Network.load(tmp_path / "asia.bif") == asia


def test_copies_are_independent(asia: Network) -> None:
    tree = sepset.Tree(asia)
    for other in (copy.copy(asia), copy.deepcopy(asia), tree.network):
        assert other.parents("smoke") == []
        other.set_table("smoke", ["asia"], [[0.2, 0.8], [0.3, 0.7]])
        assert other.parents("smoke") == ["asia"]
        other.add_variable("extra", ["a"])
        assert other != asia == tree.network
    assert asia.table("smoke")[0] == 0.5


def test_noisy_gates() -> None:
    network = Network()
    for name in "abcd":
        network.add_variable(name, ["off", "on"])
    network.set_noisy_or("c", "on", {("a", "on"): 0.8, ("b", "on"): 0.5}, leak=0.1)
    network.set_noisy_max("d", {"a": [[1, 0], [0.2, 0.8]], "b": [[1, 0], [0.5, 0.5]]}, leak=[0.9, 0.1])
    assert_allclose(network.table("c")[..., 0], [[0.9, 0.45], [0.18, 0.09]])
    assert_allclose(network.table("d"), network.table("c"))


def test_one_off_queries(asia: Network) -> None:
    for method in ("elimination", "enumeration"):
        assert_allclose(asia.posterior(["smoke", "lung"], method=method), [[0.05, 0.45], [0.005, 0.495]])
    assert_allclose(asia.posterior("smoke", likelihoods={"lung": [1, 0]}), [10 / 11, 1 / 11])
    assert exp(asia.log_evidence({"smoke": "yes", "lung": "yes"})) == pytest.approx(0.05)
    assert_allclose(asia.intervene({"lung": "yes"}).posterior("smoke", {"lung": "yes"}), [0.5, 0.5])


def test_counts_by_name(asia: Network) -> None:
    counts = {("yes", "no"): 3.0, ("no", "no"): 4.0}
    table = asia.counts_to_table(["smoke", "lung"], counts)
    assert_array_equal(table, [[0, 3], [0, 4]])
    assert asia.table_to_counts(["smoke", "lung"], table) == counts


def test_sampling(asia: Network) -> None:
    sampler = sepset.Sampler(asia, seed=1)
    cases = np.vstack([sampler.sample(5000), sampler.sample(5000)])
    assert_array_equal(cases, sepset.Sampler(asia, seed=1).sample(10000))
    assert (asia.to_frame(cases)["lung"] == "yes").mean() == pytest.approx(0.055, abs=0.01)


def test_pictures(asia: Network) -> None:
    asia.add_variable("<b>&", ["a", "b"])
    engine = sepset.Engine(asia)
    for shown in (asia, engine, engine.tree, asia.draw_moral_graph()):
        assert "<b>&" in "".join(ElementTree.fromstring(shown._repr_svg_()).itertext())
    assert "->" in asia.draw().dot
