import io
import re
import sys
from dataclasses import dataclass

import pandas as pd
import pytest

from netinfer.cli.main import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def frame(self):
        """Standard output as a table, with its labels as text."""
        assert self.status == 0, self.err
        labels = {"source": str, "target": str}
        return pd.read_csv(io.StringIO(self.out), dtype=labels, keep_default_na=False)

    @property
    def auc(self):
        assert self.status == 0, self.err
        return float(re.search(r"AUC (\d\.\d+)", self.err)[1])


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """`run("infer", path, ...)` runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Outcome(exit.value.code, *capsys.readouterr())

    return run
