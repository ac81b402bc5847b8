"""Files as particular programs and collections write them."""

import io

import pytest

from netinfer import read_network, read_table

pytestmark = pytest.mark.usefixtures("either_size")


def network(text, nodes=None, **options):
    return read_network(io.StringIO(text), nodes, **options)


def edges(read):
    pairs = map(tuple, read.nodes[read.edges].tolist())
    return dict(zip(("-".join(sorted(pair)) for pair in pairs), read.scores.tolist(), strict=True))


@pytest.mark.parametrize("separator", " \t")
def test_konect_declares_its_kind_whatever_the_separator(separator):
    body = "1 1\n1 2\n2 1\n".replace(" ", separator)
    two_mode = network(f"% bip unweighted\n% 3 2 2\n{body}")
    assert (two_mode.space.shape, len(two_mode.edges)) == ((2, 2), 3)
    assert two_mode.notes[0] == "Skipped lines 1 to 2, above the table: '% bip unweighted'."
    assert network(f"% asym unweighted\n{body}").directed


@pytest.mark.parametrize("text", ["a b\nb c\nd\n", "a,b\nb,c\nd,\n", "from,to,weight\na,b,1\nd\n"])
def test_a_lone_node_is_reported_as_one(text):
    read = network(text)
    assert read.nodes[-1] == "d"
    assert read.notes == ["Lines with one label, which give a node but no edge: 1, from line 3."]


def test_a_matrix_row_without_cells_ends_early():
    assert "end early" in network(",a,b,c\na,0,1,0\nb,1,0,1\nc\n").notes[0]


@pytest.mark.parametrize("blank", ["NA", "-"])
def test_an_end_that_looks_blank_is_pointed_out(blank):
    read = network(f"from,to\na,b\nc,{blank}\n")
    assert read.notes == [f"Read as labels, not as blanks: {blank!r}."]


def test_the_string_database_names_its_proteins_twice():
    text = "stringId_A\tstringId_B\tpreferredName_A\tpreferredName_B\tscore\n9.x\t9.y\tA\tB\t0.9\n"
    assert edges(network(text, ["A", "B"])) == {"A-B": 0.9}
    assert edges(network(text, ["9.x", "9.y"])) == {"9.x-9.y": 0.9}


def test_r_respells_the_top_of_a_matrix():
    text = '"","Ann.Lee","X101","Bo"\n"Ann Lee",0,2,0\n"101",2,0,3\n"Bo",0,3,0\n'
    assert edges(network(text)) == {"101-Bo": 3, "101-Ann Lee": 2}
    assert network(text, two_mode=True).space.shape == (3, 3)
    assert network('"","X1","X2"\n"1",1,0\n"2",1,1\n').space.n_first == 2


def test_r_escapes_quotation_marks_with_a_backslash():
    text = '"x"\t"y"\n"a \\"b\\" c"\t1\t2\n"5\\" disk"\t3\t4\n"\\"d\\""\t5\t6\n'
    for separator in "\t ":
        table = read_table(io.StringIO(text.replace("\t", separator)))
        assert table["x"].to_dict() == {'a "b" c': 1, '5" disk': 3, '"d"': 5}


def test_a_cell_may_still_end_in_a_backslash():
    table = read_table(io.StringIO('id,kind,x\n"C:\\","a",1\n"D:\\","",2\n"E:\\",b,3\n'))
    assert table["x"].to_dict() == {"C:\\": 1, "D:\\": 2, "E:\\": 3}


def test_a_qualtrics_question_with_a_line_break():
    text = (
        'StartDate,ResponseId,Q1\nStart Date,Response ID,"Your\nage"\n'
        + ",".join(f'"{{""ImportId"":""{key}""}}"' for key in ("startDate", "_recordId", "QID1"))
        + "\n2024-01-02,R_1,30\n2024-01-03,R_2,40\n"
    )
    table = read_table(io.StringIO(text), id_column="ResponseId")
    assert table["Q1"].to_dict() == {"R_1": 30, "R_2": 40}


def test_excels_accounting_format():
    text = 'id,pay\na," $1,200.00 "\nb, $-   \nc, $(300.00)\nd, $   4.50 \n'
    assert read_table(io.StringIO(text))["pay"].tolist() == [1200, 0, -300, 4.5]


def test_a_matrix_market_banner_with_one_percent_sign():
    read = network("%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 1\n2 2\n")
    assert (read.space.shape, len(read.edges)) == ((2, 3), 2)


