"""Labels are honoured or refused, and tables show theirs."""

from itertools import permutations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import sepset
from numpy.testing import assert_allclose, assert_array_equal
from sepset import Engine, Network

DYSP = ["either", "bronc"]


@pytest.fixture
def ship() -> Network:
    network = Network()
    network.add_variable("pclass", ["1", "2", "3"])
    network.add_variable("count", ["0", "1"])
    return network


def test_one_variables_labels(asia: Network) -> None:
    engine, backwards = Engine(asia), pd.Series({"no": 0.1, "yes": 0.9})
    for weights in backwards, backwards.to_dict(), backwards.to_frame(), backwards.to_frame().T, pd.Series([0.9, 0.1]):
        asia.set_table("asia", [], weights)
        assert_allclose(asia.table("asia"), [0.9, 0.1])
        engine.set_likelihood("smoke", weights)
        assert_allclose(engine.marginal("smoke"), [0.9, 0.1])
        assert_allclose(asia.posterior("smoke", likelihoods={"smoke": weights}), [0.9, 0.1])


def test_a_tables_labels_in_any_arrangement(asia: Network) -> None:
    asia.randomise_tables()
    table = asia.table("dysp")
    frame = table.to_frame().iloc[::-1, ::-1]
    long = frame.stack()
    forms = [frame, frame.T, frame.swaplevel(), long.unstack("either"), long.to_dict(), frame.T.to_dict()]
    forms += [long.reorder_levels(order) for order in permutations(range(3))]
    forms += frame.rename_axis(index=[None, None], columns=None), frame[::-1].reset_index(drop=True)
    forms += pd.DataFrame(table.reshape(4, 2)), [row for _, row in frame[::-1].iterrows()]
    for form in forms:
        asia.set_table("dysp", [], [0.5, 0.5])
        asia.set_table("dysp", DYSP, form)
        assert_array_equal(asia.table("dysp"), table)
    asia.set_table("dysp", DYSP[::-1], frame)
    assert_array_equal(asia.table("dysp"), table.transpose(1, 0, 2))


def test_labels_that_do_not_fit_are_refused(asia: Network) -> None:
    lung, before = asia.table("lung").to_frame(), asia.copy()
    for wrong, message in (
        (lung.rename(index={"no": "never"}), "never"),
        (lung.rename(index={"no": "yes"}), "several numbers"),
        (lung[:1], "no number is labelled smoke=no"),
        (lung.rename_axis(index="asia"), "`asia`"),
        (lung["yes"], "level"),
        ({"yes": [0.1], "no": [0.9, 0.5, 0.5]}, "as many"),
    ):
        with pytest.raises(sepset.Error, match=message):
            asia.set_table("lung", "smoke", wrong)
    with pytest.raises(ValueError, match="labels"):
        asia.set_tables_from_counts(pd.Series(1.0, range(36, 0, -1)))
    assert asia == before


def test_counts_follow_the_names_of_their_levels(asia: Network) -> None:
    counts = pd.DataFrame({"lung": ["no", "no"], "smoke": ["yes", "yes"]}).value_counts()
    assert_array_equal(asia.counts_to_table(["smoke", "lung"], counts), [[0, 2], [0, 0]])


def test_labels_that_are_numbers_are_names(ship: Network) -> None:
    ship.set_table("pclass", [], pd.Series([3, 3, 3, 1, 2]).value_counts(normalize=True))
    assert_allclose(ship.table("pclass"), [0.2, 0.2, 0.6])
    ship.add_variable("flag", ["1", "0"])
    with pytest.raises(ValueError, match="names or the numbers"):
        ship.set_table("flag", [], pd.Series([0.9, 0.1]))


def test_a_number_that_may_be_a_name_is_refused(ship: Network) -> None:
    engine = Engine(ship)
    for state in 1, 3, np.int64(2):
        with pytest.raises(ValueError, match="ambiguous"):
            engine.set_findings({"pclass": state})
        with pytest.raises(ValueError, match="ambiguous"):
            engine.observe("pclass", state)
    engine.set_findings({0: 1, "count": 1})
    assert (engine.observed("pclass"), engine.observed("count")) == ("2", "1")
    ship.add_variable("1", ["a", "b"])
    with pytest.raises(ValueError, match="ambiguous"):
        ship.log_evidence({1: 0})


def test_none_is_no_finding(asia: Network) -> None:
    engine = Engine(asia)
    for gap in None, np.nan, pd.NA, np.float32("nan"):
        engine.observe("xray", "yes")
        engine.set_findings({"smoke": "yes", "xray": gap})
        assert engine.log_evidence() == pytest.approx(np.log(0.5))
        assert asia.log_evidence(pd.Series({"smoke": "yes", "xray": gap})) == pytest.approx(np.log(0.5))
    with pytest.raises(sepset.UnknownNameError):
        engine.set_findings({"xry": None})


def test_a_table_shows_its_labels(asia: Network) -> None:
    asia.set_table(asia.add_variable("<b>", ["<1", "&"]), "smoke", [[0.25, 0.75], [1, 0]])
    table = asia.table("<b>")
    rows = [[cell.text for cell in row] for row in ElementTree.fromstring(table._repr_html_())]
    assert rows == [[None, "<b> | smoke"], ["smoke", "<1", "&"], ["yes", "0.25", "0.75"], ["no", "1", "0"]]
    assert Engine(asia).joint(["smoke", "lung"]).to_frame().loc["yes", "no"] == pytest.approx(0.45)
    counts = np.arange(40.0)
    split = asia.split_tables(counts)["<b>"]
    assert (split.to_frame().loc["no", "&"], np.shares_memory(split, counts)) == (39, True)


def test_what_is_derived_from_a_table_has_no_labels(asia: Network) -> None:
    table = asia.table("lung")
    assert (type(table.sum()), type(table * 2), repr(table)) == (np.float64, np.ndarray, repr(np.array(table)))
    assert table.T._repr_html_() is None
    with pytest.raises(ValueError, match="no labels"):
        table[::-1].to_frame()
