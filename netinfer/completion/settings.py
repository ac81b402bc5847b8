"""Checks on the completer's parameters and input, and what they settle."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netinfer.completion.pair_table import PairTable
from netinfer.completion.training import TrainingPairs, in_group_with_edges
from netinfer.core.degrees import out_and_in
from netinfer.core.distribution import DegreeDistribution
from netinfer.core.errors import option, quote
from netinfer.core.known import KnownRows
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import NO_PAIRS
from netinfer.core.resources import require_memory
from netinfer.core.surveys import doubt_about_unnamed, fair_sample
from netinfer.core.types import Floats, Integers
from netinfer.core.validation import check_choice, check_count, check_flag, check_number
from netinfer.decoding.distribution import Degrees, check_degrees
from netinfer.decoding.families import SHAPES

_BYTES_PER_EDGE, _BYTES_PER_NODE = 1500, 10_000
_NOTABLE_SHORTFALL = 0.05


def check(params: Mapping[str, Any]) -> None:
    if not 0 < check_number("missing", params["missing"]) < 1:
        raise ValueError(
            f"missing must lie between 0 and 1, not at {params['missing']}. If no edge is missing "
            "among some nodes, say that they were surveyed."
        )
    if not isinstance(params["new_nodes"], bool | np.bool_ | None):
        raise TypeError(f"new_nodes must be True, False or None, not {quote(params['new_nodes'])}.")
    check_flag("directed", params["directed"])
    if isinstance(params["n_edges"], str):
        check_choice("n_edges", params["n_edges"], ["all"])
    elif params["n_edges"] is not None:
        check_count("n_edges", params["n_edges"])
    for name, choices in {"attribute_kernel": ["precomputed"], "structure": SHAPES}.items():
        if params[name] is not None:
            check_choice(name, params[name], choices)
    if params["structure"] is not None:
        SHAPES[params["structure"]](params["directed"])  # It refuses a direction.
    given = [
        option(name) for name in ("degrees", "n_edges", "structure") if params[name] is not None
    ]
    if len(given) > 1:
        raise ValueError(f"{given[0]} and {given[1]} each settle the edges, so pass only one.")


def degrees_for(degrees: Any, known: KnownRows) -> Degrees:
    """`degrees`, checked against the known pairs. With a direction, there are two columns."""
    space = known.space
    if isinstance(degrees, DegreeDistribution) and (space.directed or space.n_first is not None):
        raise ValueError(
            "A degree distribution is for an undirected network of one side. Give each node's "
            "degree instead."
        )
    if degrees is None or not space.directed:
        return check_degrees(degrees, space.labels, *known.degree_range())
    both = out_and_in(degrees, space.n_nodes)
    checked: Any = [
        check_degrees(each, space.labels, *known.degree_range(incoming=way))
        for each, way in zip(both, (False, True), strict=True)
    ]
    return np.column_stack(checked)


def has_new_nodes(known: KnownRows, given: bool | None, missing: float, degrees: Degrees) -> bool:
    """Whether the nodes that a plain edge list never names are new."""
    if given is not None or not len(known.edges) or fair_sample(known):
        return bool(given)
    listed = known.take(np.flatnonzero(in_group_with_edges(known)))
    if not (doubt := doubt_about_unnamed(listed, missing)):
        return False
    if degrees is None:
        raise ValueError(
            f"{doubt} If those nodes are new, and their edges are to be found, pass "
            f"{option('new_nodes', True)}. If the list covers them, so that they have few or "
            f"no edges, pass {option('new_nodes', False)}."
        )
    if isinstance(degrees, DegreeDistribution):
        degrees = degrees.quantiles(known.n_nodes)
    n_isolated = np.count_nonzero(~degrees.reshape(known.n_nodes, -1).any(axis=1))
    return bool(known.n_nodes - len(np.unique(known.edges)) > 2 * n_isolated)


def require_both_outcomes(training: TrainingPairs) -> None:
    if not len(training.known.edges):
        raise ValueError(
            "No edge is known, so there is nothing to learn from. To infer a network from "
            "attributes alone, use NetHSIC or match_points."
        )
    # Of just two nodes, the only non-edge would be their edge in reverse.
    is_one_pair = training.is_edge_list and np.count_nonzero(training.known.surveyed) < 3
    if is_one_pair or not training.known.n_non_edges:
        raise ValueError(
            "The nodes that have a known edge are all linked to each other, so there is no "
            "non-edge to learn from. Give more edges, or the nodes that were surveyed."
        )


def require_room(known: KnownRows, n_models: int = 1) -> None:
    require_memory(
        n_models * (_BYTES_PER_EDGE * len(known.edges) + _BYTES_PER_NODE * known.n_nodes),
        f"Learning from {len(known.edges):,} edges among {known.n_nodes:,} nodes",
        "Complete a part of the network at a time.",
    )


def warn_of_shortfall(table: PairTable, known: KnownRows, usual: Floats) -> None:
    """`usual` is the coverage that the model learned from."""
    if (is_short := table.shortfall(known, usual) > _NOTABLE_SHORTFALL).any():
        warnings.warn(
            f"In pair_attributes, far more of these pairs lack {table.name(is_short)} than in the "
            "fit, so their probabilities may be far off. Fit a model to these nodes, or one "
            "without those attributes.",
            stacklevel=4,
        )


def check_rows(pairs: NDArray[Any], space: PairSpace) -> Integers:
    """Pairs of rows of the two sides' tables, as rows of the space."""
    if pairs.size == 0:
        return NO_PAIRS
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise ValueError(
            "pairs must be a (k, 2) array of row numbers, as X.index.get_indexer gives for labels."
        )
    for rows, side, name in zip(pairs.T, space.sides, ("first", "second"), strict=True):
        if rows.min() < 0 or rows.max() >= side.stop - side.start:
            raise ValueError(
                f"The {name} column of pairs must hold row numbers from 0 to "
                f"{side.stop - side.start - 1}."
            )
    return np.asarray(pairs.astype(np.int64) + np.array([0, space.sides[1].start]))
