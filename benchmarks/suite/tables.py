"""Reading files, and turning tables into numbers."""

import io

import numpy as np
import pandas as pd

from netinfer import read_network, read_table
from netinfer.tables import encode_table


def mixed_table(n_rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, 10)).round(4)).add_prefix("x")
    table["town"] = [f"town {code}" for code in rng.integers(0, n_rows // 20, n_rows)]
    return table.mask(rng.random(table.shape) < 0.002)


class ReadTable:
    params = ([5_000, 50_000], [".", ","])
    param_names = ("rows", "decimal")

    def setup(self, rows, decimal):
        self.content = mixed_table(rows).to_csv(sep=";", decimal=decimal).encode()

    def time_read(self, rows, decimal):
        read_table(io.BytesIO(self.content))

    def peakmem_read(self, *parameters):
        self.time_read(*parameters)


class ReadEdges:
    params = (20_000, 200_000)
    param_names = ("edges",)

    def setup(self, edges):
        rng = np.random.default_rng(0)
        listed = pd.DataFrame(rng.integers(0, edges // 5, (edges, 2)), columns=["source", "target"])
        self.content = listed.assign(weight=rng.random(edges)).to_csv(index=False).encode()

    def time_read(self, edges):
        read_network(io.BytesIO(self.content))

    def peakmem_read(self, *parameters):
        self.time_read(*parameters)


class Encode:
    params = ([1, 10], ["mixed frame", "wide array"])
    param_names = ("scale", "table")

    def setup(self, scale, table):
        if table == "mixed frame":
            self.table = mixed_table(5_000 * scale)
        else:
            self.table = np.random.default_rng(0).random((300, 10_000 * scale))

    def time_encode(self, scale, table):
        encode_table(self.table, standardize=True)

    def peakmem_encode(self, *parameters):
        self.time_encode(*parameters)
