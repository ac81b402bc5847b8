"""Match the labels in a network file to the nodes, however each was typed."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

#: A whole number as R or NumPy may write it. Without the plus sign, `2310009E13` is a gene.
_SCIENTIFIC = re.compile(r"\d(?:\.\d{1,20})?e\+[01]\d")
_NEEDLESS_DECIMAL = re.compile(r"\A(\d+)\.0+\Z")


def in_full(label: str) -> str:
    """`1e+05` as `100000`. Any other label stays as it is."""
    is_whole = _SCIENTIFIC.fullmatch(label) and Decimal(label) % 1 == 0
    return str(int(Decimal(label))) if is_whole else label


def loosely(label: str) -> str:
    """What two ways of typing one label share: `Ann  Lee` and `ann lee`, or `7.0` and `7`."""
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).replace("’", "'")
    return _NEEDLESS_DECIMAL.sub(r"\1", in_full(text))


class NodeLabels:
    """The nodes' labels as text, in any spelling, unless spelling tells two of them apart."""

    def __init__(self, nodes: Iterable[object]) -> None:
        self.exact = frozenset(map(str, nodes))

    def __contains__(self, label: object) -> bool:
        return self.find(str(label)) is not None

    def __len__(self) -> int:
        return len(self.exact)

    def find(self, label: str) -> str | None:
        """The label as its node spells it."""
        if label in self.exact:
            return label
        return self._by_loose_spelling.get(loosely(label)) if self.exact else None

    @cached_property
    def _by_loose_spelling(self) -> dict[str, str]:
        found = {loosely(label): label for label in self.exact}
        return found if len(found) == len(self.exact) else {}
