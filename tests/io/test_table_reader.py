import csv
import io
import sys
from datetime import date

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import read_table
from netinfer.tables import encode_table

pytestmark = pytest.mark.usefixtures("either_size")

CLEAN = "node,size,team\nAnn,1.5,red\nBo,2,blue\nCy,30,red\n"


def read(text, **options):
    return read_table(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_labels_stay_as_typed():
    table = read("id,x\nNA,1\n007,2\n7,3\n7.0,4\n=1+1,5\nnull,6\n#8,7\n")
    assert table.index.tolist() == ["NA", "007", "7", "7.0", "=1+1", "null", "#8"]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("\n", ",,\n") + ",,,,\n",
        CLEAN.replace("\n", "\n,").replace("node", ",node"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Staff, by size\nSurvey, 2024\n" + CLEAN.replace(",", ";").replace(".", ","),
        "Exported:,2024-01-31\nBy,Ann\n\n" + CLEAN,
        "# made by a script, today\n#\n" + CLEAN,
        "Staff, by size, team, and year\n" + CLEAN,
        "Staff, by size, in 2024\n\n" + CLEAN.replace("node", "who"),
        CLEAN + "Source: a survey, 2020\n",
        ",About the person,\n" + CLEAN,
        CLEAN.replace("Ann", ",-,\nAnn") + ",#DIV/0!,#N/A\n",
        CLEAN.replace("Ann", ",(cm),\nAnn"),
        ",node,size,team\n0,Ann,1.5,red\n1,Bo,2,blue\n2,Cy,30,red\n",
        CLEAN + "Total,33.5,\nMean,11.17,\n",
        CLEAN + "\nCounted in May,,\nSource: a survey\n",
        CLEAN.replace("Cy", "node,size,team\nCy"),
        '"size"\t"team"\n"Ann"\t1.5\t"red"\n"Bo"\t2\t"blue"\n"Cy"\t30\t"red"\n',
        "```\n|node|size|team|\n|---|---:|---|\n|Ann|1.5|red|\n|Bo|2|blue|\n|Cy|30|red|\n```",
    ],
)
def test_other_layouts_give_the_same_table(text):
    pd.testing.assert_frame_equal(read(text), read(CLEAN), check_names=False)


def test_what_was_skipped_is_reported():
    assert read("Staff\n" + CLEAN + "Total,33.5\n\nSource: a survey").attrs["notes"] == [
        "Skipped line 1, above the table: 'Staff'.",
        "Skipped line 8, below the table: 'Source: a survey'.",
        "Lines that end early, whose last cells are taken as blank: 1, from line 6.",
        "Skipped line 6, which sums up the others.",
    ]


@pytest.mark.parametrize(
    ("text", "labels", "columns"),
    [
        ("firm,x\nShell,1\nBP,2\nEni,4\nTotal,5\n", "Shell BP Eni Total", ["x"]),
        ("n,x,y\na,1,2\nb,3,4\n\nc,,\n", "a b c", ["x", "y"]),
        ("n,x,y\na,,\nb,3,4\nc,5,6\n", "a b c", ["x", "y"]),
        ("a,1.5,2,1\nb,3,4,5\n", "a b", ["column 2", "column 3", "column 4"]),
        ("a,1,2,red\nb,3,4,red\n", "a b", ["column 2", "column 3", "column 4"]),
        ("place,2021,2020\na,5,6\nb,7,8\n", "a b", ["2021", "2020"]),
        ("Staff,2024,\nwho,year,x\na,2024,1\nb,2023,2\n", "a b", ["year", "x"]),
        ("who,,town\na,f,Rome\nb,m,Rome\n", "a b", ["column 2", "town"]),
        ("Name:,Team:\na,red\nb,red\nc,blue\n", "a b c", ["Team:"]),
        ("who,grade\na,K\nb,K\nGene,K\nc,1\n", "a b Gene c", ["grade"]),
        ("t,w,x,y,z\na,1,9,5,3\nb,3,8,7,9\nALL,2,7,90,1\n", "a b ALL", ["w", "x", "y", "z"]),
        ("tag,x\n#a,1\n#b,2\n#c,\n(other),\nNotes,\n", "#a #b #c (other) Notes", ["x"]),
        ("gene,x\nA|1,5\nB|2,7\nC|9,3\nD|10,4\nE|11,4\n", "A|1 B|2 C|9 D|10 E|11", ["x"]),
        ("n,picks\n1,2;3\n2,4;5\n3,1;2\n4,1;5\n5,2;3\n", "1 2 3 4 5", ["picks"]),
        ("a,,2\nb,3,4\nc,5,6\n", "a b c", ["column 2", "column 3"]),
        ("1,10,53\n2,36,65\n", "1 2", ["column 2", "column 3"]),
        ("Ann,1990\nBo,1985\n", "Ann Bo", ["column 2"]),
        ("place,2019,2021\na,5,6\nb,7,8\n", "a b", ["2019", "2021"]),
        (",0,1\na,5,6\nb,7,8\n", "a b", ["0", "1"]),
        ("#,% urban\n1,5\n2,7\n", "1 2", ["% urban"]),
        ("n,x,,z\na,1,2,3\nb,4,5,6\n", "a b", ["x", "column 3", "z"]),
        ("n,x,y,z,\na,1,2,3,check\nb,4,5,6,\nc,7,8,9,\n", "a b c", ["x", "y", "z", "column 5"]),
        ("n,tags\na,x;y\nb,x;z\nc,y;z\n", "a b c", ["tags"]),
    ],
)
def test_no_node_is_lost_and_none_is_invented(text, labels, columns):
    table = read(text)
    assert (table.index.tolist(), table.columns.tolist()) == (labels.split(), columns)