@pytest.mark.parametrize(
    "rest",
    [
        "format=el1\nlabels:\na,b,c\ndata:\n1 2 1\n2 3 1\n3 1 1\n",
        "format=nl1\nlabels:\na,b,c\ndata:\n1 2 3\n2 3\n",
        "format=edgelist1\nlabels:\na,b,c\ndata:\na b\nb c\nc a\n",
    ],
)
def test_dl_lists(rest):
    assert edges(network(f"dl n=3 {rest}")) == {"a-b": 1, "b-c": 1, "a-c": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",a,b,c\n", "no rows below the header"),
        ("*Vertices 2\n*Matrix\n", "0 of 4 cells"),
        ("*Vertices 2\n*Matrix\n0 1 0\n1 0 0\n", "6 of 4 cells"),
        ("*Vertices 2\n*Edges\n1 2 1,5\n", "'1,5' is not a number"),
        ("*Vertices 2\n*Arcs\n1 2 NA\n", "'NA' is not a number"),
        ("dl n=2 format=lowerhalf\ndata:\n0\n1 0\n", "format is lowerhalf"),
        ("dl n=2\ndata:\n0 1\n1\n", "has 3 cells, but a full matrix with its diagonal has 4"),
        ("nodedef>name VARCHAR,label VARCHAR\na,A\nedgedef>node1,node2\na,a\n", "GDF"),
        ("*Node data\nID age\na 3\n*Tie data\nfrom to\na a\n", "VNA"),
        ('"from","to"\n"1","a","b"\n"2","b","c"\n', "name every column"),
    ],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        network(text)


@pytest.mark.parametrize(
    "text",
    [
        "0 1 2 3\n1 2 3\n2 3\n3\n",
        "# made by networkx\n5 6 7\n6 7\n7\n",
        "1 2 3 4\n2 1 3 4\n3 1 2 4\n4 1 2 3\n5 1 2 3\n",
        "0 2\n1 {}\n2 {}\n1 1\n2 {}\n",
        "a 1\nb {'weight': 4}\nb 0\n",
    ],
)
def test_an_adjacency_list_of_numbers_is_refused(text):
    with pytest.raises(ValueError, match=r"one edge on each line|adjacency list"):
        network(text)


def test_an_array_that_pandas_wrote_is_read_under_its_header():
    matrix = "0,1,2,3\n0,2,0,0\n2,0,3,0\n0,3,0,4\n0,0,4,0\n"
    assert edges(network(matrix)) == {"0-1": 2, "1-2": 3, "2-3": 4}
    assert edges(network("0,1\na,b\nb,c\n")) == {"a-b": 1, "b-c": 1}
    assert edges(network("0,1\n1,2\n")) == {"0-1": 1, "1-2": 1}
    with pytest.raises(ValueError, match="looks like a matrix"):
        network("0,1,2,3\n0,1,0,1\n1,0,1,1\n0,0,1,1\n")


@pytest.mark.parametrize(
    "text",
    [
        ",person_a,person_b\n0,1.1,1.10\n1,1.10,2.5\n",
        "year,kind,gene_a,gene_b\n2001,x,1.1,1.10\n2002,y,1.10,2.5\n",
        "1.1 -> 1.10\n1.10 -> 2.5\n",
    ],
)
def test_ends_stay_as_typed_in_any_column(text):
    assert edges(network(text)) == {"1.1-1.10": 1, "1.10-2.5": 1}


def test_filters_and_labels_beside_row_numbers_stay_as_typed():
    assert edges(network("from,to,wave\na,b,1.1\nb,c,1.10\n", where={"wave": "1.1"})) == {"a-b": 1}
    table = read_table(io.StringIO(",id,x\n0,1.1,5\n1,1.10,6\n"))
    assert table["x"].to_dict() == {"1.1": 5, "1.10": 6}


def test_eurostat_marks_a_blank_with_a_colon():
    table = read_table(io.StringIO("geo\t2019\t2020\nAT\t4.8\t:\nBE\t5.5\t:\nBG\t5.2\t6.1\n"))
    assert table["2020"].dropna().to_dict() == {"BG": 6.1}


def test_cytoscape_has_the_ends_of_an_edge_in_its_name():
    text = "SUID,EdgeBetweenness,interaction,name\n101,4.0,pp,A (1) (pp) B\n102,6.0,pd,B (pd) C\n"
    assert edges(network(text)) == {"A (1)-B": 1, "B-C": 1}
    assert edges(network(text, where={"interaction": "pd"})) == {"B-C": 1}


