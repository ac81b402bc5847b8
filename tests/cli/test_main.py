import os
import shutil
import signal
import subprocess
import sys
import sysconfig

import pytest

NODES = "node,x\na,1\nb,2\nc,4\nd,9\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and links")


@pytest.fixture
def nodes(tmp_path):
    (path := tmp_path / "nodes.csv").write_text(NODES)
    return path


def start(*arguments, **settings):
    command = [sys.executable, "-m", "netinfer", *map(str, arguments)]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, **pipes, **settings)


def test_the_program_is_installed():
    program = shutil.which("netinfer", path=sysconfig.get_path("scripts"))
    assert subprocess.check_output([program, "--version"]).startswith(b"netinfer ")


def test_help_imports_nothing_heavy():
    script = """
import sys
from netinfer.cli.main import netinfer
for command in [[], *([name] for name in netinfer.list_commands(None))]:
    netinfer.main([*command, "--help"], "netinfer", standalone_mode=False)
sys.exit(" ".join({"sklearn", "pandas", "scipy", "numpy"} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Usage: netinfer infer" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inference"], "No such command 'inference'"),
        (["infer"], "Missing argument"),
        (["infer", "absent.csv"], "does not exist"),
        (["infer", "."], "is a directory"),
        (["infer", "nodes.csv", "--edges", "few"], "'few' is not a whole number"),
        (["infer", "nodes.csv", "--type", "x"], "COLUMNS=KIND"),
        (["infer", "nodes.csv", "--type", "x=text"], "Unknown column type 'text'"),
        (["infer", "nodes.csv", "--columns", "y"], "no column 'y'"),
        (["infer", "nodes.csv", "--columns", ""], "at least one column"),
        (["infer", "nodes.csv", "--encoding", "klingon"], "unknown encoding: klingon"),
        (["infer", "nodes.csv", "-o", "out.doc"], ".graphml"),
        (["infer", "nodes.csv", "-o", "absent/out.csv"], "no folder"),
        (["infer", "nodes.csv", "--plot", "out.doc"], ".png"),
        (["infer", "nodes.csv", "-o", "./nodes.csv"], "would overwrite an input"),
        (["infer", "nodes.csv", "--where", "x=1"], "--where applies to a file of edges"),
        (["infer", "-", "--reference", "-"], "Only one file"),
    ],
)
def test_bad_input_is_one_message_before_any_work(run, nodes, arguments, message):
    outcome = run(*arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
    assert (os.listdir(), nodes.read_text()) == (["nodes.csv"], NODES)


def test_a_missing_extra_is_refused_first(run, nodes, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    outcome = run("infer", nodes, "-o", "out.xlsx")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert "netinfer[excel]" in outcome.err


@posix_only
def test_no_other_name_of_an_input_is_overwritten(run, nodes, tmp_path):
    (tmp_path / "link.csv").symlink_to(nodes)
    assert "overwrite" in run("infer", "-", "--reference", nodes, "-o", "link.csv").err
    with nodes.open() as stream:
        command = [sys.executable, "-m", "netinfer", "infer", "-", "-o", nodes]
        assert b"overwrite" in subprocess.run(command, stdin=stream, capture_output=True).stderr
    assert nodes.read_text() == NODES


@posix_only
def test_an_input_named_from_home_is_not_overwritten(run, nodes, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "overwrite" in run("infer", nodes, "--output=~/nodes.csv").err
    assert nodes.read_text() == NODES


def test_saying_whether_there_is_a_header(run):
    table = b"strain,0,5\na,1,4\nb,3,2\nc,7,9\n"
    assert "--no-header or --header." in run("infer", "-", stdin=table).err
    assert "3 nodes" in run("infer", "-", "--header", stdin=table).err
    assert "4 nodes" in run("infer", "-", "--no-header", stdin=table).err


def test_standard_input_and_quiet(run, nodes):
    piped = run("infer", "-", "--quiet", stdin=NODES.encode("utf-16"))
    assert (piped.status, piped.out, piped.err) == (0, run("infer", nodes).out, "")


def test_a_closed_pipe_is_quiet_and_any_locale_gets_utf8(tmp_path):
    rows = "".join(f"é{row},{row}\n" for row in range(200))
    (path := tmp_path / "nodes.csv").write_text(f"node,x\n{rows}", "utf-8")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    with start("infer", path, "--edges", "all", "-q", env=ascii_only) as process:
        assert process.stdout.readline().strip() == b"source,target,rank,score"
        assert process.stdout.readline().startswith("é".encode())
        process.stdout.close()
        assert process.stderr.read() == b""


@posix_only
def test_ctrl_c_is_quiet(nodes):
    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start("infer", nodes, "--reference", "-", preexec_fn=hear_ctrl_c) as process:
        assert b"4 nodes" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, out, err.strip()) == (130, b"", b"")


@pytest.mark.filterwarnings("always")
def test_characters_that_the_font_lacks_get_one_warning(run):
    table = "node,x\n東京,1\n大阪,2\n札幌,5\n".encode()
    outcome = run("infer", "-", "-q", "--plot", "cities.png", stdin=table)
    assert (outcome.status, outcome.err.count("\n")) == (0, 1)
    assert "font lacks" in outcome.err
