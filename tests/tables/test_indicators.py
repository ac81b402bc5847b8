"""A category with many levels and many blanks, whose 0/1 columns are rotated."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist

from netinfer import NetHSIC, match_points
from netinfer.tables import encode_table


def jobs(n_levels, seed=0):
    rng = np.random.default_rng(seed)
    codes = np.append(np.tile(np.arange(n_levels), 2), rng.zipf(1.5, n_levels) % n_levels)
    cells = [f"job{code:04}" for code in codes] + [None] * (2 * n_levels)
    return pd.DataFrame({"job": rng.permutation(cells), "age": rng.normal(size=len(cells))})


def by_hand(table):
    """The features, and the variance that each row's blank adds to its distances."""
    is_blank = table["job"].isna().to_numpy()
    levels = pd.get_dummies(table["job"]).to_numpy(float, copy=True)
    levels[is_blank] = shares = levels[~is_blank].mean(axis=0)
    return np.column_stack([levels, table["age"]]), is_blank * (1 - shares @ shares)


@pytest.mark.parametrize("n_levels", [65, 96, 127, 128, 129, 300])
def test_rotation_keeps_the_inner_products_in_few_cells(n_levels):
    table = jobs(n_levels)
    values = sparse.csr_array(encode_table(table, standardize=False, may_rotate=True).values)
    plain = by_hand(table)[0]
    assert values.shape == plain.shape
    assert np.diff(values.indptr).max() <= 2 + np.ceil(np.log2(n_levels))
    assert_allclose((values @ values.T).toarray(), plain @ plain.T, atol=1e-13)


def test_nethsic_sees_the_levels_as_they_were():
    table = jobs(70)
    plain, variances = by_hand(table)
    gram = plain @ plain.T + np.diag(variances)
    options = {"node_kernel": "degree", "standardize": False}
    model = NetHSIC(200, **options).fit(table)
    expected = NetHSIC(200, attribute_kernel="precomputed", **options).fit(gram)
    assert_allclose(model.hsic_path_, expected.hsic_path_)
    degrees = np.bincount(model.network_.edges.ravel(), minlength=len(table))
    correlations = np.corrcoef(degrees, plain.T)[0, 1:]
    assert_allclose(model._degree_correlations, correlations, atol=1e-12)


@pytest.mark.parametrize("n_empty", [0, 300])
def test_a_matching_has_the_distances_of_the_plain_columns(n_empty):
    table = jobs(70).join(pd.DataFrame(np.zeros((350, n_empty))).add_prefix("zero"))
    plain, variances = by_hand(table)
    distances = cdist(plain, plain, "sqeuclidean") + variances + variances[:, None]
    matching = match_points(table, 2)
    assert matching.verify()
    assert_allclose(matching.scores, distances[*matching.edges.T], atol=1e-12)