@pytest.mark.parametrize("width", [2, 5])
def test_a_summary_beside_the_table_is_skipped(width):
    beside = ["", ",Group" + ",Sum" * width, ",red" + ",2" * width, *[""] * 4]
    rows = ["name,x,y", *(f"{name},{at}.5,{at}" for at, name in enumerate("abcdef"))]
    text = "".join(
        f"{row},{more or ',' * (width + 1)}\n" for row, more in zip(rows, beside, strict=True)
    )
    table = read_table(io.StringIO(text))
    assert ([*table.index], [*table.columns]) == ([*"abcdef"], ["x", "y"])
    assert table.attrs["notes"] == ["Skipped the cells beside the table, beyond an empty column."]


def test_r_has_no_name_above_its_row_names():
    text = "age\tsex\tscore\np1\t30\t\t0.7\np2\t41\tM\t0.6\np3\t52\tF\t0.4\n"
    assert read_table(io.StringIO(text))["age"].to_dict() == {"p1": 30, "p2": 41, "p3": 52}
    text = '"w","t"\n"1",26.5,1\n"2",27.5,2\n'
    assert read_table(io.StringIO(text))["w"].to_dict() == {"1": 26.5, "2": 27.5}


def test_a_matrix_with_labels_only_down_the_side_is_no_edge_list():
    with pytest.raises(ValueError, match="looks like a matrix"):
        network("a 0 1 1 0\nb 1 0 0 1\nc 1 0 0 0\nd 0 1 0 0\n")


def test_a_cell_of_many_lines_has_no_say_in_the_separator():
    text = 'name,x,note\na,1,ok\nb,2,"' + "s\tt\tu\n" * 70 + '"\nc,3,ok\n'
    assert read_table(io.StringIO(text))["x"].to_dict() == {"a": 1, "b": 2, "c": 3}


def test_footnotes_may_have_a_heading():
    text = "area,x,y\nA,1,5\nB,2,7\nC,4,6\n\nFootnotes\n1 - Per 1000 people.\n2 - New councils.\n"
    assert [*read_table(io.StringIO(text)).index] == [*"ABC"]


@pytest.mark.parametrize(
    ("text", "n_nodes", "n_edges"),
    [
        ("0 1 2 3\n0 2 1 4\n1 2 1 5\n", 3, 3),
        ("0,1\n1,a\nb,c\n", 5, 3),
        ("10 20 1\n20 30\n30 40 2\n", 4, 3),
        ("a,b\nb,c\n\nd\ne\nJan van Dijk\n", 6, 2),
        ("gene1,gene2,name,interaction\na,b,1 (pp) 2,pp\nb,c,3 (pp) 4,pp\n", 3, 2),
    ],
)
def test_lists_that_only_resemble_another_form(text, n_nodes, n_edges):
    read = network(text)
    assert (len(read.nodes), len(read.edges)) == (n_nodes, n_edges)


def test_a_column_that_lacks_its_name_is_not_taken_for_r_row_names():
    with pytest.raises(ValueError, match="name every column"):
        network("source,target\n1,2,0.5\n2,3,0.7\n3,1,0.9\n")


def test_a_long_adjacency_list_is_refused_by_its_first_lines():
    text = "".join(" ".join(map(str, [at, *range(900, 904 - at % 4)])) + "\n" for at in range(999))
    with pytest.raises(ValueError, match="one edge on each line"):
        network(text)


CONTACTS = "20 1 2\n40 2 20\n60 1 3\n80 3 20\n"


@pytest.mark.parametrize(
    ("text", "nodes", "cause"),
    [
        (CONTACTS, [1, 2, 3, 20], "'column 2' and 'column 3' hold the most nodes"),
        ("name,friend1,friend2\na,b,c\nb,a,d\nc,d,a\n", None, "one edge on each line"),
        ("id,friend1,friend2\n1,2,3\n2,1,4\n3,4,1\n4,1,2\n", None, "one edge on each line"),
        ("source,target,weight\na,b,1\n,c,2\nb,c,3\n", None, "Line 3 lacks only its source"),
        ("a,b,c,d\n" + "0,1,1,0\n1,0,0,1\n1,1,0,0\n" * 2, None, "needs labels for its rows"),
        ("from,to,from alt,to alt\np,q,a,b\n", [*"ab"], "columns 'from alt'.* name them"),
    ],
)
def test_ends_that_are_not_where_they_seem_get_a_question(text, nodes, cause):
    with pytest.raises(ValueError, match=cause):
        network(text, nodes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"t i j\n{CONTACTS}", {"1-2": 1, "2-20": 1, "1-3": 1, "20-3": 1}),
        ("id,node1,node2\n1,2,3\n2,1,3\n", {"2-3": 1, "1-3": 1}),
        (":START_ID,role,:END_ID(Film),:TYPE\na,Neo,f,IN\nb,Tank,f,IN\n", {"a-f": 1, "b-f": 1}),
        ('"","Var1","Var2","Freq"\n"1","b","a",2\n"2","c","a",0\n', {"a-b": 2}),
    ],
    ids=["SocioPatterns", "numbered edges", "Neo4j", "R's table"],
)
def test_other_names_for_ends_and_weights(text, expected):
    assert edges(network(text)) == expected


