import os
from pathlib import Path

import numpy as np
import pytest
import sepset


@pytest.fixture
def repository() -> Path:
    return Path(__file__).parents[3]


@pytest.fixture
def shared() -> Path:
    return Path(os.environ.get("SEPSET_SHARED") or pytest.skip("needs SEPSET_SHARED"))


@pytest.fixture
def asia(repository: Path) -> sepset.Network:
    return sepset.Network.load(repository / "networks/asia.bif")


@pytest.fixture
def machine() -> sepset.Network:
    """Two coupled variables that persist, an input and a sensor."""
    network, wear, heat = sepset.Network(), ["new", "worn", "broken"], ["cool", "hot"]
    for name, states, parents in [
        ("wear_before", wear, []),
        ("heat_before", heat, []),
        ("door", ["shut", "open"], []),
        ("wear", wear, ["wear_before", "door"]),
        ("heat", heat, ["heat_before"]),
        ("noise", ["low", "mid", "high"], ["wear", "heat"]),
    ]:
        network.add_variable(name, states)
        shape = [len(network.states(variable)) for variable in [*parents, name]]
        network.set_table(name, parents, np.full(shape, 1 / len(states)))
    network.randomise_tables(seed=5)
    network.set_pairs({"wear_before": "wear", "heat_before": "heat"})
    return network
