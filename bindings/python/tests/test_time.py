"""Filters and crowds. Answers are compared with the unrolled network, or with a filter."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import sepset
from numpy.testing import assert_allclose, assert_array_equal
from sepset import Crowd, Filter, InvalidArgumentError, Network


def again(original):
    return pickle.loads(pickle.dumps(original))


def test_a_network_remembers_its_pairs(machine: Network) -> None:
    pairs = [("wear_before", "wear"), ("heat_before", "heat")]
    assert machine.pairs == again(machine).pairs == Network.load(machine.to_text().encode()).pairs == pairs
    assert machine.unroll(None, 2)[0] == machine.unroll(pairs, 2)[0]
    machine.set_table("wear_before", "heat", [[0.2, 0.3, 0.5]] * 2)
    assert again(machine) == machine
    machine.set_pairs([])
    assert machine.pairs == []
    with pytest.raises(InvalidArgumentError, match="no pairs"):
        Filter(machine)


def test_a_lag_looks_back(machine: Network) -> None:
    tracker, days, findings = Filter(machine, lag=2), machine.unroll(None, 4)[0], {}
    for step, noise in enumerate(["low", "high", "high", "mid"]):
        tracker.observe("noise", noise)
        findings[f"noise@{step}"] = noise
        assert tracker.history == min(step, 2)
        for back in range(tracker.history + 1):
            assert_allclose(tracker.smoothed(back, "wear"), days.posterior(f"wear@{step - back}", findings))
        tracker.advance()
    assert_array_equal(again(tracker).smoothed(2, "heat"), tracker.smoothed(2, "heat"))
    with pytest.raises(sepset.Error):
        tracker.smoothed(3, "wear")


def test_beliefs_are_tables(machine: Network) -> None:
    tracker, apart = Filter(machine), Filter(machine, groups=[["wear"], "heat"])
    assert (tracker.groups, again(apart).groups) == ([["wear", "heat"]], [["wear"], ["heat"]])
    tracker.observe("noise", "high")
    joint = tracker.joint(["wear", "heat"])
    tracker.advance()
    (belief,) = tracker.belief()
    assert_allclose(belief.to_frame(), joint.to_frame())
    for given in belief * 3, [belief], belief.ravel(), belief.to_frame().T, belief.tolist():
        other = Filter(machine)
        other.set_belief(given)
        assert_allclose(other.marginal("wear"), tracker.marginal("wear"))
    for given in [[0, 1, 3], {"hot": 1, "cool": 0}], [0, 1, 3, 0, 1]:
        apart.set_belief(given)
        assert [table.tolist() for table in apart.belief()] == [[0, 0.25, 0.75], [0, 1]]
    for wrong in [1, 2], [[0, 0, 0], [1, 1]], []:
        with pytest.raises(sepset.Error):
            apart.set_belief(wrong)


def test_a_saved_filter_resumes_after_a_reload(machine: Network) -> None:
    tracker = Filter(machine, adjustable="heat")
    tracker.set_table("heat", np.eye(2))
    tracker.posteriors({"noise": ["low", "high"]})
    saved = tracker.save()
    machine.set_table("door", [], [0.9, 0.1])
    reloaded = Filter(machine, adjustable="heat")
    with pytest.raises(sepset.Error):
        reloaded.restore(saved[:-1])
    reloaded.restore(bytearray(saved))
    assert (reloaded.step, reloaded.table("heat").tolist()) == (2, [[1, 0], [0, 1]])
    assert_array_equal(reloaded.belief(), tracker.belief())
    reloaded.restore_table("heat")
    assert_array_equal(reloaded.table("heat"), machine.table("heat"))


def test_an_engine_is_saved_likewise(asia: Network) -> None:
    engine, other = sepset.Engine(asia), sepset.Engine(asia)
    engine.observe("xray", "yes")
    other.restore(engine.save())
    assert_array_equal(other.marginals(), engine.marginals())


@pytest.mark.parametrize("threads", [1, 3])
def test_each_agent_is_a_filter(machine: Network, threads: int) -> None:
    random, agents = np.random.default_rng(1), 40
    crowd = Crowd(machine, agents, likelihoods="heat", reads=["wear", "noise"], threads=threads)
    assert (crowd.columns, crowd.likelihoods, crowd.reads) == (["door", "noise"], ["heat"], ["wear", "noise"])
    filters = [Filter(machine) for _ in range(agents)]
    for _ in range(3):
        states, weights = random.integers(-1, [2, 3], (agents, 2)), random.random((agents, 2))
        skipped = random.random(agents) < 0.2
        marginals, impossible = crowd.step(states, likelihoods=weights, skipped=skipped)
        assert np.isnan(marginals[skipped]).all()
        assert not impossible.any()
        for agent in np.flatnonzero(~skipped):
            own = filters[agent]
            own.set_findings({name: s for name, s in zip(crowd.columns, states[agent], strict=True) if s >= 0})
            own.set_likelihood("heat", weights[agent])
            assert_allclose(marginals[agent], [*own.marginal("wear"), *own.marginal("noise")])
            assert crowd.posterior(agent, "heat") == pytest.approx(own.posterior("heat"))
            own.advance()
            assert (crowd.steps(agent), crowd.log_likelihood(agent)) == (own.step, pytest.approx(own.log_likelihood()))
    before, states[-1, 0] = crowd.save(), 2
    with pytest.raises(sepset.OutOfRangeError):
        crowd.step(states)
    assert crowd.save() == before


def test_impossible_and_absent_agents(machine: Network) -> None:
    crowd, out = Crowd(machine, 4, likelihoods="heat"), np.full((4, 5), 7.0)
    crowd.remove(3)
    step = crowd.step(out=out, likelihoods=[[1, 2], [0, 0], [1, 1], [1, 1]], skipped=[False, False, True, False])
    assert step.marginals is out
    assert step.impossible.tolist() == [False, True, False, False]
    assert_allclose(out.sum(1), [2, 0, 35, 35])
    assert [crowd.steps(agent) for agent in crowd.agents] == [1, 0, 0]
    assert np.isnan(crowd.step().marginals).all(1).tolist() == [False, False, False, True]
    frame = crowd.posteriors()
    assert frame.index.tolist() == [0, 1, 2]
    assert_array_equal(frame.loc[1, "heat"], crowd.marginal(1, "heat"))


def test_a_crowd_takes_frames(machine: Network) -> None:
    crowd = Crowd(machine, 2, likelihoods=["heat", "wear"])
    expected = crowd.copy().step([[-1, 2], [-1, -1]], likelihoods=[[1, 2, 1, 1, 1], [3, 4, 1, 1, 1]]).marginals
    frame = pd.DataFrame({"name": ["a", "b"], "noise": ["high", None]}, index=["a", "b"])
    weights = pd.DataFrame({"hot": [4, 2], "cool": [3, 1]}, index=["b", "a"])
    for given in {"heat": weights}, pd.concat({"heat": weights}, axis=1), {"heat": [{"hot": 2, "cool": 1}, [3, 4]]}:
        assert_array_equal(crowd.copy().step(frame, likelihoods=given).marginals, expected)
    crowd.step(frame, skipped=pd.Series({"b": True, "a": False}))
    assert (crowd.steps(0), crowd.steps(1)) == (1, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"findings": [[0, 0]]}, "2 rows of findings"),
        ({"findings": {"wear": ["new", "new"]}}, "`wear` is not among"),
        ({"findings": pd.DataFrame({"noise": ["low", "mid"]}, index=[1, 0])}, "sort_index"),
        ({"likelihoods": np.ones((3, 2))}, "2 rows of likelihoods"),
        ({"likelihoods": np.ones(4)}, "2 weights in each row"),
        ({"likelihoods": {"wear": np.ones((2, 3))}}, "not for `wear`"),
        ({"likelihoods": [[1, -1], [1, 1]]}, "not negative"),
        ({"skipped": [0, 1]}, "True or False"),
        ({"skipped": [True]}, "each of 2 rows"),
        ({"out": np.ones((3, 2))}, "shape"),
        (dict.fromkeys(["out", "likelihoods"], np.ones((2, 2))), "share memory"),
        ({"skip": [True, True]}, "unexpected keyword"),
    ],
)
def test_a_refused_step_changes_nothing(machine: Network, arguments: dict, message: str) -> None:
    crowd = Crowd(machine, 2, likelihoods="heat", reads="heat")
    before = crowd.save()
    with pytest.raises((sepset.Error, TypeError), match=message):
        crowd.step(**arguments)
    assert crowd.save() == before


def test_agents_come_and_go(machine: Network) -> None:
    crowd = Crowd(machine, columns="noise")
    assert crowd.step().marginals.shape == (0, 5)
    start = crowd.copy()
    assert [crowd.add() for _ in range(50)] == list(range(50))
    crowd.step(np.arange(50) % 3)
    crowd.remove(7)
    assert (len(crowd), crowd.rows, 7 in crowd, 8 in crowd, -1 in crowd) == (49, 50, False, True, False)
    for absent in 7, 50, -1:
        with pytest.raises((InvalidArgumentError, sepset.OutOfRangeError)):
            crowd.reset(absent)
    assert crowd.add() == 7
    crowd.copy_agent(7, 2)
    crowd.set_belief(0, crowd.belief(2))
    crowd.reset(2)
    assert_allclose(crowd.belief(0), crowd.belief(7))
    assert (crowd.steps(7), crowd.steps(2)) == (1, 0)
    start.copy_from(crowd)
    assert start.save() == crowd.save()
    crowd.grow(200)
    assert crowd.capacity == 200


def test_a_saved_crowd_resumes_bit_for_bit(machine: Network) -> None:
    options = {"columns": "noise", "adjustable": "heat", "groups": [["wear"]]}
    memory = np.empty(Crowd.bytes(machine, 100, **options) + 128, np.uint8)
    crowd, empty = Crowd(machine, 100, memory=memory[-memory.ctypes.data % 128 :], **options), Crowd(machine, **options)
    findings = np.arange(100, dtype=np.int32) % 3
    crowd.set_table("heat", [[0.5, 0.5], [0, 1]])
    crowd.step(findings)
    crowd.remove(4)
    empty.restore(crowd.save())
    others, expected = [empty, again(crowd), copy.deepcopy(crowd)], crowd.step(findings).marginals
    for other in others:
        assert_array_equal(other.step(findings).marginals, expected)

    tracker = Filter(machine, groups=[["wear"]])
    tracker.restore(crowd.save_agent(5))
    tracker.advance()
    crowd.restore_agent(0, tracker.save())
    assert crowd.steps(0) == 3
    assert crowd.add() == 4
    assert (crowd.add(), crowd.steps(99)) == (100, 2)
    with pytest.raises(sepset.Error):
        Crowd(machine).restore(crowd.save())
