"""Checks on parameters."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

from netinfer.core.errors import ParameterTypeError, list_some, option, quote


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`; else say what would be."""
    if isinstance(value, str) and value in choices:
        return value
    near = get_close_matches(str(value).lower(), list(choices), n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise ValueError(
        f"Unknown {option(name)} {quote(value)}: choose from {list_some(choices, 30)}.{hint}"
    )


def check_count(name: str, value: object, *, minimum: int = 0) -> int:
    """Return `value` if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ParameterTypeError(f"{option(name)} must be a whole number, not {quote(value)}.")
    if int(value) < minimum:
        raise ValueError(f"{option(name)} must be at least {minimum}, not {value}.")
    return int(value)


def check_flag(name: str, value: object) -> bool:
    """Return `value` if it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise ParameterTypeError(f"{option(name)} must be True or False, not {quote(value)}.")
    return bool(value)


def check_number(name: str, value: object, *, minimum: float = -np.inf) -> float:
    """Return `value` if it is a finite number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ParameterTypeError(f"{option(name)} must be a number, not {quote(value)}.")
    number = float(value)
    if not np.isfinite(number):
        raise ValueError(f"{option(name)} must be finite, not {number}.")
    if number < minimum:
        raise ValueError(f"{option(name)} must be at least {minimum:g}, not {number:g}.")
    return number


def check_parameters(
    name: str, parameters: object, accepted: Collection[str] | None
) -> dict[Any, Any]:
    """Return a mapping of extra parameters as a dict, if its keys are `accepted` (None: any)."""
    if parameters is None:
        return {}
    if not isinstance(parameters, Mapping):
        raise ParameterTypeError(
            f"{option(name)} must map names to values, not be {quote(parameters)}."
        )
    if accepted is not None and (unknown := [key for key in parameters if key not in accepted]):
        takes = f"only {list_some(accepted)}" if accepted else "none"
        raise ValueError(
            f"{option(name)} holds {list_some(unknown)}, but this choice takes {takes}."
        )
    return dict(parameters)


def check_seed(random_state: object) -> np.random.Generator:
    """A generator from a seed, a NumPy generator of either kind, or None."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_count("random_state", random_state))
