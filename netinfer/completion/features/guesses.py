"""Likely edges of the new nodes, as weights, so that paths and walks reach those nodes too."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from netinfer.completion.features.base import scaled, unit_rows
from netinfer.completion.features.similar import Likeness
from netinfer.completion.features.walks import smoothed
from netinfer.core.known import KnownRows
from netinfer.core.pairs import adjacency_of, unique_pairs
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import PairList, in_pieces

# A new node is guessed to have so many edges, spread over its similar nodes by their cosines.
_SHARPNESS, _LEAST_SHARE, _GUESSES = 8, 0.02, 1.5
_LEAST_VOTE = 0.1
_AT_ONCE = 4096


def guesses(known: KnownRows, is_new: Booleans, likeness: Likeness) -> sparse.csr_array:
    """A symmetric matrix, with no entry for a known pair."""
    shape = (known.n_nodes,) * 2
    if not is_new[likeness.pairs[:, 0]].any():
        return sparse.csr_array(shape)
    links = adjacency_of(unique_pairs(known.edges, known.n_nodes), known.n_nodes)
    guess = _with_similar_nodes if known.space.n_first is None else _with_their_partners
    pairs, weights = map(np.concatenate, zip(*guess(links, is_new, likeness), strict=True))
    is_open = np.isnan(known.status(known.space.canonical(pairs)))
    guessed = sparse.csr_array((weights[is_open], pairs[is_open].T.astype(np.int32)), shape)
    return sparse.csr_array(guessed + guessed.T)


def _with_similar_nodes(
    links: sparse.csr_array, is_new: Booleans, likeness: Likeness
) -> Iterator[tuple[Integers, Floats]]:
    is_guessed = is_new[likeness.pairs[:, 0]]
    pairs = likeness.pairs[is_guessed].astype(np.int64)
    (rows,) = map(unit_rows, smoothed(links + likeness.links, likeness.start, [2]))
    cosines = [PairList(*piece.T).inner(rows, rows) for piece in in_pieces(pairs, _AT_ONCE)]
    odds = np.exp(_SHARPNESS * (np.concatenate(cosines) + likeness.similarities[is_guessed]))
    shares = odds / np.bincount(pairs[:, 0], odds)[pairs[:, 0]]
    yield pairs[shares > _LEAST_SHARE], _GUESSES * shares[shares > _LEAST_SHARE]


def _with_their_partners(
    links: sparse.csr_array, is_new: Booleans, likeness: Likeness
) -> Iterator[tuple[Integers, Floats]]:
    """With two sides, a node cannot join its similar nodes, so it takes a vote of the seen ones."""
    for nodes in in_pieces(np.flatnonzero(is_new), _AT_ONCE):
        voters = scaled(likeness.votes[0][nodes], columns=~is_new)
        votes = (scaled(voters, 1 / np.maximum(voters.sum(axis=1), 1e-100)) @ links).tocoo()
        is_kept = votes.data >= _LEAST_VOTE
        yield np.column_stack([nodes[votes.row[is_kept]], votes.col[is_kept]]), votes.data[is_kept]
