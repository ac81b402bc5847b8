"""Match the labels in a network file to the nodes, however each was typed."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from netinfer.core.edge_table import EdgeTable
from netinfer.core.labels import as_labels

_NEEDLESS_DECIMAL = re.compile(r"\A(\d+)\.0\Z")


def loosely(label: str) -> str:
    """What two ways of typing one label share: `Ann  Lee` and `ann lee`, or `7.0` and `7`."""
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).replace("’", "'")
    return _NEEDLESS_DECIMAL.sub(r"\1", text)


class NodeLabels(Collection[str]):
    """The nodes' labels as text, in any spelling, unless spelling tells two of them apart."""

    def __init__(self, nodes: Iterable[object]) -> None:
        self._labels = frozenset(map(str, nodes))

    def __contains__(self, label: object) -> bool:
        return self._find(str(label)) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    def respell(self, ties: EdgeTable) -> EdgeTable:
        """The ties with their labels as the nodes spell them, and a note of each change."""
        if not self._labels or self._labels.issuperset(ties.nodes):
            return ties
        # A file that lists its nodes, and has both `a` and `A`, means two.
        taken = set(ties.nodes) if ties.has_every_node else set()
        changes = {}
        for label in ties.nodes:
            if (found := self._find(label)) not in (None, label) and found not in taken:
                changes[label] = found
                taken.update([found] if ties.has_every_node else [])
        if not changes:
            return ties
        shown = ", ".join(f"{odd!r} as {usual!r}" for odd, usual in list(changes.items())[:3])
        note = f"Labels read as the nodes spell them: {len(changes):,}, such as {shown}."
        respelled = np.array([changes.get(label, label) for label in ties.nodes], dtype=object)
        positions, labels = pd.factorize(respelled)
        return replace(
            ties, nodes=as_labels(labels), pairs=positions[ties.pairs], notes=[*ties.notes, note]
        )

    def _find(self, label: str) -> str | None:
        if label in self._labels:
            return label
        return self._by_loose_spelling.get(loosely(label)) if self._labels else None

    @cached_property
    def _by_loose_spelling(self) -> dict[str, str]:
        found = {loosely(label): label for label in self._labels}
        return found if len(found) == len(self._labels) else {}
