import pytest

from benchmarks import default

pytestmark = pytest.mark.usefixtures("data_folder")


def test_the_default_beats_chance_on_every_ordinary_table():
    aucs = default.measure(default.tables(default.ORDINARY), "auto", "auc")
    assert len(aucs) == 13
    assert aucs.mean() >= 0.74
    assert aucs.min() >= 0.55


def test_the_default_finds_regulating_genes_and_citing_papers():
    genes = default.measure(default.tables(default.GENES), "auto", "average_precision")
    assert genes.mean() >= 0.28
    assert default.measure([default.cora()], "auto", "average_precision")["cora"] >= 0.055
