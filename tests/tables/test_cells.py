import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from netinfer.tables import TableEncoder, encode_table


def encode(cells, **others):
    return encode_table(pd.DataFrame({"x": cells, **others}), standardize=False)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["77,006", "468"], [77006, 468]),
        (["1,234,567.5", "-2", "+.5", "3."], [1234567.5, -2, 0.5, 3]),
        (["1.234.567,5", "0,125"], [1234567.5, 0.125]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.250", "2.125"], [1.25, 2.125]),
        (["1 234", "5\u00a0678", "9\u202f000", "1'000", "2’000"], [1234, 5678, 9000, 1000, 2000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["1e3", "2.5E-2"], [1000, 0.025]),
        (["1,5E+03", "2"], [1500, 2]),
        (["−5", "(1,200)", "7-", " 8 ", "'9", "１２"], [-5, -1200, -7, 8, 9, 12]),
        (["$1,200.50", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6]),
        (["1,50 €", "2 €"], [1.5, 2]),
        (["7%", "12.5 %", "0"], [0.07, 0.125, 0]),
        (["70 kg", "82.5 kg"], [70, 82.5]),
        (["TRUE", "false"], [1, 0]),
        ([1, "2", 3.5], [1, 2, 3.5]),
    ],
)
def test_numbers_as_typed(cells, expected):
    assert encode(cells).values.ravel().tolist() == expected


@pytest.mark.parametrize("blank", ["", " ", "NA", "n/a", "NaN", "-", "?", ".", "#DIV/0!", None])
def test_blanks_among_numbers(blank):
    attributes = encode(["1", blank, "3"])
    assert (attributes.values.ravel().tolist(), attributes.columns[0].n_blank) == ([1, 2, 3], 1)


def test_one_column_never_rescales_another():
    assert encode(["1.250", "2.000"], y=["0,5", "1"]).values[:, 0].tolist() == [1.25, 2]
    for cells in (["1,250", "2,000"], ["1.250", "980"]):
        with pytest.raises(ValueError, match="may have a decimal mark or a thousands separator"):
            encode(cells, y=["0,5", "1"])


def test_another_column_settles_the_order_of_dates():
    dates = encode(["01/02/1970", "02/02/1970"], y=["13/01/1970", "14/01/1970"])
    assert dates.values[:, 0].tolist() == [31, 32]


def test_two_digit_years_run_from_1930_to_2029():
    short = encode(["1/13/30", "1/13/29 9:30", "13 Jan 55", "Jan 13, 68"])
    full = encode(["1930-01-13", "2029-01-13 09:30", "1955-01-13", "1968-01-13"])
    assert short.values.tolist() == full.values.tolist()


def test_new_rows_keep_the_fitted_decimal_mark():
    encoder = TableEncoder(standardize=False)
    encoder.fit_transform(pd.DataFrame({"x": ["0,5", "2"]}))
    assert encoder.transform(pd.DataFrame({"x": ["1,250"]})).values.tolist() == [[1.25]]


@pytest.mark.parametrize(
    "cells",
    [
        ["2001-02-03", "2001-02-23"],
        ["2001/2/3", "2001/2/23"],
        ["03/02/2001", "23/02/2001"],
        ["2/3/01", "2/23/01"],
        ["3.2.2001", "23.2.2001"],
        ["3 Feb 2001", "23-Feb-01"],
        ["February 3, 2001", "Friday, February 23rd, 2001"],
        ["2001-02-03T02:00:00+02:00", "2/23/2001 12:00 AM"],
    ],
)
def test_dates_as_typed(cells):
    attributes = encode(cells)
    assert attributes.columns[0].kind == "date"
    assert_allclose(attributes.values.ravel(), [11356, 11376], atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    "time", ["", " %H:%M", " %H:%M:%S", " %I:%M %p", ", %H:%M", " %H:%M+00:00"]
)
@pytest.mark.parametrize(
    "day",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y-%b-%d", "%Y %B %d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y"),
        *("%d.%m.%Y", "%d-%m-%y", "%d %B %Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%a, %d %b %Y"),
    ],
)
def test_any_day_goes_with_any_time(day, time):
    moments = pd.to_datetime(["2016-10-03 00:00", "1987-03-18 09:30", "2009-12-25 21:07"])
    expected = (moments if time else moments.normalize()) - pd.Timestamp(0)
    values = encode(moments.strftime(day + time)).values.ravel()
    assert_allclose(values, expected / pd.Timedelta(days=1), atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    "cells",
    [
        ["1970 Q1", "1971 Q2"],
        ["1970q1", "1971-Q2"],
        ["Q1 1970", "Q2 1971"],
        ["1970 Jan", "1971 Apr"],
    ],
)
def test_a_month_or_a_quarter_is_its_first_day(cells):
    assert encode(cells).values.ravel().tolist() == [0, 365 + 31 + 28 + 31]


