"""Batches, frames and learning."""

import mmap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sepset
from numpy.testing import assert_allclose, assert_array_equal
from sepset import Batch, Data, Network


@pytest.fixture
def frame(asia: Network) -> pd.DataFrame:
    return asia.to_frame(sepset.Sampler(asia, seed=2).sample(2000))


@pytest.fixture
def gappy(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)


def test_a_batch_takes_arrays_without_copies(asia: Network) -> None:
    tree, options = sepset.Tree(asia), {"columns": ["smoke"], "reads": ["lung", "bronc"]}
    batch = Batch(tree, memory=mmap.mmap(-1, Batch.bytes(tree, **options)), **options)
    batch.set_simd_level("portable")
    cases, out = np.array([[0], [-1]], np.int32), np.empty((2, 4))
    assert np.shares_memory(batch.encode(cases), cases)
    assert batch.run(cases, out).marginals is out
    assert_allclose(out[:, ::2], [[0.1, 0.6], [0.055, 0.45]])
    assert_allclose(np.exp(batch.log_evidence([[0], [-1]])), [0.5, 1])
    assert batch.run(cases[:0]).marginals.shape == (0, 4)
    for wrong, error in (([[2]], IndexError), ([[2**32]], IndexError), ([[0.5]], TypeError), ([[0, 1]], ValueError)):
        with pytest.raises(error):
            batch.run(wrong)


def test_a_batch_takes_frames(asia: Network) -> None:
    cases = pd.DataFrame({"either": ["no", None, "?"], "lung": ["yes", "YES", np.nan]}, index=list("abc"))
    answers = Batch(asia, threads=2).posteriors(cases)
    assert_allclose(answers["smoke", "yes"][["a", "b", "c"]], [np.nan, 10 / 11, 0.5])
    with pytest.raises(sepset.UnknownNameError, match="`smoke`"):
        Batch(asia).run({"smok": ["yes"], "xray": ["yes"]})
    with pytest.raises(sepset.UnknownNameError, match="maybe"):
        Batch(asia).run({"smoke": ["maybe"]})
    with pytest.raises(TypeError, match="list of cells"):
        Batch(asia).run({"smoke": "yes"})


def test_a_frames_columns_are_matched_as_a_files(asia: Network) -> None:
    cases = pd.DataFrame({"patient": [7], "Smoke": ["yes"], "lung": ["no"], 'a, "b"': [0.5]})
    assert Batch(asia).log_evidence(cases) == pytest.approx(np.log(0.45))
    assert Batch(asia, columns=["smoke"]).log_evidence(cases) == pytest.approx(np.log(0.5))
    with pytest.raises(sepset.NotCompiledError, match="lung"):
        Batch(sepset.Tree(asia, observes=["smoke"])).run(cases)
    with pytest.raises(sepset.UnknownNameError, match="no column"):
        Batch(asia).run({"patient": [7]})


def test_a_state_that_pandas_took_for_a_gap_is_not_lost(tmp_path: Path) -> None:
    network, path = Network(), tmp_path / "cases.csv"
    network.add_variable("pain", ["None", "Mild"])
    path.write_text("pain\nNone\nMild\n")
    with pytest.raises(ValueError, match="keep_default_na"):
        network.fit(pd.read_csv(path))
    assert network.score(pd.read_csv(path, keep_default_na=False)).missing_cells == 0
    for gappy in pd.DataFrame({"pain": ["None", None]}), network.to_frame([[1], [-1]]), {"pain": ["Mild", None]}:
        assert network.score(gappy).missing_cells == 1


def test_cells_are_names_whatever_their_type() -> None:
    network = Network()
    network.add_variable("n", ["2", "1", "0"])
    network.add_variable("b", ["TRUE", "FALSE"])
    network.add_variable("x", ["01", "0.50", "many"])
    cases = pd.DataFrame({"n": [0, 2, None], "b": [False, True, True], "x": [0.5, 1, 1]})
    assert_array_equal(Batch(network).encode(cases).view(np.int32), [[2, 1, 1], [0, 0, 0], [-1, 0, 0]])


def test_values_that_differ_only_in_letter_case_need_a_decision() -> None:
    cells = {"a": ["Yes", "yes", "no"], "b": ["x", "x", "y"]}
    with pytest.raises(ValueError, match="letter-case"):
        Data(cells)
    for letter_case, states in (("merge", ["Yes", "no"]), ("keep", ["Yes", "no", "yes"])):
        assert sepset.Network.learn(Data(cells, letter_case=letter_case), order=2)[0].states("a") == states


def test_fitting_counts(asia: Network, frame: pd.DataFrame) -> None:
    fit = asia.fit(frame.assign(row_id=range(len(frame))), smooth=0)
    assert_allclose(asia.table("lung"), pd.crosstab(frame["smoke"], frame["lung"], normalize="index"))
    assert (fit.iterations, fit.converged, fit.score.parameters) == (0, True, 18)
    assert fit.score.log_likelihood == pytest.approx(Batch(asia).log_evidence(frame).sum())


