"""Each question beside NumPy's answer from the whole joint distribution."""

import mmap
from math import log
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sepset
from numpy.testing import assert_allclose, assert_array_equal
from sepset import Engine, Network, Tree


def whole_joint(network: Network) -> np.ndarray:
    operands = [part for scope, values in network.factors() for part in (values, list(map(network.variable, scope)))]
    return np.einsum(*operands, list(range(len(network))))


def onto(joint: np.ndarray, *variables: int) -> np.ndarray:
    return np.einsum(joint, list(range(joint.ndim)), list(variables))


@pytest.mark.parametrize("seed", range(5))
def test_questions_agree_with_the_joint(seed: int) -> None:
    network = Network.random(7, min_states=3, seed=seed)
    engine = Engine(network, threads=2)
    engine.set_simd_level("portable")
    engine.observe(6, 1)
    engine.rule_out(5, 0)
    engine.set_likelihood(4, [0.2, 3, 1])
    engine.propagate()
    prior = whole_joint(network)
    others = prior * np.array([0, 1, 1])[:, None] * np.array([0.2, 3, 1])[:, None, None]
    joint = others * [0, 1, 0]
    evidence = joint.sum()
    posterior = joint / evidence

    assert (engine.observed(6), engine.observed(5)) == (network.states(6)[1], None)
    assert_array_equal(engine.finding(5), [0, 1, 1])
    assert engine.log_evidence() == pytest.approx(log(evidence))
    assert_allclose(engine.marginals(), np.concatenate([onto(posterior, v) for v in range(7)]))
    assert_allclose(engine.joint([5, 0, 3, 2]), onto(posterior, 5, 0, 3, 2))
    family = [3, *map(network.variable, network.parents(3))]
    assert_allclose(engine.joint_with_evidence(family), onto(joint, *family))
    assert_allclose(engine.marginal_given_others(6), onto(others, 6) / others.sum())
    alone = onto(prior, 6)[1] * onto(prior, 5)[1:].sum() * (onto(prior, 4) @ [0.2, 3, 1])
    assert engine.conflict() == pytest.approx(log(alone / evidence))

    best = engine.best_explanations(3)
    assert_allclose([each.log_probability for each in best], np.log(np.sort(joint, axis=None)[:-4:-1]))
    assert joint[tuple(network.state(*item) for item in engine.mpe().states.items())] == joint.max()
    states, log_probability = engine.marginal_map([2, 0])
    assert log_probability == pytest.approx(log(onto(joint, 2, 0).max()))
    assert onto(joint, 2, 0)[tuple(network.state(*item) for item in states.items())] == onto(joint, 2, 0).max()

    pair = onto(posterior, 0, 1)
    information = (pair * np.log(pair / np.outer(pair.sum(1), pair.sum(0)))).sum()
    assert engine.value_of_information(0)[network.variable_name(1)] == pytest.approx(information)
    counts = network.split_tables(engine.add_expected_counts(2))[network.variable_name(3)]
    assert_allclose(counts, 2 * onto(posterior, *family[1:], 3))
    assert_allclose(engine.sample_counts([1, 0], 20000, seed) / 20000, pair.T, atol=0.02)
    assert set(engine.sample(100, seed)[:, 6]) == {1}


def test_impossible_findings_can_be_retracted(asia: Network) -> None:
    engine = Engine(asia)
    engine.set_findings({"lung": "yes", "either": "no"})
    with pytest.raises(sepset.ImpossibleEvidenceError):
        engine.marginals()
    engine.retract("either")
    with pytest.raises(sepset.UnknownNameError):
        engine.set_findings({"smoke": "no", "xray": "maybe"})
    assert engine.posterior("smoke") == pytest.approx({"yes": 10 / 11, "no": 1 / 11})
    engine.retract_all()
    assert engine.log_evidence() == pytest.approx(0)


def test_answers_go_straight_into_the_callers_array(asia: Network) -> None:
    engine, rows = Engine(asia), np.zeros((2, 2))
    engine.marginal("lung", out=rows[1])
    assert_allclose(rows, [[0, 0], [0.055, 0.945]])
    frozen = np.broadcast_to(np.zeros(2), 2)
    for wrong in (rows[:, 0], np.zeros(3), np.zeros(2, np.float32), frozen):
        with pytest.raises(ValueError, match="out must be"):
            engine.marginal("lung", out=wrong)


def test_copies_and_the_callers_memory(asia: Network) -> None:
    tree = Tree(asia)
    engine = Engine(tree, memory=mmap.mmap(-1, tree.engine_bytes))
    engine.observe("smoke", "yes")
    saved = engine.copy()
    engine.observe("smoke", "no")
    engine.copy_from(saved)
    assert engine.marginal("lung")[0] == pytest.approx(0.1)
    with pytest.raises(ValueError, match="same tree"):
        engine.copy_from(Engine(asia))


