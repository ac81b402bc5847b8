"""Exceptions, and help with the wording of their messages."""

from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from itertools import islice

import numpy as np

#: The command line sets this to spell a parameter, and its value, as the option that sets it.
option_spelling: ContextVar[Callable[..., str | None]] = ContextVar("option_spelling")


class InfeasibleError(ValueError):
    """No network meets the constraints.

    Parameters
    ----------
    message : str
    nodes : sequence of labels
        The nodes at fault, which are kept as `nodes`.

    Examples
    --------
    >>> try:
    ...     netinfer.match_points([[0], [1], [2]], 3)
    ... except netinfer.InfeasibleError as error:
    ...     print(len(error.nodes))
    3
    """

    def __init__(self, message: str, nodes: Iterable[object] = ()) -> None:
        super().__init__(message)
        self.nodes = tuple(nodes)


class ParameterTypeError(TypeError, ValueError):
    """A parameter's value is of the wrong type. Unlike other type errors, it is bad input."""


def quote(value: object) -> str:
    """A value as its owner would type it: `3`, never `np.int64(3)`."""
    return repr(value.item() if isinstance(value, np.generic) else value)


def option(name: str, *value: object) -> str:
    """A parameter, with a value if one is given, as the caller would type it."""
    spell = option_spelling.get(None)
    return (spell and spell(name, *value)) or "=".join([name, *map(quote, value)])


def list_some(values: Collection[object], limit: int = 6) -> str:
    """The first few values, and how many more there are."""
    shown = ", ".join(map(quote, islice(values, limit)))
    return shown if len(values) <= limit else f"{shown} and {len(values) - limit:,} more"


def require_two_nodes(n_nodes: int, name: str) -> None:
    if n_nodes < 2:
        raise ValueError(f"A network needs at least two nodes, but {name} has {n_nodes}.")
