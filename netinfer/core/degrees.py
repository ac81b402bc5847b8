"""A degree for each node, in any of the forms that users give one."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from netinfer.core.errors import list_some, option, quote
from netinfer.core.extras import is_from
from netinfer.core.labels import as_labels, find_rows, require_rows
from netinfer.core.types import Integers, Labels

#: One whole number, a sequence with one for each node, or a Series or mapping by label.
DegreeLike: TypeAlias = Any

_INCOMING = re.compile(r"(?:.*[\W_])?in(?:coming|[\W_]?deg(?:rees?)?)?", re.IGNORECASE)


def degrees_per_node(
    name: str, degrees: DegreeLike, labels: Labels, advice: str = "", *, most: int | None = None
) -> Integers:
    """The parameter `name` in row order. `advice` ends the message about a wrong length.

    In a two-mode network, `most` is the size of the other side.
    """
    name = option(name)
    if isinstance(degrees, Mapping) or is_from(degrees, "pandas", "Series"):
        degrees = _by_label(name, degrees, labels)
    values = np.asarray(degrees)
    if values.dtype == object and all(type(value) is int for value in values.flat):
        values = np.asarray(np.clip(values, -(2**62), 2**62), dtype=np.int64)
    if values.dtype.kind not in "iuf":
        raise TypeError(
            f"{name} must be a whole number, or one for each node, not {quote(degrees):.60}."
        )
    if values.ndim > 0 and values.shape != labels.shape:
        raise ValueError(
            f"{name} has shape {values.shape}, but must be one number or one for each of the "
            f"{len(labels):,} nodes. {advice}".rstrip()
        )
    if (invalid := ~np.isfinite(values) | (values < 0) | (values != np.floor(values))).any():
        where = f" for node {quote(labels[invalid][0])}" if values.ndim else ""
        raise ValueError(
            f"{name} must be a whole number of at least 0, not {quote(values[invalid][0])}{where}."
        )
    # No node can reach this degree, so capping there changes nothing and avoids overflow.
    beyond = (len(labels) if most is None else most) + 1
    return np.full(len(labels), np.minimum(values.astype(np.float64), beyond), np.int64)


def out_and_in(degrees: DegreeLike, n_nodes: int) -> list[DegreeLike]:
    """Directed degrees as those out and those in. One number for a node serves for both."""
    if isinstance(degrees, Mapping) and all(np.shape(each) == (2,) for each in degrees.values()):
        return [{label: both[way] for label, both in degrees.items()} for way in (0, 1)]
    if is_from(degrees, "pandas", "DataFrame") and degrees.shape[1] == 2:
        columns = [each for _, each in degrees.items()]
        return columns[::-1] if _INCOMING.fullmatch(str(degrees.columns[0])) else columns
    return [*np.transpose(degrees)] if np.shape(degrees) == (n_nodes, 2) else [degrees] * 2


def _by_label(name: str, degrees: Any, labels: Labels) -> Any:
    import pandas as pd

    keys = pd.Index(list(degrees.keys()), tupleize_cols=False)
    if not keys.is_unique:
        raise ValueError(f"{name} names these nodes twice: {list_some(keys[keys.duplicated()])}.")
    require_rows(labels, named := as_labels(keys), name)
    positions = find_rows(named, labels)
    if (positions < 0).any():
        raise ValueError(
            f"{name} has no value for these nodes: {list_some(labels[positions < 0])}."
        )
    values = [np.nan if each is None or each is pd.NA else each for _, each in degrees.items()]
    return np.array(values)[positions]