def test_a_last_node_with_no_values_in_a_double_spaced_file():
    assert read("n,x\n\nAnn Lee,1\n\nBo Ray,\n").index.tolist() == ["Ann Lee", "Bo Ray"]


def test_a_first_row_of_rising_numbers_may_be_a_header_or_a_node():
    text = "strain,0,5,15\na,1,4,2\nb,3,2,9\n"
    with pytest.raises(ValueError, match="could be a node, 'strain', or a header"):
        read(text)
    assert read(text, header=True)["15"].to_dict() == {"a": 2, "b": 9}
    assert read(text, header=False)["column 4"].to_dict() == {"strain": 15, "a": 2, "b": 9}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("label", ["José", "São Tomé", "Åland", "Côte d’Ivoire", "£3", "Þór"])
def test_short_files_in_each_encoding(label, encoding):
    assert read(f"n,x\n{label},1\nBo,2\n".encode(encoding)).index[0] == label


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
@pytest.mark.parametrize("label", ["Ann", "José", "東京都千代田区"])
def test_utf_32_and_unmarked_utf_16_must_be_named(label, encoding):
    data = f"n,x\n{label},1\nBo,2\n".encode(encoding)
    with pytest.raises(ValueError, match="no byte-order mark, say so with encoding"):
        read(data)
    assert read(data, encoding=encoding).index.tolist() == [label, "Bo"]


def test_a_detected_encoding_is_reported_with_what_it_gave():
    table = read("name,x\nJosé García,1\nMaría Muñoz,2\n".encode("cp1252"))
    assert table.index.tolist() == ["José García", "María Muñoz"]
    assert "which gives 'José', 'García', 'María'" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("name", "encoding"), [("José", "utf-8"), ("José", "cp1252"), ("Москва", "cp1251")]
)
def test_an_accent_far_into_a_file(name, encoding):
    rows = "".join(f"{row},{'the same old story ' * 5000}\n" for row in range(20))
    assert read(f"name,notes\n{rows}{name},none\n".encode(encoding)).index[-1] == name


def people(n_rows):
    names = ["Anna Smith", "Peter Meyer", "Laura Garcia", "Erik Berg", "Julia Rossi"]
    return "name,age\n" + "".join(f"{names[row % 5]} {row},{row % 90}\n" for row in range(n_rows))


def numbers(n_rows):
    return "name,age\n" + "".join(f"n{row},{row % 90}.25\n" for row in range(n_rows))


@pytest.mark.parametrize("rows", [people(30), people(300), numbers(1), numbers(300)], ids=len)
@pytest.mark.parametrize(
    "name",
    [
        *("José", "Müller", "François", "Søren", "Zoë", "Peña", "Straße", "Þór"),
        *("Åland", "Curaçao", "Özil", "Çelik"),
        pytest.param("µg", marks=pytest.mark.xfail(reason="It is also Big5.", strict=True)),
    ],
)
def test_a_lone_western_accent(name, rows):
    table = read(f"{rows}{name} Brown,40\n".encode("cp1252"))
    assert table.index[-1] == f"{name} Brown"
    assert f"which gives '{name}'" in table.attrs["notes"][0]


@pytest.mark.parametrize("end", [",1\n\x1a", ",1\n" + "\0" * 20, "\0" * 6 + ",1\n"])
def test_padding_beside_a_lone_accent_is_not_taken_for_binary_data(end):
    assert read(f"{numbers(500)}José{end}".encode("cp1252")).index[-1] == "José"


