"""Loading files, against pandas."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from netinfer import read_network, read_table

from .timing import Race, best_time


def node_table(n_rows: int, n_columns: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    table = pd.DataFrame(values).add_prefix("x")
    table.insert(0, "node", [f"n{row}" for row in range(n_rows)])
    return table


def edge_list(n_edges: int, prefix: str = "") -> pd.DataFrame:
    rng = np.random.default_rng(0)
    labels = np.array([f"{prefix}{row}" for row in range(n_edges // 10)], dtype=object)
    source, target = rng.choice(labels, (2, n_edges))
    return pd.DataFrame({"source": source, "target": target, "weight": rng.random(n_edges)})


def _against_pandas(read, make, *arguments) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        make(*arguments).to_csv(path := Path(folder, "table.csv"), index=False)
        return best_time(lambda: read(path)), best_time(lambda: pd.read_csv(path))


RACES = [
    Race(f"load {work}", "pandas' read_csv", 1 / 3, partial(_against_pandas, *job))
    for work, job in {
        "a table of 20 × 20,000": (read_table, node_table, 20, 20_000),
        "a table of 1,000,000 × 10": (read_table, node_table, 1_000_000, 10),
        "5,000,000 edges between numbers": (read_network, edge_list, 5_000_000),
        "5,000,000 edges between names": (read_network, edge_list, 5_000_000, "n"),
    }.items()
]