@pytest.mark.parametrize("header", ["source metaedge target", "A INTERACTION_TYPE B"])
def test_sif_may_have_a_header(tmp_path, header):
    (path := tmp_path / "network.sif").write_text(f"{header}\na pp b\n")
    assert edges(read_network(path)) == {"a-b": 1}


@pytest.mark.parametrize(
    "header",
    ["sample-id,x,y\n#q2:types,numeric,numeric\n", ",x,y\n,mean,max\ng,,\n"],
    ids=["QIIME", "pandas"],
)
def test_further_rows_of_a_header_are_no_nodes(header):
    table = read_table(io.StringIO(f"{header}a,1,5\nb,2,7\nc,4,6\n"))
    assert table["x"].to_dict() == {"a": 1, "b": 2, "c": 4}


@pytest.mark.parametrize("locus", ["chr1\t5\t9\t+", "chr1;chr1\t5;20\t9;24\t+;+"])
def test_where_a_gene_lies_is_no_sample(locus):
    header = "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\tb.bam\n"
    text = f"{header}G1\t{locus}\t10\t0\t3\nG2\t{locus}\t12\t7\t1\n"
    table = read_table(io.StringIO(text), transpose=True)
    assert table.to_dict() == {"G1": {"a.bam": 0, "b.bam": 3}, "G2": {"a.bam": 7, "b.bam": 1}}


def test_one_flagged_number_is_the_one_named():
    with pytest.raises(ValueError, match=r"line 4, '7\.5 p'"):
        read_table(io.StringIO("geo,x\na,0.5\nb,1.5\nc,7.5 p\nd,2.5\n"))


@pytest.mark.parametrize("nodes", [None, ["a", "b", "c"]])
@pytest.mark.parametrize("header", ["Target,Regulator", "target_gene,TF", "gene,from"])
def test_one_named_end_sets_the_direction(header, nodes):
    read = network(f"{header},weight\nb,a,2\nc,a,1\n", nodes, directed=True)
    assert read.nodes[read.edges].tolist() == [["a", "b"], ["a", "c"]]


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("tf,confidence,target,mor\na,high,b,1\nb,low,c,-1\n", "'target' could be an end"),
        ("tf,target,source\na,b,TRRUST\nb,c,TRRUST\n", "start from 'tf' or 'source'"),
    ],
)
def test_only_the_nodes_tell_a_regulator_from_a_remark(text, doubt):
    with pytest.raises(ValueError, match=doubt):
        network(text)
    assert edges(network(text, source="tf", target="target")) == {"a-b": 1, "b-c": 1}


@pytest.mark.parametrize("nodes", [None, ["1", "2", "3"]])
@pytest.mark.parametrize("letter", "VX")
def test_r_numbers_a_matrix_without_names(letter, nodes):
    top = ",".join(f'"{letter}{at}"' for at in (1, 2, 3))
    text = f'"",{top}\n"1",0,1,0\n"2",1,0,1\n"3",0,1,0\n'
    assert edges(network(text, nodes)) == {"1-2": 1, "2-3": 1}


@pytest.mark.parametrize("nodes", [None, ["101", "102", "103"]])
def test_numbered_nominations_are_no_edge_list(nodes):
    with pytest.raises(ValueError, match="one edge on each line"):
        network("id,Q1_1,Q1_2\n101,102,103\n102,101,\n103,102,101\n", nodes)


def test_a_weighted_matrix_may_have_labels_only_along_the_top():
    assert edges(network("a,b,c\n0,1.5,0\n0,0,7\n2,0,0\n")) == {"a-b": 1.5, "b-c": 7, "a-c": 2}


@pytest.mark.parametrize("name", ["Entrez_Gene_Id", "EntrezID", "GeneID"])
def test_the_number_of_a_gene_is_no_sample(name):
    text = f"Hugo_Symbol\t{name}\tID\tpat_ID\nTP53\t7157\t1.5\t2\nMYC\t4609\t4\t5\n"
    assert read_table(io.StringIO(text), transpose=True).index.tolist() == ["ID", "pat_ID"]


def test_cbioportal_describes_its_columns_above_the_header():
    comments = "#Patient\tAge at diagnosis\n#Identifier\tIn years\n#STRING\tNUMBER\n#1\t1\n"
    table = read_table(io.StringIO(f"{comments}PATIENT_ID\tAGE\nP1\t50\nP2\t61\n"))
    assert table.to_dict() == {"AGE": {"P1": 50, "P2": 61}}


