"""What a list of known pairs says of the pairs, and the nodes, that it leaves out."""

import numpy as np
from scipy.special import pdtrc

from netinfer.core.known import KnownRows
from netinfer.core.pairs import degrees_of

#: The share of its edges that a plain edge list is taken to lack, unless the user knows better.
USUAL_MISSING = 0.1
_MARGIN = 1.5
_TOO_UNLIKELY = 0.005


def fair_sample(known: KnownRows) -> KnownRows | None:
    """The known pairs among which edges are as common as in the network; None for a plain list.

    Edges teach nothing about the density unless non-edges were sought beside them.
    """
    is_covered = known.covers(known.edges)
    if known.n_non_edges and _has_enough_non_edges(known, int(np.count_nonzero(~is_covered))):
        return known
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
