"""Write a network in the format that a file's extension names."""

import os
from typing import Any, TextIO

import pandas as pd

from netinfer.core.errors import list_some
from netinfer.core.network import Network
from netinfer.io.atomic import PathLike, atomic_path, check_destination
from netinfer.io.sheet_writers import write_delimited, write_xlsx
from netinfer.io.xml_writers import write_gexf, write_graphml

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".graphml", ".gexf")


def check_network_path(path: PathLike) -> str:
    """Return the extension if a network can be written to `path`. Call it before a long job."""
    return check_destination(path, EXTENSIONS)


def write_network(network: Network, path: PathLike | TextIO, attributes: Any = None) -> None:
    """See `Network.write`."""
    labels = _labels_as_text(network)
    if not isinstance(path, str | os.PathLike):
        if not hasattr(path, "write"):
            raise TypeError(f"path must be a file name or a text stream, not {path!r}.")
        write_delimited(network, labels, path, ",")
        return
    extension = check_network_path(path)
    with atomic_path(path) as draft:
        if extension == ".xlsx":
            write_xlsx(network, labels, draft, attributes)
            return
        with draft.open("w", encoding="utf-8", newline="") as stream:
            if extension == ".graphml":
                write_graphml(network, labels, stream, attributes)
            elif extension == ".gexf":
                write_gexf(network, labels, stream, attributes)
            else:
                write_delimited(network, labels, stream, "," if extension == ".csv" else "\t")


def _labels_as_text(network: Network) -> list[str]:
    labels = [str(label) for label in network.nodes.tolist()]
    for side in (pd.Index(labels[rows], dtype=object) for rows in network.space.sides):
        if len(alike := side[side.duplicated()]):
            raise ValueError(f"Different nodes would be written alike, as {list_some(alike)}.")
    return labels