def test_stata_gives_reasons_for_its_blanks():
    table = read_table(io.StringIO("id,x,file\na,.5,.c\nb,.a,.h\nc,-.25,.c\nd,.z,.h\n"))
    assert table["x"].dropna().to_dict() == {"a": 0.5, "c": -0.25}
    assert table["file"].tolist() == [".c", ".h", ".c", ".h"]


@pytest.mark.parametrize(("last_row", "directed"), [("0 0", True), (".5 0", True), ("1 0", False)])
def test_a_pajek_matrix_holds_arcs(last_row, directed):
    read = network(f'*Vertices 2\n1 "a"\n2 "b"\n*Matrix\n0 1\n{last_row}\n')
    assert read.directed == directed
    assert (read.nodes[read.edges[0]].tolist(), read.scores[0]) == (["a", "b"], 1)


def test_the_status_of_an_edge_follows_it_through_the_ranking():
    read = network("source,target,score,status\na,b,.2,predicted\nb,c,1,predicted\nc,b,.1,known\n")
    assert read.to_frame()["status"].tolist() == ["known", "predicted"]


@pytest.mark.parametrize(
    "text",
    [
        "date,to,from\n2020-01-01,b,a\n2020-01-02,c,b\n",
        "subject,to,from\nHello,b,a\nThanks,c,b\n",
        "target_gene,target_protein,weight\na,b,2\nb,c,1\n",
        "regulator,gene,target_gene_biotype\na,b,coding\nb,c,lnc\n",
    ],
)
def test_other_columns_leave_plain_ends_alone(text):
    read = network(text, directed=True)
    assert read.nodes[read.edges].tolist() == [["a", "b"], ["b", "c"]]


def test_r_s_numbered_columns_may_be_a_second_side_or_two_ends():
    text = ",V1,V2,V3\n1,0,1,1\n2,1,0,0\n3,0,1,0\n"
    assert len(network(text, ["1", "2", "3"], partners=["V1", "V2", "V3"]).edges) == 4
    assert edges(network(",V1,V2\n1,0,1\n2,2,0\n")) == {"0-1": 1, "0-2": 1}
    assert edges(network(",V1,V2,V3\n1,NA,1,0\n2,1,NA,1\n3,0,1,NA\n")) == {"1-2": 1, "2-3": 1}


def test_a_pajek_weight_may_start_with_its_point():
    assert edges(network("*Vertices 3\n*Edges\n1 2 .5\n2 3 1.5\n")) == {"1-2": 0.5, "2-3": 1.5}


def test_hashtags_above_a_word_such_as_name_are_no_comments():
    assert len(network("#a,#b\n#b,#c\n#c,#d\n#d,#a\nname,#a\nx,y\n").edges) == 6
    table = read_table(io.StringIO("#tag,n,m\n#a,1,2\n#b,3,4\n#c,5,1\nname,3,3\nd,1,1\n"))
    assert table["n"].tolist() == [1, 3, 5, 3, 1]


def answers(cells, separator, **options):
    rows = [f'n{at}{separator}"{cell}"\n' for at, cell in enumerate(cells.split())]
    return read_table(io.StringIO(f"id{separator}q1\n{''.join(rows)}"), **options)["q1"].tolist()


@pytest.mark.parametrize("separator", ",\t")
def test_a_survey_s_ticked_answers_are_not_taken_for_fractions(separator):
    cells = "2 1,3 2,4 1"
    with pytest.raises(ValueError, match="line 3, '1,3' may be a fraction or two answers"):
        answers(cells, separator)
    assert answers(cells, separator, decimal=",") == [2, 1.3, 2.4, 1]
    assert answers(cells, separator, column_types={"q1": "category"}) == cells.split()


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        ("2 1,3 2,4 1", ";"),
        ("2 1,3 4,2 1", ","),
        ("2 1,5 3,5 4", ","),
        ("2 1,3 2,75 1", ","),
        ("1,2 1,3 2,4", ","),
    ],
)
def test_fractions_that_no_survey_would_write_need_no_option(cells, separator):
    assert answers(cells, separator) == [float(cell) for cell in cells.replace(",", ".").split()]


def test_the_size_of_a_matrix_without_its_banner_is_no_edge(tmp_path):
    path = tmp_path / "bare.mtx"
    path.write_text("% no banner\n3 5 2\n1 2 0.5\n2 3 0.25\n")
    with pytest.raises(ValueError, match="lacks the line %%MatrixMarket"):
        read_network(path)
