"""What a list of known pairs says of the pairs, and the nodes, that it leaves out."""

import numpy as np
from scipy.special import pdtrc

from netinfer.core.known import KnownRows
from netinfer.core.pairs import adjacency_of, degrees_of, unique_pairs
from netinfer.core.types import Integers

#: The share of its edges that a plain edge list is taken to lack, unless the user knows better.
USUAL_MISSING = 0.1
_MARGIN = 1.5
_TOO_UNLIKELY = 0.005
_N_WALKS = 20_000
# A bias counts if it is at least this factor, and so many standard deviations.
_SURE_BIAS, _SLIGHT_BIAS = (1.25, 5), (1.05, 2)


def fair_sample(known: KnownRows) -> KnownRows | None:
    """The known pairs among which edges are as common as in the network; None for a plain list.

    Edges teach nothing about the density unless non-edges were sought beside them.
    """
    is_covered = known.covers(known.edges)
    if known.n_non_edges and _has_enough_non_edges(known, int(np.count_nonzero(~is_covered))):
        return None if _favours_edges(known) else known
    survey = KnownRows.of(known.space, known.edges[is_covered]).covering(
        known.surveyed, known.respondents
    )
    return survey if survey.n_non_edges and is_covered.mean() >= 0.5 else None


def doubt_about_unnamed(known: KnownRows, missing: float = USUAL_MISSING) -> str:
    """What to say if a plain list leaves out far more nodes than missing edges explain; else "".

    Those nodes may be new or isolated, and only the user knows which.
    """
    degrees = degrees_of(known.edges, known.n_nodes)
    n_unnamed, n_once, n_twice = np.bincount(degrees, minlength=3)[:3].tolist()
    odds = missing / (1 - missing)
    by_loss = n_once * odds + n_twice * odds**2
    # A thin sample leaves nodes out by chance, as Poisson's law and Chao's bound foretell. If the
    # bound is far too high, the degrees are too even to have come about that way.
    bound = n_once**2 / (2 * n_twice + 2)
    by_chance = min(len(degrees) * np.exp(-degrees.mean()), bound) if bound < 4 * n_unnamed else 0
    explained = max(by_loss, by_chance)
    if not n_unnamed or pdtrc(n_unnamed - 1, _MARGIN * explained + 0.5) >= _TOO_UNLIKELY:
        return ""
    return (
        f"The known edges leave out {n_unnamed:,} of the {len(degrees):,} nodes, and missing edges "
        f"would explain only about {explained:,.0f}."
    )


def _has_enough_non_edges(known: KnownRows, n_edges: int) -> bool:
    """Whether the listed non-edges could come from the same inquiry as the edges listed by name.

    A few forbidden pairs, or one random non-edge per edge, could not: read as a fair sample, they
    would say that at least half of all pairs are edges.
    """
    if len(known.non_edges) >= 1.5 * n_edges:
        return True
    listed = np.vstack([known.edges[~known.covers(known.edges)], known.non_edges])
    named = degrees_of(listed, known.n_nodes) > 0
    n_listable = known.space.count(
        lambda pairs: named[pairs].all(axis=1) & ~known.covers(pairs),
        named,
        known.surveyed,
        known.respondents,
    )
    return len(known.non_edges) > (n_listable - n_edges) / 5


def _favours_edges(known: KnownRows) -> bool:
    """Whether edges were sought more than non-edges, as when a few of those are drawn per edge.

    Two nodes with a neighbour in common often have an edge. In a fair sample, their pair is still
    no likelier to be known than that of two with a non-neighbour in common, or of any two hubs.
    """
    if known.has_cover or not len(known.edges):
        return False
    rng = np.random.default_rng(0)
    near, far = (_walk_ends(known, pairs, rng) for pairs in (known.edges, known.non_edges))
    shuffled = np.column_stack([near[:, 0], rng.permutation(near[:, 1])])
    share, *controls = (
        (np.count_nonzero(~np.isnan(known.status(pairs))) + 0.5) / (len(pairs) + 1)
        for pairs in (near, far, shuffled[known.space.allows(*shuffled.T)])
    )
    # Exactly so many non-edges per edge seldom happen by chance, so less evidence will do.
    is_per_edge = not len(known.non_edges) % len(known.edges)
    factor, z_score = _SLIGHT_BIAS if is_per_edge else _SURE_BIAS
    usual = controls[0] if is_per_edge else max(controls)
    found, expected = len(known.space.unique(near)) * np.array([share, usual])
    return bool(found > max(factor * expected, expected + z_score * expected**0.5))


def _walk_ends(known: KnownRows, pairs: Integers, rng: np.random.Generator) -> Integers:
    """The ends of random walks along `pairs`: of two steps or, between two sides, of three."""
    links = adjacency_of(unique_pairs(pairs, known.n_nodes), known.n_nodes)
    walks = [rng.choice(links.indices, _N_WALKS).astype(np.int64)]
    for _ in range(2 if known.space.n_first is None else 3):
        steps = rng.integers(links.indptr[walks[-1]], links.indptr[walks[-1] + 1])
        walks.append(links.indices[steps].astype(np.int64))
    goes_on = np.all(np.not_equal(walks[2:], walks[:-2]), axis=0)
    return np.column_stack([walks[0], walks[-1]])[goes_on]
