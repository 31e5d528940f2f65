import os
from pathlib import Path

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
