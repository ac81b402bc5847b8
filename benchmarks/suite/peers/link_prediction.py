"""The usual ways to predict links. Each scores `pairs`, given a table and `KnownPairs` of rows."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from netinfer.core.pairs import adjacency_of


def logistic(table, known, pairs):
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return _classify(model, table, known, pairs)


def boosting(table, known, pairs):
    return _classify(HistGradientBoostingClassifier(random_state=0), table, known, pairs)


def word_cosine(words, known, pairs):
    return cosine_similarity(words)[pairs[:, 0], pairs[:, 1]]


def tf_idf_cosine(words, known, pairs):
    return word_cosine(TfidfTransformer().fit_transform(words), known, pairs)


def adamic_adar(table, known, pairs):
    adjacency = adjacency_of(known.edges, table.shape[0])
    rarity = 1 / np.log(np.maximum(adjacency.sum(axis=1), 2))
    return ((adjacency * rarity) @ adjacency).toarray()[pairs[:, 0], pairs[:, 1]]


def _classify(classifier, table, known, pairs):
    """Learn from the surveyed pairs' absolute differences, sums and products of z-scores."""
    values = scale(pd.get_dummies(pd.DataFrame(table)).to_numpy(dtype=float))

    def describe(pairs):
        first, second = values[pairs.T]
        return np.hstack([np.abs(first - second), first + second, first * second])

    nodes = known.surveyed.astype(int)
    surveyed = nodes[np.column_stack(np.triu_indices(len(nodes), 1))]
    linked = adjacency_of(known.edges, len(values))[surveyed[:, 0], surveyed[:, 1]]
    return classifier.fit(describe(surveyed), linked).decision_function(describe(pairs))