def test_a_long_line_that_a_short_one_makes_up_for_is_refused_wherever_it_stands():
    lines = [f"n{row},{row},{row}" for row in range(220)]
    for at in range(210, 214):
        odd = [*lines[:at], "a,1,2,3", "b,4", *lines[at:]]
        with pytest.raises(ValueError, match=f"Line {at + 2} has 4 cells"):
            read("\n".join(["id,x,y", *odd]))


def test_options_settle_what_a_file_leaves_open():
    assert read("n,x\nМосква,1\nb,2\n".encode("cp1251"), encoding="cp1251").index[0] == "Москва"
    assert read("n;x\na;1.250\nb;2\n", decimal=",")["x"].tolist() == [1250, 2]
    assert read("n;x\na;1.250\nb;2\n", decimal=".")["x"].tolist() == [1.25, 2]
    assert read("n,x\na,01/02/2024\n", date_order="dmy")["x"].iloc[0] == pd.Timestamp("2024-02-01")


def test_choosing_columns():
    text = "Size,Code,Team,Odd\n1,a,7,1\n1,b,8,2\n3,c,7,oops\n"
    table = read(
        text, id_column="code", columns=["TEAM", "Size"], column_types={"team": "category"}
    )
    assert table.index.tolist() == ["a", "b", "c"]
    assert encode_table(table, standardize=True).feature_names.tolist() == [
        "Team=7",
        "Team=8",
        "Size",
    ]
    assert list(read(text, id_column="Code", column_types={"Odd": "ignored"})) == ["Size", "Team"]
    assert list(read(text, id_column="Code", columns=["Code", "Size"])) == ["Size"]


def test_a_table_without_labels():
    text = "5.1,3.5,setosa\n4.9,3.0,setosa\n"
    assert "look like measurements" in read(text).attrs["notes"][-1]
    table = read(text, id_column=False)
    assert table["column 1"].to_dict() == {"1": 5.1, "2": 4.9}
    assert read("x\n3\n3\n", id_column=False)["x"].tolist() == [3, 3]


def test_a_long_cell():
    assert len(read(f"n,sequence\na,{'ACGT' * 50_000}\nb,A\n")["sequence"].iloc[0]) == 200_000


def test_workbook():
    rows = [["Staff"], [], ["n", "x", "day"], [7, 1.234, date(2024, 2, 1)], [8.0, "#N/A", None]]
    book = workbook(Cover=[["Read me"]], Data=rows, Other=[["n", "y"], ["a", 1]])
    book["Data"]["A4"].number_format = "000"
    table = read(saved(book))
    assert table.index.tolist() == ["007", "8"]
    assert table.iloc[0].tolist() == [1.234, pd.Timestamp("2024-02-01")]
    assert table.iloc[1].isna().all()
    assert list(read(saved(book), sheet="other")) == ["y"]
    with pytest.raises(ValueError, match="no sheet 'Nope', only 'Cover'"):
        read(saved(book), sheet="Nope")
    book["Data"]["B5"] = "=B4*2"
    with pytest.raises(ValueError, match="B5 holds a formula that was never calculated"):
        read(saved(book))


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_stored_number_ignores_the_decimal_commas_of_text(decimal):
    book = workbook(Data=[["n", "x", "y"], ["a", 1.234, "1,5"], ["b", 2500, "2,5"]])
    assert read(saved(book), decimal=decimal).to_numpy().tolist() == [[1.234, 1.5], [2500, 2.5]]


def test_a_sheet_of_scattered_cells_is_refused(monkeypatch):
    monkeypatch.setattr("netinfer.io.workbook._MOST_CELLS", 2**16)
    book = workbook(Data=[{"XFD": 1}] * 5)
    with pytest.raises(ValueError, match="'Data' spans over 65,536 cells"):
        read(saved(book))


