"""A frame of any kind, a dict and a file are read by one set of rules."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sepset
from numpy.testing import assert_allclose, assert_array_equal
from sepset import Batch, Data, Network

KINDS = {
    "dict": dict,
    "arrays": lambda columns: {name: np.array(cells) for name, cells in columns.items()},
    "pandas": pd.DataFrame,
    "objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "categories": lambda columns: pd.DataFrame(columns).astype("category"),
    "series": lambda columns: dict(pd.DataFrame(columns).items()),
    "polars": pl.DataFrame,
    "polars series": lambda columns: pl.DataFrame(columns).to_dict(),
    "pyarrow": pa.table,
    "pyarrow arrays": lambda columns: {name: pa.array(cells) for name, cells in columns.items()},
    "chunks": lambda columns: pa.concat_tables([pa.table(columns).slice(0, 1), pa.table(columns).slice(1)]),
    "dictionaries": lambda columns: pa.table(
        {
            name: pa.chunked_array(pa.array(cells)[part].dictionary_encode() for part in (slice(2), slice(2, None)))
            for name, cells in columns.items()
        }
    ),
}


@pytest.fixture(params=KINDS)
def kind(request: pytest.FixtureRequest):
    return KINDS[request.param]


def network_of(**states: list[str]) -> Network:
    network = Network()
    for name, own in states.items():
        network.add_variable(name, own)
    return network


def encoded(network: Network, cases: object, **cells: object) -> list[list[int]]:
    return Batch(network).encode(cases, **cells).view(np.int32).T.tolist()


def test_messy_cells_mean_what_they_do_in_a_file(kind, tmp_path: Path) -> None:
    long = "a name of more than twelve bytes, é"
    network = network_of(text=[long, "b"], whole=["3", "2", "1"], part=["0.50", "1"], truth=["TRUE", "FALSE"])
    columns = {
        " Text ": ["B ", long, None, "?", "b"],
        "id": [5, 4, 3, 2, 1],
        "whole ": [1, 2, 3, None, 1],
        "PART": [0.5, 1.0, None, 0.5, 0.5],
        "truth": [True, False, None, True, True],
    }
    assert encoded(network, kind(columns)) == [[1, 0, -1, -1, 1], [2, 1, 0, -1, 2], [0, 1, -1, 0, 0], [0, 1, -1, 0, 0]]
    pd.DataFrame(columns).to_csv(tmp_path / "cases.csv", index=False)
    by_path = network.copy()
    assert network.fit(kind(columns)) == by_path.fit(tmp_path / "cases.csv")
    assert network == by_path


def test_a_data_set_finds_the_states_of_a_file(kind) -> None:
    data = Data(kind({" a": ["y", "x ", "x", None], "n": [10, 9, 9, 100], "id": [1, 2, 3, 4]}), ignore="id")
    assert (data.columns, data.states("a"), data.states("n")) == (["a", "n"], ["x", "y"], ["9", "10", "100"])
    assert data.missing_count == 1


def test_missing_adds_markers(kind) -> None:
    columns = {"a": ["A", "N", "NA", "?", "A"], "n": [1, -999, 2, 2, 1]}
    for missing, gaps in (("NA", 2), (["NA"], 2), (["NA", -999], 3), (np.array(["NA", "-999.0"]), 3)):
        data = Data(kind(columns), missing=missing)
        assert (data.states("a"), data.missing_count) == (["A", "N"], gaps)
    assert Data(kind(columns), missing="NA", question_mark_is_state=True).states("a") == ["?", "A", "N"]
    assert encoded(network_of(n=["1", "2"]), kind(columns), missing=-999) == [[0, -1, 1, 1, 0]]
    with pytest.warns(sepset.DataWarning, match="a=NA"):
        Data(kind(columns))


def test_declared_categories_keep_their_order() -> None:
    order, cells = ["low", "mid", "high"], ["high", "low", None]
    ordered = pd.Series(pd.Categorical(cells, order, ordered=True))
    for column in pd.Categorical(cells, order), pl.Series(cells, dtype=pl.Enum(order)), pa.array(ordered):
        assert Data({"a": column}).states("a") == order
    assert Data(pl.DataFrame({"a": cells}, schema={"a": pl.Enum(order)})).states("a") == order
    assert Data(pl.DataFrame({"a": cells[::-1]}, schema={"a": pl.Categorical})).states("a") == ["high", "low"]


def test_narrow_and_sliced_columns() -> None:
    network, cells = network_of(a=["0.1", "2"]), np.array([2, 0.1, np.nan, 0.1], np.float32)
    for column in cells, pd.Series(cells), pl.Series(cells), pa.array(cells), np.ma.masked_invalid(cells):
        assert encoded(network, {"a": column[1:]}) == [[0, -1, 0]]
    for dtype in np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.uint64:
        assert encoded(network, pa.table({"a": np.array([7, 2], dtype)}).slice(1)) == [[1]]
    assert encoded(network, pa.table({"a": pa.array(["2", "0.1"], pa.large_string())})) == [[1, 0]]
    assert encoded(network, pl.DataFrame({"a": [None, None]})) == [[-1, -1]]
    assert encoded(network, pl.DataFrame({"a": []})) == [[]]


def test_only_columns_that_are_read_need_a_simple_type(asia: Network) -> None:
    cases = pl.DataFrame({"smoke": ["yes"], "visits": [[1, 2]]})
    assert Batch(asia).log_evidence(cases) == pytest.approx(np.log(0.5))
    with pytest.raises(TypeError, match="`visits`"):
        Data(cases)


def test_broken_frames_are_refused(asia: Network) -> None:
    shifted = {"smoke": pd.Series(["yes", "no"]), "lung": pd.Series(["yes", "no"], [1, 0])}
    twice = pd.DataFrame([["yes", "no"]], columns=["smoke", "smoke "])
    for cases, message in ({"smoke": ["yes"], "lung": []}, "each row"), (shifted, "indexes"), (twice, "its own"):
        with pytest.raises(ValueError, match=message):
            Batch(asia).run(cases)
    with pytest.raises(TypeError, match="frame"):
        asia.to_frame(pd.DataFrame(np.zeros((1, 8), int)))


def test_a_batch_needs_its_columns(asia: Network) -> None:
    with pytest.raises(sepset.UnknownNameError, match="`xray`"):
        Batch(asia, columns=["smoke", "xray"]).run({"smoke": ["yes"]})


def test_what_a_batch_predicts_is_no_evidence(asia: Network, kind) -> None:
    cases = kind({"smoke": ["yes", "no", "no"], "lung": ["no", "yes", "no"]})
    hinted = sepset.Tree(asia, reads="lung"), sepset.Tree(asia, reads="lung", observes="smoke")
    for batch in Batch(asia, reads="lung"), *map(Batch, hinted):
        assert_allclose(batch.posteriors(cases)["lung", "yes"], [0.1, 0.01, 0.01])
    assert_array_equal(Batch(asia, columns=["smoke", "lung"], reads="lung").run(cases).marginals[:, 0], [0, 1, 0])
    with pytest.raises(ValueError, match="columns"):
        Batch(asia, reads=["smoke", "lung"]).run(cases)


def test_a_variable_without_a_column_is_warned_of(asia: Network) -> None:
    frame = asia.to_frame(sepset.Sampler(asia).sample(50)).drop(columns="xray")
    for data in frame, Data(frame), frame.to_csv(index=False).encode():
        for call in asia.copy().fit, asia.score, asia.add_expected_counts:
            with pytest.warns(sepset.DataWarning, match="unobserved: xray$") as caught:
                call(data)
            assert caught[0].filename == __file__


def test_escaped_states_read_back(tmp_path: Path) -> None:
    network = network_of(test=["+", "-"], other=["=1", "x"])
    (tmp_path / "in.csv").write_text("test,other\n+,x\n-,=1\n")
    network.predict(tmp_path / "in.csv", tmp_path / "out.csv")
    assert "'+" in (tmp_path / "out.csv").read_text()
    assert encoded(network, pd.read_csv(tmp_path / "out.csv")) == [[0, 1], [1, 0]]


def test_weights_follow_their_index() -> None:
    network, frame = network_of(a=["x", "y"]), pd.DataFrame({"a": ["x", "y"]}, index=[7, 5])
    weights = pd.Series({5: 3, 7: 1})
    network.fit(frame, weights=weights, smooth=0)
    assert_allclose(network.table("a"), [0.25, 0.75])
    assert_allclose(Batch(network, expected_counts=True).add_expected_counts(frame, weights).counts, [1, 3])
    with pytest.raises(ValueError, match="index"):
        Data(frame, weights=pd.Series([1, 3]))


def test_learning_takes_the_commands_options(asia: Network) -> None:
    frame = asia.to_frame(sepset.Sampler(asia, seed=2).sample(2000))
    steps = sepset.CherryTree(frame, order=3, raise_from=sepset.CherryTree(frame, order=2)).thin(0.01)
    expected = steps.to_network("smoke")
    expected.fit(frame)
    options = {
        "order": 3,
        "raise_from": 2,
        "thin": True,
        "alpha": 0.01,
        "root": "smoke",
        "ignore": "id",
        "weights": "w",
    }
    assert Network.learn(frame.assign(id=frame.index, w=1), **options)[0] == expected
    assert Network.learn(frame[["smoke", "lung"]])[0].arc_count == 1
    with pytest.raises(TypeError, match="read already"):
        Network.learn(Data(frame), ignore="smoke")
