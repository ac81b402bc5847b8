"""The real networks that the experiments read."""

import os
from pathlib import Path

import pandas as pd

_DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"
DATA_FOLDER = Path(os.environ.get("NETINFER_DATA", _DEFAULT_FOLDER))


def data_path(name: str) -> Path:
    """A file or folder under NETINFER_DATA."""
    path = DATA_FOLDER / name
    if not path.exists():
        raise SystemExit(f"{path} does not exist: set NETINFER_DATA to the folder of data sets.")
    return path


def load_nodes(dataset: str) -> pd.DataFrame:
    """The attributes of a data set's nodes, indexed by label."""
    path = data_path(dataset) / "nodes.csv"
    return pd.read_csv(path, index_col=0, thousands=",", keep_default_na=False, na_values=[""])


def load_edges(dataset: str, relation: str) -> pd.DataFrame:
    """The two ends of each tie above 0, in the file's direction, without self-loops."""
    ties = pd.read_csv(data_path(dataset) / f"{relation}.csv", keep_default_na=False)
    if "weight" in ties:
        ties = ties[ties["weight"] > 0]
    return ties[ties.iloc[:, 0] != ties.iloc[:, 1]].iloc[:, :2]
