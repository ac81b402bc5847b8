"""The networks on which metrics are learned, each with its nodes split 4:1:1."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA

import netinfer
from benchmarks.data import data_path

TRAINING, VALIDATION, TEST = range(3)


@dataclass(frozen=True, eq=False)
class Task:
    """A b-regular network, its nodes' attributes, and each node's role."""

    X: np.ndarray
    adjacency: np.ndarray
    roles: np.ndarray
    classes: np.ndarray | None = None

    @property
    def b(self) -> int:
        return int(self.adjacency[0].sum())

    def pairs(self, role: int) -> np.ndarray:
        """The pairs whose more hidden node has this role."""
        return np.argwhere(np.triu(np.maximum.outer(self.roles, self.roles) == role, 1))

    def known(self, role: int) -> netinfer.KnownPairs:
        """The truth about `pairs(role)`."""
        pairs = self.pairs(role)
        is_edge = self.adjacency[tuple(pairs.T)]
        if role == TRAINING:
            return netinfer.KnownPairs(pairs[is_edge], surveyed=np.flatnonzero(self.roles == role))
        return netinfer.KnownPairs(pairs[is_edge], pairs[~is_edge])

    def recall(self, network: netinfer.Network, role: int = TEST) -> float:
        """The share of a role's edges that `network` holds."""
        return float(network.adjacency[tuple(self.known(role).edges.T)].mean())


def held_out_images(seed: int) -> Task:
    """300 faces of 30 people, linked by person; 100 of the images are hidden."""
    return _cliques(*faces(), _roles(300, seed))


def unseen_people(seed: int) -> Task:
    """The same faces; all images of 10 people are hidden."""
    X, people = faces()
    return _cliques(X, people, _roles(30, seed)[people])


def digits(seed: int) -> Task:
    """30 random images of each digit, in 30 principal components."""
    X, classes = _sample_each_class(*load_digits(return_X_y=True), 30, seed)
    return _cliques(PCA(30, svd_solver="full").fit_transform(X), classes, _roles(300, seed))


def wine(seed: int) -> Task:
    """48 wines of each cultivar, in their own units."""
    return _cliques(*_sample_each_class(*load_wine(return_X_y=True), 48, seed), _roles(144, seed))


def planted(seed: int) -> Task:
    """300 Gaussian points in 20 dimensions, linked by their 4-matching in the first 4."""
    X = np.random.default_rng(seed).standard_normal((300, 20))
    matching = netinfer.match_points(X[:, :4], 4)
    return Task(X, matching.adjacency.toarray() > 0, _roles(300, seed))


#: Each task, and the number of seeds to average it over.
TASKS: dict[str, tuple[Callable[[int], Task], int]] = {
    "held-out images": (held_out_images, 20),
    "unseen people": (unseen_people, 20),
    "digits": (digits, 5),
    "wine": (wine, 5),
    "planted": (planted, 5),
}


@cache
def faces() -> tuple[np.ndarray, np.ndarray]:
    with np.load(data_path("orl_faces/faces.npz")) as archive:
        pixels, people = archive["images"][:300].reshape(300, -1), archive["person"][:300] - 1
    return PCA(50, svd_solver="full").fit_transform(pixels.astype(np.float64)), people


def _sample_each_class(X, classes, count, seed):
    shuffled = np.random.default_rng([seed, 1]).permutation(len(X))
    rows = np.concatenate([shuffled[classes[shuffled] == own][:count] for own in set(classes)])
    return X[rows], classes[rows]


def _cliques(X, classes, roles) -> Task:
    return Task(X, (classes[:, None] == classes) & ~np.eye(len(X), dtype=bool), roles, classes)


def _roles(count: int, seed: int) -> np.ndarray:
    roles = np.empty(count, dtype=int)
    sizes = np.array([4, 1, 1]) * count // 6
    roles[np.random.default_rng(seed).permutation(count)] = np.repeat(range(3), sizes)
    return roles
