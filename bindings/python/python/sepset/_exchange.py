"""To and from pyAgrum, pgmpy and networkx, each of which is imported only to make one of its objects."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from itertools import combinations
from typing import Any

import numpy as np

from ._native import Data, Network
from .errors import InvalidArgumentError, InvalidNetworkError


def assemble(
    markov: bool, states: Mapping[Any, Iterable[Any]], factors: Iterable[tuple[Iterable[Any], Any]]
) -> Network:
    """In a Bayesian network, a factor is the table of the last variable of its scope."""
    network = Network(markov=markov)
    for name, own in states.items():
        if isinstance(own, str):
            raise TypeError(f"the states of `{name}` must be a list of names, not the one string {own!r}")
        network.add_variable(str(name), map(str, own))
    for scope, values in factors:
        names = list(map(str, scope))
        if markov:
            network.add_factor(names, values)
        else:
            network.set_table(names[-1], names[:-1], values)
    return network


def from_pyagrum(model: Any) -> Network:
    markov = hasattr(model, "factors")
    if not (markov or hasattr(model, "cpt")) or hasattr(model, "isUtilityNode"):
        raise TypeError(f"expected a BayesNet or a MarkovRandomField, not {type(model).__name__}")
    nodes = sorted(model.nodes())
    tensors = map(model.factor, model.factors()) if markov else map(model.cpt, nodes)
    states = {model.variable(node).name(): model.variable(node).labels() for node in nodes}
    # aGrUM lists the fastest variable first.
    return assemble(markov, states, ((tensor.names[::-1], tensor.toarray()) for tensor in tensors))


def to_pyagrum(network: Network) -> Any:
    gum = import_module("pyagrum")
    model = gum.MarkovRandomField() if network.is_markov else gum.BayesNet()
    for name in network.variables:
        model.add(gum.LabelizedVariable(name, name, network.states(name)))
    for scope, values in merged_factors(network) if network.is_markov else network.factors():
        if network.is_markov:
            tensor = model.addFactor(scope)
        else:
            for parent in reversed(scope[:-1]):
                model.addArc(parent, scope[-1])
            tensor = model.cpt(scope[-1])
        tensor.fillWith(values.transpose([scope.index(name) for name in tensor.names[::-1]]).ravel().tolist())
    return model


def merged_factors(network: Network) -> list[tuple[list[str], Any]]:
    """The same product with one factor for each scope, no empty scope, and every variable in some scope."""
    merged: dict[tuple[str, ...], Any] = {}
    constant = 1.0
    for scope, values in network.factors():
        if scope:
            key = tuple(sorted(scope, key=network.variable))
            merged[key] = merged.get(key, 1.0) * values.transpose([scope.index(name) for name in key])
        else:
            constant *= float(values)
    covered = {name for key in merged for name in key}
    merged |= {(name,): np.ones(len(network.states(name))) for name in network.variables if name not in covered}
    return [(list(key), values * (1.0 if at else constant)) for at, (key, values) in enumerate(merged.items())]


def from_pgmpy(model: Any) -> Network:
    markov = not hasattr(model, "get_cpds")
    if markov and not hasattr(model, "get_factors"):
        raise TypeError(f"expected a DiscreteBayesianNetwork or a DiscreteMarkovNetwork, not {type(model).__name__}")
    tables = model.get_factors() if markov else model.get_cpds()
    if not all(hasattr(table, "state_names") for table in tables):
        raise InvalidNetworkError("only discrete tables can be converted")
    owned = ((v, table) for table in tables for v in (table.variables if markov else [table.variable]))
    states = {v: table.state_names[v] for v, table in owned}
    for node in (node for node in model.nodes() if node not in states):
        raise InvalidNetworkError(f"`{node}` has no table, so its states are unknown")

    def factor(table: Any) -> tuple[list[Any], Any]:
        # Each table has its own order of its variables' states.
        values = np.asarray(table.values, float)
        for axis, v in enumerate(table.variables):
            own = table.state_names[v]
            if set(own) != set(states[v]):
                raise InvalidNetworkError(f"the tables disagree on the states of `{v}`")
            values = values.take([own.index(state) for state in states[v]], axis)
        if markov:
            return table.variables, values
        if set(table.variables[1:]) != set(model.get_parents(table.variable)):
            raise InvalidNetworkError(f"the table of `{table.variable}` is not over its parents")
        return [*table.variables[1:], table.variable], np.moveaxis(values, 0, -1)

    return assemble(markov, {node: states[node] for node in model.nodes()}, map(factor, tables))


def to_pgmpy(network: Network) -> Any:
    models, discrete = import_module("pgmpy.models"), import_module("pgmpy.factors.discrete")
    model = models.DiscreteMarkovNetwork() if network.is_markov else models.DiscreteBayesianNetwork()
    model.add_nodes_from(network.variables)
    model.add_edges_from(edges(network))
    for scope, values in merged_factors(network) if network.is_markov else network.factors():
        names, plain = {name: network.states(name) for name in scope}, np.asarray(values)
        if network.is_markov:
            model.add_factors(discrete.DiscreteFactor(scope, plain.shape, plain, state_names=names))
        else:
            *given, size = plain.shape
            columns = plain.reshape(-1, size).T
            model.add_cpds(discrete.TabularCPD(scope[-1], size, columns, scope[:-1], given, state_names=names))
    return model


def edges(network: Network) -> list[tuple[str, str]]:
    if network.is_markov:
        return [pair for scope, _ in network.factors() for pair in combinations(scope, 2)]
    return [(parent, child) for child in network.variables for parent in network.parents(child)]


def from_networkx(graph: Any, states: Any) -> Network:
    def states_of(node: Any) -> Any:
        if "states" in graph.nodes[node]:
            return graph.nodes[node]["states"]
        if isinstance(states, Data):
            return states.states(str(node))
        if states is None or node not in states:
            raise InvalidArgumentError(f"`{node}` has no `states` attribute; add one, or give states=")
        return states[node]

    known = {node: states_of(node) for node in graph}
    if not graph.is_directed():
        uniform = ((edge, np.ones([len(known[node]) for node in edge])) for edge in graph.edges())
        return assemble(True, known, graph.graph.get("factors", uniform))

    def family(node: Any) -> tuple[list[Any], Any]:
        attributes, parents = graph.nodes[node], list(graph.predecessors(node))
        if "table" not in attributes:
            return [*parents, node], np.full([len(known[v]) for v in [*parents, node]], 1 / max(len(known[node]), 1))
        axes = attributes.get("parents", parents)
        if set(axes) != set(parents):
            raise InvalidNetworkError(
                f"the `table` of `{node}` is over other parents than its arcs; replace or delete it"
            )
        return [*axes, node], attributes["table"]

    return assemble(False, known, map(family, graph))


def to_networkx(network: Network) -> Any:
    nx = import_module("networkx")
    graph = nx.Graph(factors=network.factors()) if network.is_markov else nx.DiGraph()
    for name in network.variables:
        family = {} if network.is_markov else {"parents": network.parents(name), "table": network.table(name)}
        graph.add_node(name, states=network.states(name), **family)
    graph.add_edges_from(edges(network))
    return graph
