"""Time every command on real tables, and look for steps in NetHSIC's time as tables grow.

    python -m benchmarks.table_times {commands,sweep}

The tables of `commands` are GeoNames' most populous cities, with their positions, populations,
countries and time zones. Their edges are made up: three in ten of those to the eight nearest.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from benchmarks.suite.matching_inputs import city_table, survey
from benchmarks.suite.timing import best_time
from netinfer import NetHSIC

_COMMANDS = [
    "infer nodes.csv -o inferred.csv",
    "infer nodes.csv --kernel degree -o out.csv",
    "match nodes.csv -b 4 --standardize -o out.csv",
    "complete nodes.csv --known edges.csv -o out.csv",
    "learn nodes.csv --known edges.csv -o out.csv",
    "evaluate inferred.csv --reference edges.csv",
    "compare nodes.csv --reference edges.csv",
]
_SIZES = (1000, 2000, 3000, 4096, 4097, 6000, 8300, 8400, 12_000, 20_000, 30_000)
_TABLES = {
    "six numbers": survey,
    "with 500 levels": lambda n: survey(n, n_levels=500),
    "with 40% blanks": lambda n: survey(n, blanks=0.4),
    "200 numbers": lambda n: np.random.default_rng(0).standard_normal((n, 200)),
}


def _command_seconds(n_cities: int) -> Iterator[float]:
    table = city_table(n_cities)
    places = table[["latitude", "longitude"]].to_numpy()
    nearest = KDTree(places).query(places, 9)[1][:, 1:]
    pairs = np.column_stack([np.arange(nearest.size) // 8, nearest.ravel()])
    pairs = pairs[np.random.default_rng(0).random(len(pairs)) < 0.3]
    edges = pd.DataFrame(table.index.to_numpy()[pairs], columns=["source", "target"])
    with TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "nodes.csv"))
        edges.to_csv(Path(folder, "edges.csv"), index=False)
        for command in _COMMANDS:
            start, words = perf_counter(), [sys.executable, "-m", "netinfer", *command.split()]
            subprocess.run(words, cwd=folder, check=True, capture_output=True)
            yield perf_counter() - start


def commands() -> None:
    seconds = pd.DataFrame({n: list(_command_seconds(n)) for n in (500, 10_000)}, _COMMANDS)
    print(seconds.to_string(float_format="{:.1f}".format))


def sweep() -> None:
    """A step is a rise in time between two sizes, over the rise that n² would explain."""
    for kernel in "auto", "degree", "degree_delta", "common_neighbors":
        for name, make in _TABLES.items():
            fits = (partial(NetHSIC(node_kernel=kernel).fit, make(n)) for n in _SIZES)
            seconds = [best_time(fit, least=0.2, budget=1) for fit in fits]
            steps = np.exp(np.diff(np.log(seconds) - 2 * np.log(_SIZES)))
            print(
                f"{kernel}, {name}: {seconds[0]:.3f} s to {seconds[-1]:.2f} s; the largest step is "
                f"{steps.max():.2f}, at {_SIZES[steps.argmax() + 1]:,} rows",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"commands": commands, "sweep": sweep}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
