"""A fit, in words."""

import numpy as np

from netinfer.completion.edge_lists import count_unlucky_nodes
from netinfer.completion.pair_table import PairTable
from netinfer.completion.scored import Scored
from netinfer.completion.training import TrainingPairs, find_seen_nodes
from netinfer.core.known import KnownRows
from netinfer.core.network import Network
from netinfer.core.types import Floats

_MOST_ATTRIBUTES = 6
_FEW_EDGES = 30
_FEW_NODES = 40
_DECODINGS = {
    "top_pairs": "the top pairs",
    "predicted_degrees": "by b-matching within the predicted degrees",
    "degrees": "by b-matching to the given degrees",
    "degree_target": "by b-matching to the quantiles of the degree distribution",
    "degree_prior": "by b-matching under the prior on degrees",
    "tree": "which make the likeliest spanning tree",
    "cliques": "which make a union of cliques",
}


def describe_training(known: KnownRows, training: TrainingPairs, missing: float) -> list[str]:
    n_seen = int(find_seen_nodes(training.known).sum())
    basis = (
        "attributes and by who named them"
        if training.known.respondents.any()
        else "attributes alone"
    )
    lines = [
        f"Known: {len(known.edges):,} edges and {known.n_non_edges:,} non-edges. Seen nodes: "
        f"{n_seen:,}. New nodes, judged by their {basis}: {known.n_nodes - n_seen:,}."
    ]
    if training.is_edge_list:
        reason = "Too few non-edges for a fair sample" if known.n_non_edges else "No non-edges"
        unnamed = "new, not isolated" if training.covers_named_only else "seen, not new"
        lines.append(
            f"{reason} were stated, so it was assumed that {100 * missing:.3g}% of the edges among "
            "the seen nodes are missing, at random, and that a node with no known edge is "
            f"{unnamed}."
        )
        if training.covers_named_only and (n_few := round(count_unlucky_nodes(training, missing))):
            lines.append(
                f"About {n_few:,} of the new nodes would lack a known edge by mere chance, so new "
                "nodes are expected to have fewer edges than others."
            )
    elif n_unused := len(known.edges) - len(training.known.edges):
        lines.append(f"Edges that leave the survey, kept but not learned from: {n_unused:,}.")
    elif len(known.non_edges):
        lines.append(
            "It was assumed that edges are as common in unknown pairs as in known ones. If a few "
            "non-edges were drawn for each edge, leave them out."
        )
    if known.had_weights:
        lines.append("The weights of the known edges were not used: every edge counts alike.")
    if len(training.known.edges) < _FEW_EDGES:
        lines.append("With so few known edges, the probabilities and the figures below are rough.")
    return lines


def describe_shortfall(table: PairTable, shares: Floats) -> str:
    return (
        f"Among the attributes of pairs, the unknown pairs lack {table.name(shares > 0)} far more "
        f"often than the known ones, so up to {100 * shares.max():.3g}% of those cells were hidden "
        "while the model learned."
    )


def describe_validation(scored: Scored) -> list[str]:
    fit, lines = scored.fit, []
    for nodes, (precision, by_distance, base_rate) in fit.validation.iterrows():
        peer = "" if np.isnan(by_distance) else f"distance alone {by_distance:.3g}, "
        if not np.isnan(precision):
            lines.append(
                f"Held-out average precision for {nodes}: {precision:.3g} ({peer}base rate "
                f"{base_rate:.3g})."
            )
    if not scored.nodes.has_attributes:
        lines.append("There are no attributes, so only the known edges speak for a pair.")
    elif not fit.attributes_predict and np.sum(~scored.model.evidence.is_new) < _FEW_NODES:
        lines.append(
            "The attributes predict nothing that so few seen nodes can prove. They are still used, "
            "since a real effect can go unnoticed."
        )
    elif not fit.attributes_predict:
        lines.append(
            "The attributes predict nothing: for held-out nodes they did no better than chance "
            "might. Any lead over the base rate is owed to luck or to the known edges, such as a "
            "hub's, so the partners of new nodes are guesses."
        )
    elif len(fit.importances):
        lines.append("Attributes that mattered:")
        for attribute, effect, share in fit.importances[:_MOST_ATTRIBUTES].to_numpy():
            lines.append(f"  {attribute}: {effect} ({share:.0%})")
    return lines


def describe_decoding(predicted: Network, decoding: str) -> str:
    return (
        f"Predicted {len(predicted.edges):,} edges, {_DECODINGS[decoding]}. About "
        f"{np.sum(predicted.scores):,.0f} of them should be right."
    )
