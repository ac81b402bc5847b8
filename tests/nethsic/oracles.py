"""Naive recomputation, straight from the definitions. Nothing here uses netinfer."""

from itertools import combinations

import numpy as np
import scipy.linalg


def adjacency_of(edges, n):
    adjacency = np.zeros((n, n))
    for u, v in edges:
        adjacency[u, v] = adjacency[v, u] = 1
    return adjacency


def distances_and_counts(adjacency):
    """A walk of the least possible length is a shortest path."""
    n = len(adjacency)
    distances, counts, walks = np.full((n, n), np.inf), np.zeros((n, n)), np.eye(n)
    for length in range(n):
        is_new = (walks > 0) & np.isinf(distances)
        if not is_new.any():
            break
        distances[is_new], counts[is_new] = length, walks[is_new]
        walks = (walks * is_new) @ adjacency
    return distances, counts


def betweenness(adjacency):
    distances, counts = distances_and_counts(adjacency)
    on_route = distances[:, :, None] + distances[None, :, :] == distances[:, None, :]
    shares = on_route * counts[:, :, None] * counts[None] / np.maximum(counts, 1)[:, None, :]
    inside = 1 - np.eye(len(adjacency))
    return np.einsum("svt,sv,vt->v", shares, inside, inside)


def node_kernel(adjacency, name, a=2, p=1, sigma=1):
    n, degrees = len(adjacency), adjacency.sum(axis=1)
    identity = np.eye(n)
    if name in ("closeness", "shortest_path"):
        distances = np.nan_to_num(distances_and_counts(adjacency)[0], posinf=0)
    elif name in ("p_step", "regularized_laplacian", "diffusion", "inverse_cosine"):
        inverse_root = np.array([degree**-0.5 if degree else 0 for degree in degrees])
        normalised = np.diag(inverse_root) @ (np.diag(degrees) - adjacency) @ np.diag(inverse_root)
    return {
        "laplacian": lambda: np.diag(degrees) - adjacency,
        "random_walk": lambda: (2 * n - 2) * identity - np.diag(degrees) + adjacency,
        "common_neighbors": lambda: adjacency @ adjacency,
        "degree": lambda: np.outer(degrees, degrees),
        "degree_delta": lambda: 1.0 * (degrees[:, None] == degrees),
        "closeness": lambda: np.outer(distances.sum(1), distances.sum(1)) / (n - 1) ** 2,
        "betweenness": lambda: np.outer(*[betweenness(adjacency)] * 2),
        "shortest_path": lambda: distances @ distances.T,
        "p_step": lambda: np.linalg.matrix_power(a * identity - normalised, p),
        "regularized_laplacian": lambda: np.linalg.inv(identity + sigma**2 * normalised),
        "diffusion": lambda: scipy.linalg.expm(-(sigma**2) / 2 * normalised),
        "inverse_cosine": lambda: scipy.linalg.cosm(np.pi / 4 * normalised),
    }[name]()


def centred(gram):
    centring = np.eye(len(gram)) - 1 / len(gram)
    return centring @ gram @ centring


def trace(gram, edges, name, **parameters):
    """tr(K L), for a K that is already centred."""
    return np.sum(gram * node_kernel(adjacency_of(edges, len(gram)), name, **parameters))


def hsic(gram, edges, name, **parameters):
    return trace(centred(gram), edges, name, **parameters) / (len(gram) - 1) ** 2


def is_best_move(gram, edges, pairs, move, name):
    """Whether toggling `move` gives the greatest trace, and comes first among the pairs that do."""
    traces = np.array([trace(gram, set(edges) ^ {pair}, name) for pair in pairs])
    tied = np.array(pairs)[traces >= traces.max() - 1e-10 * (1 + np.abs(traces).max())]
    sign, degrees = -1 if move in edges else 1, adjacency_of(edges, len(gram)).sum(axis=1)
    if name in ("closeness", "betweenness", "shortest_path"):  # These drop the features' signs.
        values, vectors = np.linalg.eigh(gram)
        gram = vectors * np.abs(values) @ vectors.T
    distances = sign * (gram[tied, tied].sum(axis=1) - 2 * gram[tied[:, 0], tied[:, 1]])
    tied = tied[distances <= distances.min() + 1e-9]
    if name not in ("laplacian", "random_walk"):
        tied = tied[(sums := sign * degrees[tied].sum(axis=1)) == sums.min()]
    return list(move) in tied.tolist()


def is_forward(gram, ranking, name, forced=(), forbidden=(), max_degree=np.inf):
    """Whether forward selection could have added these free edges, in this order."""
    gram, edges, n = centred(gram), list(forced), len(gram)
    for move in ranking:
        has_room = adjacency_of(edges, n).sum(axis=1) < max_degree
        pairs = [
            pair
            for pair in combinations(range(n), 2)
            if pair not in edges and pair not in forbidden and has_room[list(pair)].all()
        ]
        if not is_best_move(gram, edges, pairs, move, name):
            return False
        edges.append(move)
    return True


def is_backward(gram, ranking, name, forced=(), forbidden=()):
    """Whether backward elimination could have removed all the free edges, the last one first."""
    free = [p for p in combinations(range(len(gram)), 2) if p not in forced and p not in forbidden]
    return sorted(ranking) == free and all(
        is_best_move(centred(gram), [*forced, *ranking[:k]], ranking[:k], ranking[k - 1], name)
        for k in range(len(ranking), 0, -1)
    )


def optimum(gram, n_edges, name, max_degree=np.inf):
    n, gram = len(gram), centred(gram)
    return max(
        trace(gram, edges, name)
        for edges in combinations(combinations(range(n), 2), n_edges)
        if np.bincount(np.ravel(edges)).max() <= max_degree
    ) / ((n - 1) ** 2)
