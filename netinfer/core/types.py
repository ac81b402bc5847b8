"""Type aliases."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
#: Row numbers as the compiled b-matching code takes them.
Indices: TypeAlias = NDArray[np.int32]
AnyIntegers: TypeAlias = Integers | Indices
Booleans: TypeAlias = NDArray[np.bool_]
#: One label per node: row numbers, or an object array of whatever the user's table held.
Labels: TypeAlias = NDArray[Any]
#: Floats, machine integers, or Python integers of any size.
Numbers: TypeAlias = NDArray[Any]
#: An array, a SciPy sparse matrix or a data frame, with one row per node.
Table: TypeAlias = Any
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
