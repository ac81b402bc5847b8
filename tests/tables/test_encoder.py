import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from netinfer.tables import TableEncoder, encode_table


def kinds(attributes):
    return {column.name: column.kind for column in attributes.columns}


@pytest.fixture
def people():
    return pd.DataFrame(
        {
            "name": ["Ann", "Bo", "Cy", "Di"],
            "team": ["red", "blue", None, "red"],
            "pay": ["1,000", "3,000", "n/a", "2,000"],
            "joined": ["1970-01-02", "1970-01-04", "1970-01-03", "1970-01-07"],
            "staff_id": [14, 3, 99, 7],
        },
        index=["NA", "007", "7", "x"],
    )


def test_each_kind_of_column(people):
    attributes = encode_table(people, standardize=False)
    assert attributes.labels.tolist() == ["NA", "007", "7", "x"]
    assert attributes.feature_names.tolist() == ["team=blue", "team=red", "pay", "joined"]
    assert_allclose(
        attributes.values,
        [[0, 1, 1000, 1], [1, 0, 3000, 3], [1 / 3, 2 / 3, 2000, 2], [0, 1, 2000, 6]],
    )
    assert [column.features for column in attributes.columns[1:3]] == [slice(0, 2), slice(2, 3)]
    assert attributes.describe() == [
        "name: left out (names or free text: hardly any value repeats)",
        "team: category (2 levels: 'blue', 'red'; 1 blank)",
        "pay: number (1 blank)",
        "joined: date",
        "staff_id: left out (an identifier: a different whole number in each row)",
    ]


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("cells", [[1.0, 4.0, 10.0], ["a", "b", "b"]])
def test_blank_variance_gives_the_expected_distance_between_two_blanks(cells, standardize):
    attributes = encode_table(pd.DataFrame({"x": [*cells, None, None]}), standardize=standardize)
    filled = attributes.values[:3]
    expected = np.mean([((one - other) ** 2).sum() for one in filled for other in filled])
    assert_allclose(attributes.blank_variance.sum(axis=1), [0, 0, 0, expected / 2, expected / 2])


def test_column_types_override(people):
    types = {"name": "category", "pay": "ignored", "staff_id": "number", "joined": "category"}
    attributes = encode_table(people, standardize=True, column_types=types)
    assert kinds(attributes) == {"team": "category", **types}
    codes = encode_table([[1, 5], [2, 6], [1, 9]], standardize=False, column_types={0: "category"})
    assert codes.feature_names.tolist() == ["x0=1", "x0=2", "x1"]


@pytest.mark.parametrize("wrap", [np.array, sparse.csr_array, pd.DataFrame])
def test_a_constant_column_is_reported_and_left_out(wrap):
    table = np.column_stack([[0.7] * 7, [0.1 + 0.2] + [0.3] * 6, np.arange(7)])
    attributes = encode_table(wrap(table), standardize=True)
    assert attributes.describe() == [
        "0: left out (constant)",
        "1: left out (constant)",
        "2: number",
    ]
    with pytest.raises(ValueError, match=r"no column that tells the nodes apart.*constant"):
        encode_table(wrap(table[:, :2]), standardize=True)
    assert encode_table(wrap(table), standardize=False, keep_constant=True).values.shape == (7, 3)


