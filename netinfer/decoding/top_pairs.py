"""The pairs of highest score. Those that tie are spread over the nodes."""

from dataclasses import replace

import numpy as np

from _netinfer.decoding.floor import above_floor, draw_lots
from _netinfer.decoding.spread import take_in_order
from netinfer.core.pairs import NO_PAIRS, degrees_of, pairs_from_keys
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import PairGrid
from netinfer.decoding.decoder import Decoder

_BYTES_PER_PAIR = 160
_LAST_LOT = 2**64 - 1
# Of the pairs that tie for last place, a random few for each wanted one are enough to spread.
_TIES_PER_PAIR, _FEW_TIES = 4, 2**18
# A round under degree limits grows until sorting its leaders costs as much as the scan.
_SCANNED_PER_SORTED, _LARGEST_ROUND = 128, 2**22


def top_pairs(decoder: Decoder, count: int, room: Integers | None = None) -> Integers:
    """The best `count` unknown pairs, or all that there are, best first.

    With `room`, node u can be in `room[u]` of them, and the pairs of a full node are passed over.
    """
    known = decoder.known
    degrees = degrees_of(known.edges, known.n_nodes)
    left = np.full(known.n_nodes, count) if room is None else room.copy()
    chosen, size = NO_PAIRS, count if room is None else 4 * count
    while len(chosen) < count:
        leaders = Leaders(decoder, size)
        for found in decoder.scan(leaders.pick, left > 0):
            leaders.add(*found)
        chosen = np.vstack([chosen, leaders.take(count - len(chosen), degrees, left)])
        if room is None or leaders.has_all:
            break
        # The leaders were used up at nodes that are now full, so scan the others again.
        edges = known.space.unique(np.vstack([known.edges, chosen]))
        decoder = replace(decoder, known=replace(known, edges=edges))
        size = max(size, min(2 * size, known.space.n_pairs // _SCANNED_PER_SORTED, _LARGEST_ROUND))
    return chosen


class Leaders:
    """The best `size` pairs of the blocks so far, and some of those that tie with the last."""

    def __init__(self, decoder: Decoder, size: int) -> None:
        self._scores, self._space, self._size = decoder.scores, decoder.known.space, size
        n_held = min(size, self._space.n_pairs)
        require_memory(
            _BYTES_PER_PAIR * n_held, f"Ranking {n_held:,} pairs", "Ask for fewer edges."
        )
        self._keys, self._values = [np.empty(0, np.int64)], [np.empty(0)]
        self._n_held, self._capacity = 0, 2 * size + 1024
        # The scores that tie for last place, and the last lot among those that is kept.
        self._floor = np.finfo(np.float64).min, -np.inf, _LAST_LOT

    @property
    def has_all(self) -> bool:
        """Whether no pair has been dropped."""
        return self._floor[1] == -np.inf

    def pick(self, grid: PairGrid, scores: Floats) -> tuple[Integers, Floats]:
        """The part of a block that is worth adding. Any thread may call this."""
        space = self._space
        return above_floor(
            scores, grid.rows, grid.columns, space.n_nodes, space.directed, *self._floor
        )

    def add(self, keys: Integers, values: Floats) -> None:
        self._keys.append(keys)
        self._values.append(values)
        self._n_held += len(keys)
        if self._n_held > self._capacity:
            self._prune()

    def take(self, count: int, degrees: Integers, room: Integers) -> Integers:
        """The first `count` that there is `room` for. It and `degrees` are kept up to date."""
        self._prune()
        (keys,), (values,) = self._keys, self._values
        order = np.argsort(-values)
        stops = self._scores.run_stops(values[order])
        keys = keys[order]
        if len(stops) < len(keys):
            runs = np.repeat(np.arange(len(stops)), np.diff(stops, prepend=0))
            by_key = np.argsort(keys)
            keys = keys[by_key[np.argsort(runs[by_key], kind="stable")]]
        pairs = pairs_from_keys(keys, self._space.n_nodes)
        return pairs[take_in_order(pairs, stops, degrees, room, count)]

    def _prune(self) -> None:
        """What is left depends on the pairs alone, and not on when earlier prunings came."""
        keys, values = np.concatenate(self._keys), np.concatenate(self._values)
        if len(keys) > self._size:
            last = np.partition(values, -self._size)[-self._size]
            margin = self._scores.rounding(last)
            low, high, last_lot = last - margin, last + margin, _LAST_LOT
            tied = np.flatnonzero((values >= low) & (values <= high))
            is_kept = values > high
            lots = draw_lots(keys[tied])
            if len(tied) >= (most := max(_TIES_PER_PAIR * self._size, _FEW_TIES)):
                last_lot = int(np.partition(lots, most - 1)[most - 1])
            is_kept[tied[lots <= last_lot]] = True
            keys, values, self._floor = keys[is_kept], values[is_kept], (low, high, last_lot)
        self._keys, self._values = [keys], [values]
        self._n_held, self._capacity = len(keys), max(2 * len(keys), self._capacity)
