"""The options that say how to read the input files."""

from pathlib import Path

import pytest

from netinfer.cli.inputs import Inputs
from netinfer.core.pair_space import PairSpace

RANKING = "source,target,rank,score\na,b,1,3\nc,d,2,2\na,d,3,1\n"
RELATIONS = "who,kind,whom,calls\na,advice,b,1\nc,advice,d,2\nb,work,c,3\n"
ENDS = ["--source", "who", "--target", "whom"]


@pytest.fixture
def files(run):
    Path("ranking.csv").write_text(RANKING)
    Path("relations.csv").write_text(RELATIONS)


def test_options_on_columns_apply_to_the_files_that_have_them(run, files):
    command = ["evaluate", "-", "--reference", "relations.csv", *ENDS]
    assert run(*command, "--where", "kind=advice", stdin=RANKING.encode()).auc == 1
    both = ["--where", "kind=advice", "--where", "kind=work"]
    assert run(*command, *both, stdin=RANKING.encode()).auc < 1


def test_a_column_that_no_file_has_is_an_error(run, files):
    outcome = run(
        "evaluate", "ranking.csv", "--reference", "relations.csv", *ENDS, "--where", "k=1"
    )
    assert outcome.status == 2
    assert "no column 'k'" in outcome.err


def test_weights_are_asked_for_where_they_are_required(run):
    edges = b"from,to,calls,mails\na,b,1,9\nb,c,5,1\nc,d,1,9\nd,a,5,1\n"
    command = ["match", "--weights", "-", "-b", "1"]
    assert "pass --weight " in run(*command, stdin=edges).err
    assert run(*command, "--weight", "mails", stdin=edges).frame["score"].sum() == 18


def test_transpose(run):
    turned = run("infer", "-", "--transpose", stdin=b"gene,a,b,c,d\nx,1,2,4,9\ny,3,1,7,8\n")
    plain = run("infer", "-", stdin=b"node,x,y\na,1,3\nb,2,1\nc,4,7\nd,9,8\n")
    assert (turned.status, turned.out) == (0, plain.out)


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        (b"n,x\na,1\na,2\n", "name it with --id. If the table has no labels, pass --no-labels."),
        (b"n;x\na;1.250\nb;2\n", "--decimal . or --decimal ,"),
        (b"n,x\na,5 M\nb,900\n", "with --type."),
    ],
)
def test_messages_name_the_options(run, table, advice):
    assert advice in run("infer", "-", stdin=table).err


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee\nRay, Bo\n",
        '\ufeffWho replied\r\n\r\n ann lee \r\n"Ray, Bo"\r\nAnn Lee\r\n,\r\n',
        "# in May\nname;day\nAnn Lee;1\nRay, Bo;2",
    ],
)
def test_a_list_of_respondents(tmp_path, text):
    (listed := tmp_path / "listed.txt").write_bytes(text.encode())
    (edges := tmp_path / "edges.csv").write_text("from,to\nAnn Lee,Cy\n")
    inputs = Inputs(known=str(edges), respondents=str(listed))
    known = inputs.read_known(PairSpace.of(["Ann Lee", "Cy", "Ray, Bo"]))
    assert known.respondents.tolist() == [True, False, True]
    edges.write_text("from,to,weight\nAnn Lee,Cy,0\nEd,Flo,1\n")
    survey = inputs.read_known(PairSpace.of([*known.space.labels, "Ed", "Flo"]), surveyed=True)
    assert survey.surveyed.tolist() == [True, True, False, True, True]
    listed.write_bytes(f"{text}\nDi\n".encode())
    with pytest.raises(ValueError, match="nodes that do not exist: 'Di'"):
        inputs.read_known(known.space)
