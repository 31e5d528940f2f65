"""The answers that the C tests check."""

import gzip
from pathlib import Path

import numpy as np
import pytest
import sepset
from numpy.testing import assert_allclose

NETWORKS = "asia alarm andes cancer child earthquake hailfinder hepar2 insurance pathfinder sachs survey win95pts"


@pytest.mark.parametrize("name", NETWORKS.split())
def test_engines_and_batches_give_the_reference_answers(shared: Path, name: str) -> None:
    network = sepset.Network.load(shared / f"networks/{name}.bif.gz")
    tree = sepset.Tree(network)
    engine, batch = sepset.Engine(tree), sepset.Batch(tree)
    lines = gzip.decompress((shared / f"answers/{name}.tsv.gz").read_bytes()).decode().splitlines()
    assert len(lines) == 7
    for line in lines:
        given, log_evidence, log_mpe, listed = line.split("\t")
        findings = {int(v): int(s) for v, s in (finding.split("=") for finding in given.split())}
        marginals = np.array(listed.split(), float)

        engine.set_findings(findings)
        assert_allclose(engine.marginals(), marginals, rtol=0, atol=1e-10)
        assert engine.log_evidence() == pytest.approx(float(log_evidence), abs=1e-9)
        assert engine.mpe().log_probability == pytest.approx(float(log_mpe), abs=1e-9)

        answers = batch.run([[findings.get(v, -1) for v in range(len(network))]])
        assert_allclose(answers.marginals[0], marginals, rtol=0, atol=1e-10)
        assert answers.log_evidence[0] == pytest.approx(float(log_evidence), abs=1e-9)