def test_a_missing_extra_is_named(monkeypatch):
    content = saved(workbook(Data=[["n", "x"], ["a", 1]]))
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ModuleNotFoundError, match=r"netinfer\[excel\]"):
        read(content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("n,x\n", "no rows below the header"),
        ("n\na\nb\n", "only one column"),
        (
            "n;x\na;1.250\nb;2\n",
            r"column 'x', line 2, '1.250' may have a decimal mark.*decimal=','",
        ),
        ("n\tx\na\t1,250\nb\t2\n", "decimal="),
        ("n,x\na,01/02/2024\n", "line 2, '01/02/2024'.*date_order="),
        ("n,x\na,1\nb,2\n\nc,3O\n", "line 5, '3O' is not a number"),
        ("n,x\na,1\nb,1,234\nc,3\n", "Line 3 has 3 cells, but line 1 has 2"),
        ("n,x\na,1,5\nb,2,5\nc,3,5\n", "Line 2 has 3 cells"),
        ('n,x\na,1\n"b,2\nc,3\n', "opened on line 3 is never closed"),
        ('n\tx\na\t"big\nb\tred\nc\t5" disk\nd\tred\n', "line 2 joins it to line 4"),
        ("n,x\na,3\nb,4\n\nc,absent\nd,5\n", "line 5, 'absent' is not a number"),
        ("n,x\na,1\nb,2\na,3\n", "Lines 2 and 4 have the same label, 'a'.*id_column"),
        ("x,ID\n1,a\n1,b\n", "another column, such as 'ID'"),
        ("From,To\na,b\na,c\n", "This is an edge list"),
        ("n,x\na,1\n,2\n", "Line 3 has no label"),
        ("n,x,x\na,1,2\n", "Two columns are named 'x'"),
        ('[{"n": "a", "x": 1}]', "JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not text, .xlsx or Parquet"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx"),
    ],
)
def test_a_message_names_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_a_file_too_large_is_refused_unread(tmp_path):
    with open(path := tmp_path / "huge.csv", "wb") as file:
        file.truncate(2**38)
    with pytest.raises(ValueError, match="GB of memory"):
        read_table(path)


def test_world_borders_as_a_spreadsheet_saved_it(data_folder):
    table = read_table(data_folder / "world_borders" / "nodes.csv")
    assert table.loc["AD", "population"] == 77006
    assert (table.loc["NA", "name"], table.loc["US", "continent"]) == ("Namibia", "NA")
    assert table["cap_lat"].isna().sum() == 32


LABELS = [
    "NA",
    "007",
    "7",
    "1.50",
    "José",
    "Zoë",
    "Smith, J",
    'a "b"',
    "x;y",
    "=1+1",
    "two\nlines",
    "a b",
]
ROWS = st.tuples(
    st.sampled_from(LABELS),
    st.none() | st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    st.integers(0, 10**7),
    st.sampled_from([None, "red", "dark, blue", "grün"]),
    st.none() | st.dates(date(1950, 1, 13), date(2040, 1, 1)).map(lambda day: day.replace(day=25)),
)


@settings(max_examples=200)
@given(
    rows=st.lists(ROWS, min_size=1, max_size=8, unique_by=lambda row: row[0]),
    separator=st.sampled_from([",", ";", "\t", "|", "xlsx"]),
    marks=st.sampled_from(
        [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\xa0")]
    ),
    day_form=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    blank=st.sampled_from(["", "n/a", "#N/A"]),
    title=st.sampled_from([[], [["A survey"]], [["Staff, 2024", "", "", "", ""], []]]),
    gap=st.integers(0, 9),
)
def test_random_tables_come_back_from_every_form(
    rows, separator, marks, day_form, encoding, newline, quoting, blank, title, gap
):
    rows = [("first", 0.25, 1, "red", date(2000, 1, 31)), *rows]

    def typed(cell):
        if isinstance(cell, float | int):
            text = f"{cell:,.2f}" if isinstance(cell, float) else f"{cell:,}"
            return text.translate({ord("."): marks[0], ord(","): marks[1]})
        return cell.strftime(day_form) if isinstance(cell, date) else cell or blank

    body = [list(row if separator == "xlsx" else map(typed, row)) for row in rows]
    body.insert(gap, [""] * 5)
    lines = [*title, ["node", "price", "count", "team", "day"], *body]
    if separator == "xlsx":
        book = workbook(Sheet=lines)
        for cell in book.active["A"]:
            cell.data_type = "s"
        content = saved(book)
    else:
        stream = io.StringIO()
        csv.writer(stream, delimiter=separator, lineterminator=newline, quoting=quoting).writerows(
            lines
        )
        content = stream.getvalue().encode(encoding)

    # Only a semicolon shows that the point in 1.000 is no decimal mark.
    decimal = "," if marks == (",", ".") and separator != ";" else None
    table = read(content, decimal=decimal, encoding="cp1252" if encoding == "cp1252" else None)
    table["day"] = table["day"].dt.date
    found = [tuple(None if pd.isna(cell) else cell for cell in row) for row in table.itertuples()]
    assert found == rows


@settings(max_examples=300)
@given(st.text(',;\t |"\n\r#-.:/%01259aeNT\0é', max_size=40))
def test_any_text_gives_a_table_or_a_value_error(text):
    try:
        table = read(text)
    except ValueError as error:
        table = error
    assert str(table).startswith("<stream>: ") or table.index.is_unique