@pytest.mark.parametrize("wrap", [np.array, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize(
    ("offset", "unit"), [(1.7e9, 1), (4e15, 1), (1, 1e307), (1, 1e-310), (-20, 1)]
)
def test_z_scores_do_not_depend_on_offset_or_unit(wrap, offset, unit):
    steps = np.array([[0.0], [9], [1], [11]])
    values = encode_table(wrap((offset + steps) * unit), standardize=True).values
    assert_allclose(sparse.csr_array(values).toarray(), (steps - 5.25) / steps.std(), rtol=1e-12)


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, lambda rows: np.array(rows).astype(str)])
@pytest.mark.parametrize("offset", [2**60, 2**63, -(10**30)])
def test_integers_too_large_for_a_double_keep_their_differences(wrap, offset):
    table = wrap([[offset + step] for step in (0, 9, 1, 11)])
    encoder = TableEncoder(standardize=False)
    assert encoder.fit_transform(table).values.ravel().tolist() == [0, 9, 1, 11]
    assert encoder.transform(table[1:2]).values.tolist() == [[9]]


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, bool])
@pytest.mark.parametrize("standardize", [False, True])
def test_arrays_are_copied_exactly_and_never_modified(dtype, standardize):
    whole = np.asfortranarray(np.random.default_rng(0).uniform(0, 3, (20, 6)).round(1) // 0.7)
    table = whole.astype(dtype)[::2, ::2]
    table.flags.writeable = False
    values = encode_table(table, standardize=standardize).values
    exact = table.astype(float)
    expected = (exact - exact.mean(0)) / exact.std(0) if standardize else exact
    assert_allclose(values, expected, rtol=0, atol=1e-14)
    assert values.flags.c_contiguous
    assert not np.shares_memory(values, table)


def test_sparse_stays_sparse_and_is_scaled_without_centring():
    table = sparse.random_array((30, 8), density=0.4, rng=0, format="csr")
    before = table.toarray()
    for given in (table, sparse.coo_matrix(table)):
        values = encode_table(given, standardize=True).values
        assert isinstance(values, sparse.csr_array)
        assert_allclose(values.toarray(), before / before.std(axis=0))
    assert_array_equal(table.toarray(), before)


def test_many_levels_are_held_sparse():
    frame = pd.DataFrame({"town": [f"t{row // 2}" for row in range(4000)], "x": range(4000)})
    values = encode_table(frame, standardize=False).values
    assert (values.shape, values.nnz) == ((4000, 2001), 7999)
    assert_array_equal(values[:, [2000]].toarray().ravel(), frame["x"])


def test_a_wide_table_is_described_in_a_few_lines():
    table = np.random.default_rng(0).random((3, 10_000))
    table[:, 5] = 1
    assert encode_table(table, standardize=True).describe() == [
        "0, 1, 2 and 9,996 more: number",
        "5: left out (constant)",
    ]


def test_transform_reads_new_rows_as_the_fitted_ones(people):
    encoder = TableEncoder(standardize=True)
    fitted = encoder.fit_transform(people)
    encoder = pickle.loads(pickle.dumps(encoder))
    for row in range(4):
        again = encoder.transform(people.iloc[[row], :0:-1])
        assert_array_equal(again.values, fitted.values[[row]])
    unseen = encoder.transform(people.assign(team="green"))
    assert unseen.columns[1].n_blank == 4
    with pytest.raises(ValueError, match="no column 'pay'"):
        encoder.transform(people.drop(columns="pay"))


def test_dates_of_every_dtype_are_days():
    days = pd.to_datetime(["1970-01-02", "1970-01-05", None])
    frame = pd.DataFrame(
        {
            "naive": days,
            "zoned": days.tz_localize("UTC").tz_convert("Asia/Tokyo"),
            "date": days.date,
        }
    )
    frame["period"], frame["span"] = days.to_period("D"), days - pd.Timestamp(0)
    assert_allclose(encode_table(frame, standardize=False).values.T, [[1, 4, 2.5]] * 5)


@pytest.mark.parametrize(
    ("table", "error", "message"),
    [
        ([[1, 2], [np.nan, 3]], ValueError, "NaN in column 0, row 1"),
        (sparse.csr_array([[0, 2], [1, np.inf]]), ValueError, "infinity in column 1, row 1"),
        (pd.DataFrame({"x": ["1", "inf"]}, index=["a", "b"]), ValueError, "infinity .* row 'b'"),
        ([[1, 2]], ValueError, "at least two nodes.* 1 sample"),
        ([1, 2, 3], ValueError, "Reshape your data"),
        (np.empty((3, 0)), ValueError, r"0 feature\(s\)"),
        ([[1j], [2]], ValueError, "Complex data not supported"),
        ([[10**400], [2]], ValueError, "infinity"),
        (np.array([[{}], [2]]), TypeError, "argument must be .* string.* number"),
        (pd.DataFrame({"x": [[1], [2]]}), TypeError, "Column 'x' holds lists"),
        (pd.DataFrame({"x": [1, 2]}, index=["a", "a"]), ValueError, "repeat: 'a'"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["x", "x"]), ValueError, "repeat: 'x'"),
        ("nodes.csv", TypeError, "read_table"),
    ],
)
def test_bad_tables(table, error, message):
    with pytest.raises(error, match=message):
        encode_table(table, standardize=True)


def test_bad_column_types(people):
    with pytest.raises(ValueError, match="no column 'wage'"):
        encode_table(people, standardize=True, column_types={"wage": "number"})
    with pytest.raises(ValueError, match="Did you mean 'category'"):
        encode_table(people, standardize=True, column_types={"pay": "categorical"})


@pytest.mark.parametrize("table", [[], np.empty((0, 3)), pd.DataFrame({"x": []})])
def test_an_empty_table_needs_two_nodes(table):
    with pytest.raises(ValueError, match="at least two nodes"):
        encode_table(table, standardize=True)


def test_a_measure_named_like_a_counter_is_kept():
    table = pd.DataFrame({"NO": [41, 7, 19], "index": [2, 5, 9], "row": [3, 1, 2]})
    assert encode_table(table, standardize=False).feature_names.tolist() == ["NO"]