@pytest.mark.parametrize(
    ("cells", "levels", "n_blank"),
    [
        (["50-", "55-", "50-"], ["50-", "55-"], 0),
        (["1991 W07", "1991 W08", "1991 W07"], ["1991 W07", "1991 W08"], 0),
        (["EU", "NA", "AS", "EU"], ["AS", "EU", "NA"], 0),
        (["red", "NA", "blue", "red"], ["blue", "red"], 1),
        (["M", "NA", "F", "M"], ["F", "M"], 1),
        (["YES", "NA", "NO", "NO"], ["NO", "YES"], 1),
        (["None", "Hindu", "None", "#N/A"], ["Hindu", "None"], 1),
        (["Red", "red", "red", "red.", " red ", "ｒｅｄ", "blue"], ["blue", "red"], 0),
        (["+", "-", "-", "?"], ["+", "-"], 1),
        (["AA", "Aa", "aa", "AA"], ["AA", "Aa", "aa"], 0),
        (["Zoe\u0308", "Zo\u00eb", "Al"], ["Al", "Zo\u00eb"], 0),
        (["02134", "10001", "02134"], ["02134", "10001"], 0),
        (["1 High", "2 Low", "1 High"], ["1 High", "2 Low"], 0),
        (pd.Categorical(["NA", "a", "A"]), ["A", "a", "NA"], 0),
    ],
)
def test_categories(cells, levels, n_blank):
    attributes = encode(cells)
    assert attributes.feature_names.tolist() == [f"x={level}" for level in levels]
    assert attributes.columns[0].n_blank == n_blank


def test_merged_spellings_are_reported_and_an_explicit_category_keeps_them():
    frame = pd.DataFrame({"x": ["red", "Red", "red", "blue"]})
    assert "'Red' read as 'red'" in encode_table(frame, standardize=True).describe()[0]
    as_typed = encode_table(frame, standardize=True, column_types={"x": "category"})
    assert np.shape(as_typed.values) == (4, 3)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "about 3"], "row 2, 'about 3' is not a number"),
        (["BDL"] * 9 + list("12345"), "'BDL' is not a number"),
        (["1.5", "2.5", "3,5"], "'3,5' is not a number if the decimal mark is '.'"),
        (["5%", "7"], "'7' is not in the unit"),
        (["70 kg", "82"], "'82' is not in the unit"),
        (["$5 M", "$900"], r"'\$900' is not in the unit"),
        (["$5", "€7"], "'€7' is not in the unit"),
        (["01/02/2024", "03/04/2024"], "'01/02/2024' may have the day or the month first"),
        (["13/02/2024", "02/13/2024"], "'02/13/2024' is not a date"),
        (["2024-02-03", "2024-02-30"], "'2024-02-30' is not a date"),
    ],
)
def test_what_cannot_be_read_is_named(cells, message):
    with pytest.raises(ValueError, match=message):
        encode(cells)


def test_quantities_that_cannot_be_read_are_not_called_names():
    table = pd.DataFrame({"mass": ["70kg", "82kg", "65.5kg"], "pay": ["50k", "1.2M", "75k"]})
    attributes = encode_table(table, standardize=False)
    assert attributes.values.ravel().tolist() == [70, 82, 65.5]
    assert "texts such as '50k'" in attributes.columns[1].note


def test_yes_and_no_may_be_cut_short():
    table = pd.DataFrame({"member": ["Yes", "y", "Yes", "N", "no", "no"]})
    assert encode_table(table, standardize=False).feature_names.tolist() == [
        "member=no",
        "member=Yes",
    ]
