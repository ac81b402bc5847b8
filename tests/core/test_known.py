import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netinfer import KnownPairs
from netinfer.core.known import resolve_known
from netinfer.core.labels import as_labels
from netinfer.core.pair_space import PairSpace

ABCD = as_labels("abcd")


def test_pairs_are_found_by_label_in_any_order():
    known = resolve_known(
        KnownPairs([(10, 30), (30, 10)], [(2, 30)]), PairSpace(as_labels([30, 2, 1, 10]))
    )
    assert known.edges.tolist() == [[0, 3]]
    assert known.non_edges.tolist() == [[0, 1]]


def test_a_frame_gives_its_ends_by_name():
    frame = pd.DataFrame({"year": [1999], "target": ["a"], "source": ["b"]})
    assert KnownPairs(frame).edges.tolist() == [["b", "a"]]


def test_tuples_can_be_labels():
    known = resolve_known(
        KnownPairs([((0, 1), (1, 1))]), PairSpace(as_labels([(0, 0), (0, 1), (1, 1)]))
    )
    assert known.edges.tolist() == [[1, 2]]


def test_a_survey_makes_its_unlisted_pairs_non_edges():
    known = resolve_known(KnownPairs([("a", "b")], surveyed=["a", "b", "c"]), PairSpace(ABCD))
    np.testing.assert_array_equal(known.status(np.array([[1, 0], [0, 2], [0, 3]])), [1, 0, np.nan])
    assert known.n_non_edges == 2


@given(st.lists(st.sampled_from([0, 1, np.nan]), min_size=10, max_size=10))
def test_a_matrix_keeps_the_status_of_every_pair(status):
    pairs = np.transpose(np.triu_indices(5, 1))
    matrix = np.zeros((5, 5))
    matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = status
    known = resolve_known(matrix, PairSpace(np.arange(5)))
    np.testing.assert_array_equal(known.status(pairs), status)
    assert known.n_non_edges == status.count(0)


def test_a_labelled_matrix_is_joined_by_label():
    frame = pd.DataFrame(0, index=list("dcba"), columns=list("badc"))
    frame.loc["a", "b"] = frame.loc["b", "a"] = 1
    assert resolve_known(frame, PairSpace(ABCD)).edges.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (KnownPairs([("a", "z")]), "do not exist: 'z'"),
        (KnownPairs([("a", "a")]), "joins 'a' to itself"),
        (KnownPairs([("a", "b")], [("b", "a")]), r"\('a', 'b'\) is both"),
        (np.triu(np.ones((4, 4))), "not symmetric"),
        (np.full((4, 4), -1), "holds -1 for"),
        (np.zeros((3, 3)), r"shape \(3, 3\)"),
    ],
)
def test_bad_knowledge_names_its_cause(y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        resolve_known(y, PairSpace(ABCD))


@pytest.mark.parametrize("name", ["surveyed", "respondents"])
@pytest.mark.parametrize("nodes", [np.arange(4) < 3, [True, False], pd.Series([True]), 5, None])
def test_a_mask_or_one_value_is_not_a_list_of_nodes(name, nodes):
    with pytest.raises(TypeError, match=f"{name} must list nodes"):
        KnownPairs(**{name: nodes})


def test_lost_weights_are_remembered_when_pairs_are_listed_or_hidden():
    frame = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "weight": [1, 2]})
    known = resolve_known(frame, PairSpace(ABCD)).covering(respondents=ABCD == "a")
    assert known.listed().had_weights
    assert known.without(ABCD == "d").had_weights
    assert known.moved(PairSpace.of(5), np.arange(4)).had_weights
