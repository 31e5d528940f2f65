"""Scores a data set that outgrows one machine, and fits a network to it by EM, on a Dask cluster.

    dask_em.py NETWORK 'parts/*.csv' FITTED [SCHEDULER]

Only the network and its counts travel. Without a scheduler's address, a cluster starts on this machine.
"""

import sys

import dask.dataframe as dd
import pandas as pd
import sepset
from distributed import Client, Future, futures_of


def read(client: Client, pattern: str) -> list[Future[pd.DataFrame]]:
    """Loads the partitions into the workers. Cells stay text, so that a state named NA is not a gap."""
    frame = dd.read_csv(pattern, dtype="category", keep_default_na=False)
    return list(futures_of(client.persist(frame)))


def score(client: Client, network: sepset.Network, parts: list[Future[pd.DataFrame]]) -> float:
    """The log-likelihood of all rows."""
    scores = client.gather([client.submit(sepset.Network.score, network, part) for part in parts])
    return float(sum(part.log_likelihood for part in scores))


def fit(client: Client, network: sepset.Network, parts: list[Future[pd.DataFrame]], iterations: int = 100) -> float:
    """Improves the tables until the log-likelihood settles, and returns the last one that it saw."""
    last = float("-inf")
    for _ in range(iterations):
        shared = client.scatter(network, broadcast=True, hash=False)
        results = client.gather([client.submit(sepset.Network.add_expected_counts, shared, part) for part in parts])
        network.set_tables_from_counts(sum(part.counts for part in results))
        previous, last = last, sum(part.log_likelihood for part in results)
        if abs(last - previous) <= 1e-7 * abs(last):
            break
    return last


def main(source: str, pattern: str, destination: str, scheduler: str | None = None) -> None:
    network = sepset.Network.load(source)
    with Client(scheduler) if scheduler else Client(host="127.0.0.1", dashboard_address=None) as client:
        parts = read(client, pattern)
        print(f"log-likelihood before: {score(client, network, parts):.3f}")
        # EM cannot move a probability away from zero, so it starts from tables that have none.
        network.randomise_tables(concentration=10)
        fit(client, network, parts)
        print(f"log-likelihood after:  {score(client, network, parts):.3f}")
    network.save(destination)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*sys.argv[1:])