def test_the_trees_structure(asia: Network) -> None:
    tree = Tree(asia)
    cliques = [set(clique) for clique in tree.cliques()]
    assert tree.width == 2
    assert tree.operations > 0 < tree.bytes
    assert sorted(tree.elimination_order()) == sorted(asia.variables)
    assert [cliques[a] & cliques[b] for a, b in tree.separators()] == list(map(set, tree.separators().values()))
    with pytest.raises(sepset.NotCompiledError):
        Engine(Tree(asia, observes=[])).observe("smoke", "yes")


def test_counts_as_evidence(asia: Network) -> None:
    engine = Engine(Tree(asia, sets=[["smoke", "asia"]]))
    engine.set_counts(["smoke", "asia"], [[1, 2], [0, 1]])
    assert engine.marginal("lung")[0] == pytest.approx(0.75 * 0.1 + 0.25 * 0.01)
    engine.retract_counts()
    assert engine.marginal("lung")[0] == pytest.approx(0.055)


def test_adjustable_tables(asia: Network) -> None:
    engine = Engine(Tree(asia, adjustable=["smoke", "lung"]))
    assert_allclose(engine.sensitivity("lung", "yes")["smoke"], [0.09, -0.09])
    engine.set_table("smoke", [0.2, 0.8])
    assert engine.marginal("lung")[0] == pytest.approx(0.028)
    engine.intervene("lung", "yes")
    assert (engine.intervention("lung"), engine.marginal("smoke")[0]) == ("yes", pytest.approx(0.2))
    engine.lift_intervention("lung")
    engine.set_experience("smoke", 4)
    engine.set_experience("lung", [1, 2])
    engine.set_findings({"smoke": "yes", "lung": "no"})
    engine.adapt()
    assert_allclose(engine.table("smoke"), [0.36, 0.64])
    assert_allclose(engine.experience("lung"), [2, 2])
    engine.restore_table("smoke")
    assert_allclose(engine.table("smoke"), [0.5, 0.5])


def test_a_filter_agrees_with_the_unrolled_network(repository: Path) -> None:
    network, pairs = Network.load(repository / "networks/umbrella.bif"), {"rain_before": "rain"}
    days, numbers = network.unroll(pairs, 5)
    assert days.variable_name(numbers[2, network.variable("rain")]) == "rain@2"
    with pytest.raises(sepset.TooLargeError):
        network.unroll(pairs, 1000, memory_limit=1000)
    tracker, findings = sepset.Filter(network, pairs), {}
    start = tracker.copy()
    for step, seen in enumerate(["yes", "yes", "no"]):
        assert tracker.step == step
        tracker.observe("umbrella", seen)
        assert_allclose(tracker.marginal_given_others("umbrella"), days.posterior(f"umbrella@{step}", findings))
        findings[f"umbrella@{step}"] = seen
        assert_allclose(tracker.marginal("rain"), days.posterior(f"rain@{step}", findings))
        assert_allclose(tracker.marginals()[2:4], tracker.joint(["rain"]))
        assert_allclose(tracker.predict(2, "rain"), days.posterior(f"rain@{step + 2}", findings))
        assert tracker.log_likelihood() == pytest.approx(days.log_evidence(findings))
        tracker.advance()
    start.copy_from(tracker)
    tracker.reset()
    assert (start.step, tracker.step) == (3, 0)


def test_a_filter_takes_a_log(repository: Path, tmp_path: Path) -> None:
    network = Network.load(repository / "networks/umbrella.bif")
    tracker = sepset.Filter(network, [("rain_before", "rain")])
    by_hand, rows = tracker.copy(), pd.read_csv(repository / "networks/umbrella.csv")
    answers = tracker.posteriors(rows, ["rain", "umbrella"])
    for row, seen in rows["umbrella"].items():
        by_hand.set_findings({} if seen == "?" else {"umbrella": seen})
        assert_array_equal(answers.loc[row], by_hand.marginals()[2:])
        by_hand.advance()
    assert (tracker.step, tracker.log_likelihood()) == (4, by_hand.log_likelihood())
    assert network.filter_log({"rain_before": "rain"}, repository / "networks/umbrella.csv", tmp_path / "out.csv") == 1
    assert_allclose(pd.read_csv(tmp_path / "out.csv")["P(rain=yes)"], answers["rain", "yes"])

    network.set_table("rain", "rain_before", np.eye(2))
    with pytest.raises(sepset.ImpossibleEvidenceError, match="row 1"):
        sepset.Filter(network, [("rain_before", "rain")]).posteriors({"rain": ["yes", "no"]}, "rain")
