"""Whole logs, and cases with likelihoods."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sepset
from numpy.testing import assert_allclose, assert_array_equal
from sepset import Batch, Engine, Filter, Network, Smoother


@pytest.fixture
def log() -> pd.DataFrame:
    """Two interleaved sequences."""
    cells = {"unit": list("babbaba"), "door": ["shut", "open", None, "open", "shut", "shut", "open"]}
    return pd.DataFrame(cells | {"noise": ["low", "high", "mid", "?", "high", "low", "mid"]}, index=range(70, 0, -10))


def unrolled(network: Network, rows: pd.DataFrame, heat: np.ndarray) -> Engine:
    engine = Engine(network.unroll(None, len(rows))[0])
    for step, (_, row) in enumerate(rows[["door", "noise"]].iterrows()):
        engine.set_likelihood(f"heat@{step}", heat[step])
        for name, state in row[row != "?"].dropna().items():
            engine.observe(f"{name}@{step}", state)
    return engine


def test_answers_are_those_of_the_unrolled_network(machine: Network, log: pd.DataFrame) -> None:
    smoother, tracker = Smoother(machine, likelihoods="heat"), Filter(machine)
    given = {"likelihoods": {"heat": np.random.default_rng(2).random((7, 2))}, "sequence": "unit"}
    smoothed, filtered = smoother.posteriors(log, **given), tracker.posteriors(log, **given)
    path, logs, best = smoother.path(log, **given), [], 0.0
    for unit in "ba":
        rows, heat = log[log.unit == unit], given["likelihoods"]["heat"][log.unit == unit]
        engine = unrolled(machine, rows, heat)
        explanation = engine.marginal_map([f"{name}@{n}" for name in ("wear", "heat") for n in range(len(rows))])
        for step, label in enumerate(rows.index):
            so_far = unrolled(machine, rows[: step + 1], heat)
            for name in "wear", "heat":
                assert_allclose(smoothed.loc[label, name], engine.marginal(f"{name}@{step}"))
                assert_allclose(filtered.loc[label, name], so_far.marginal(f"{name}@{step}"))
                assert path.states.loc[label, name] == explanation.states[f"{name}@{step}"]
        logs.append(engine.log_evidence())
        best += explanation.log_probability
    assert_allclose(smoother.smooth(log, **given).log_evidence, logs)
    assert (path.log_probability, tracker.step) == (pytest.approx(best), 0)
    counts, log_likelihood = smoother.add_expected_counts(log, [2, 1], **given)
    assert log_likelihood == pytest.approx(2 * logs[0] + logs[1])
    tables = machine.split_tables(counts)
    assert_allclose([tables["wear_before"].sum(), tables["wear"].sum()], [3, 11])


@pytest.mark.filterwarnings("ignore::sepset.DataWarning")
def test_every_kind_of_log_gives_the_same(machine: Network, log: pd.DataFrame, tmp_path: Path) -> None:
    log.to_csv(file := tmp_path / "log.csv", index=False)
    array = Batch(machine, columns=["door", "noise"]).encode(log)
    smoother, tracker = Smoother(machine), Filter(machine)
    answers = [smoother.posteriors, tracker.posteriors, lambda *log, **how: machine.score_log(*log, **how)[:2]]
    for answer in answers:
        expected = answer(log, sequence="unit")
        for source in log.to_dict("list"), pl.from_pandas(log), file, str(file), file.read_bytes():
            assert_allclose(answer(source, sequence="unit"), expected)
        for source in array, log, file:
            assert_allclose(answer(source, sequence=log.unit.to_numpy()), expected)
        assert_allclose(answer(log, sequence=log.unit.sort_index()), expected)
    with pytest.warns(sepset.DataWarning, match="wear, heat"):
        machine.score_log(log)
    names, numbers = smoother.path(file).states, smoother.path(array).states
    assert_array_equal(names["wear"].cat.codes, numbers[:, 0])

    expected = smoother.posteriors(log[["unit", "noise"]], sequence="unit")
    for source in log, file:
        assert_allclose(Smoother(machine, columns="noise").posteriors(source, sequence="unit"), expected)
        with pytest.raises(sepset.UnknownNameError, match="heat"):
            Smoother(machine, columns="heat").smooth(source)
    assert smoother.smooth(array[:0]).marginals.shape == (0, 5)
    assert smoother.path(array[:0]).log_probability == smoother.add_expected_counts(array[:0]).log_likelihood == 0


def test_logs_go_from_file_to_file(machine: Network, log: pd.DataFrame, tmp_path: Path) -> None:
    source, out, smoother = tmp_path / "log.csv", tmp_path / "out.csv", Smoother(machine)
    log.to_csv(source, index=False)
    machine.smooth_log(None, source, out, "heat", sequence="unit")
    smoothed = smoother.posteriors(log, sequence="unit")["heat", "hot"]
    assert_allclose(pd.read_csv(out)["P(heat=hot)"], smoothed)
    machine.filter_log(None, source, out, "heat", sequence="unit", lag=2)
    assert pd.read_csv(out)["P(heat@-2=hot)"].iloc[6] == pytest.approx(smoothed.iloc[1])
    machine.path_log(None, source, out, sequence="unit")
    assert pd.read_csv(out)["best(wear)"].tolist() == smoother.path(log, sequence="unit").states["wear"].tolist()


def test_bad_logs_are_named(machine: Network) -> None:
    smoother = Smoother(machine, adjustable="heat")
    smoother.set_table("heat", np.eye(2))
    log = {"unit": [1, 2, 1, 2], "heat": ["hot", "cool", "hot", "hot"]}
    for own in smoother, pickle.loads(pickle.dumps(smoother)):
        for question in own.smooth, own.path:
            with pytest.raises(sepset.ImpossibleEvidenceError, match="row 3"):
                question(log, sequence="unit")
    assert smoother.add_expected_counts(log, sequence="unit").log_likelihood == -np.inf
    with pytest.raises(sepset.Error, match="machine"):
        smoother.smooth(log, sequence="machine")
    with pytest.raises(sepset.InvalidArgumentError, match="each of 4 rows"):
        smoother.smooth(log, sequence=[1, 2])
    with pytest.raises(sepset.InvalidArgumentError, match="label for each row"):
        smoother.smooth([[0, 0]], sequence="unit")
    with pytest.raises(TypeError, match="findings, likelihoods or both"):
        smoother.smooth()
    with pytest.raises(TypeError, match="`sequence` is"):
        smoother.smooth(log, sequence=0)
    with pytest.raises(TypeError, match="not steps"):
        smoother.smooth(sepset.Data(log))
    with pytest.raises(TypeError, match="Series in a frame"):
        Smoother(machine, columns="heat").smooth(pd.Series([0, 1]))
    smoother.restore_table("heat")
    assert np.isfinite(smoother.smooth(log, sequence="unit").log_evidence).all()


def test_a_finding_and_a_likelihood_on_one_variable_both_count(machine: Network) -> None:
    tracker, log, weights = Filter(machine), {"heat": ["hot", None]}, np.array([[0.5, 0.25], [0.2, 0.9]])
    answers = Smoother(machine, likelihoods="heat").smooth(log, likelihoods=weights)
    assert_allclose(tracker.posteriors(log, likelihoods={"heat": weights}).iloc[-1], answers.marginals[-1])
    assert tracker.log_likelihood() == pytest.approx(answers.log_evidence[0])


def test_fitting_ties_the_tables_over_time(machine: Network) -> None:
    days, numbers = machine.unroll(None, 20)
    columns = ["door", "heat", "noise", "wear"]
    cases = sepset.Sampler(days, seed=1).sample(500)[:, numbers[:, [machine.variable(name) for name in columns]]]
    log, units = cases.reshape(-1, 4), np.arange(500).repeat(20)
    fitted, stages = machine.copy(), set()
    fitted.randomise_tables(seed=9)
    fit = fitted.fit_log(log, columns=columns, sequence=units, progress=lambda stage, _: stages.add(stage))
    assert stages
    assert fitted.pairs == machine.pairs
    assert fit.score.log_likelihood == pytest.approx(fitted.score_log(log, columns=columns, sequence=units)[0])
    assert fit.score.log_likelihood > machine.score_log(log, columns=columns, sequence=units).log_likelihood
    assert_allclose(fitted.table("heat"), machine.table("heat"), atol=0.04)


def test_a_batch_takes_likelihoods(asia: Network) -> None:
    random, engine = np.random.default_rng(3), Engine(asia)
    batch = Batch(asia, columns="smoke", likelihoods=["xray", "dysp"], reads="lung", expected_counts=True)
    states, weights, counts = random.integers(0, 2, 600), random.random((600, 4)), None
    marginals, log_evidence = pickle.loads(pickle.dumps(batch)).run(states, likelihoods=weights)
    for row, state in enumerate(states):
        engine.observe("smoke", state)
        engine.set_likelihood("xray", weights[row, :2])
        engine.set_likelihood("dysp", weights[row, 2:])
        assert_allclose([*marginals[row], log_evidence[row]], [*engine.marginal("lung"), engine.log_evidence()])
        counts = engine.add_expected_counts(counts=counts)
    assert_allclose(batch.add_expected_counts(states, likelihoods=weights).counts, counts)

    scans = pd.DataFrame({"no": [0, 1], "yes": [1, 0]}, index=["Ann", "Bob"])
    soft = Batch(asia, likelihoods="xray", reads="lung").posteriors(likelihoods=scans)
    assert soft.loc["Bob", ("lung", "yes")] == pytest.approx(asia.posterior("lung", {"xray": "no"})[0])
    with pytest.raises(sepset.NotCompiledError, match="likelihoods"):
        Batch(asia).run(likelihoods=weights)