def test_every_form_of_data_scores_alike(asia: Network, gappy: pd.DataFrame, tmp_path: Path) -> None:
    path = tmp_path / "cases.csv"
    gappy.to_csv(path, index=False)
    text = gappy.assign(w=1, note="x").to_csv(index=False, sep="|", na_rep="-").encode()
    loaded = Data.load(text, separator="|", missing=["-"], weights="w", ignore=["note"])
    assert (len(loaded), loaded.columns, loaded.missing_count) == (2000, asia.variables, gappy.isna().sum().sum())
    forms = path, loaded, Data(gappy), pd.read_csv(path), Data.from_cases(asia, Batch(asia).encode(gappy))
    for data in forms:
        assert asia.score(data) == pytest.approx(asia.score(gappy))
    doubled = Data(gappy.assign(w=2), weights="w")
    assert asia.score(doubled).log_likelihood == pytest.approx(2 * asia.score(gappy).log_likelihood)


def test_em_by_hand_matches_the_librarys(asia: Network, gappy: pd.DataFrame) -> None:
    counts, log_likelihood = asia.add_expected_counts(gappy)
    batched = Batch(asia, expected_counts=True).add_expected_counts(gappy, weights=np.full(2000, 2))
    assert_allclose(batched.counts, 2 * counts)
    assert batched.log_likelihood == pytest.approx(2 * log_likelihood)
    by_hand = asia.copy()
    by_hand.set_tables_from_counts(counts)
    assert asia.fit(gappy, warm_start=True, max_iterations=1).iterations == 1
    assert_allclose(asia.table("dysp"), by_hand.table("dysp"))


def test_an_exception_in_progress_ends_the_work(asia: Network, gappy: pd.DataFrame) -> None:
    before, stages = asia.copy(), []

    def interrupt(stage: str, _done: float) -> None:
        stages.append(stage)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        asia.fit(gappy, progress=interrupt)
    assert (stages, asia) == (["fitting"], before)


def test_learning_structure(frame: pd.DataFrame) -> None:
    data = Data(frame)
    pair = pd.crosstab(frame["smoke"], frame["bronc"], normalize=True).to_numpy()
    bits = (pair * np.log2(pair / np.outer(pair.sum(1), pair.sum(0)))).sum()
    assert data.mutual_information("smoke", "bronc") == pytest.approx(bits)

    pairs = sepset.CherryTree(data, order=2, search="greedy", smooth=0)
    assert pairs.weight == pytest.approx(sum(data.mutual_information(*clique) for clique in pairs.cliques()))
    triples = sepset.CherryTree(data, order=3, raise_from=pairs)
    assert [len(separator) for separator in triples.separators()] == [2] * 5
    assert (triples.adjacency_matrix() >= pairs.adjacency_matrix()).all()
    assert triples.thin().adjacency_matrix().sum() < triples.adjacency_matrix().sum()
    assert triples.to_network("smoke").parents("smoke") == []

    network, fit = sepset.Network.learn(frame, order=2)
    assert (network.arc_count, network.score(frame)) == (7, pytest.approx(fit.score))
    with pytest.raises(TypeError, match="oder"):
        sepset.Network.learn(data, oder=2)


def test_predicting_a_file(asia: Network, tmp_path: Path) -> None:
    (tmp_path / "in.csv").write_text("smoke\nyes\nno\n")
    assert asia.predict(tmp_path / "in.csv", tmp_path / "out.csv", "lung") == (2, 0, 0)
    assert_allclose(pd.read_csv(tmp_path / "out.csv").iloc[:, 2], [0.1, 0.01])


def test_dask_gives_the_answers_of_one_machine(asia: Network, gappy: pd.DataFrame, tmp_path: Path) -> None:
    distributed = pytest.importorskip("distributed")
    import dask_em

    for part in range(4):
        gappy[part::4].to_csv(tmp_path / f"{part}.csv", index=False)
    asia.randomise_tables(concentration=10)
    alone = asia.copy()
    with distributed.Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        parts = dask_em.read(client, str(tmp_path / "*.csv"))
        assert len(parts) == 4
        assert dask_em.score(client, asia, parts) == pytest.approx(alone.score(gappy).log_likelihood)
        dask_em.fit(client, asia, parts, iterations=5)

        asia.save(tmp_path / "start.bif")
        files = (str(tmp_path / name) for name in ("start.bif", "*.csv", "fitted.bif"))
        dask_em.main(*files, client.scheduler.address)
    assert Network.load(tmp_path / "fitted.bif").score(gappy).log_likelihood > asia.score(gappy).log_likelihood
    alone.fit(gappy, warm_start=True, max_iterations=5)
    for variable in asia.variables:
        assert_allclose(asia.table(variable), alone.table(variable))
