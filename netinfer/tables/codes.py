"""Spot the columns of numbers that may be codes for categories. Only their owner can know."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

_GROUPING = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|code|no|nr|number|zip|postcode|dorm(?:itory)?|house|household|room"
    r"|school|class|major|department|dept|office|team|group|district|county|region|village)\.?)"
    r"|.*[a-z](?:I[dD]|Code)"
)


def may_be_codes(name: str, values: NDArray[Any]) -> bool:
    """Whether whole numbers repeat as codes do. Two codes work as well as numbers."""
    if values.dtype.kind not in "if" or (np.modf(values[:20])[0] > 0).any():
        return False
    levels, counts = np.unique(values[np.abs(values) < 2**53], return_counts=True)
    if not 2 < len(levels) <= counts.sum() / 2 or (levels % 1).any():
        return False
    is_few = levels[0] >= 0 and levels[-1] <= 9 and len(levels) <= len(values) / 3
    if is_few or _GROUPING.fullmatch(name):
        return True
    # A quantity is about as common as the next one up or down. A dormitory's number is not.
    steps = np.diff(levels).astype(np.int64)
    touches = steps == np.gcd.reduce(steps)
    beside = np.maximum(np.append(counts[1:] * touches, 0), np.append(0, counts[:-1] * touches))
    spikes = counts[1:][counts[1:] > 3 * beside[1:] + 3]  # The lowest is often a common 0.
    return len(spikes) > 2 and 4 * spikes.sum() > counts[1:].sum()
