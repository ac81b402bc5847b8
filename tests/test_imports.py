"""Imports run one way, and compiled modules have stubs."""

import ast
import re
from pathlib import Path

import pytest

import _netinfer
import netinfer

# A package may import only those on the lines above its own.
LAYERS = [
    ["core"],
    ["tables"],
    ["matching"],
    ["decoding"],
    ["nethsic", "metric", "completion"],
    ["evaluation"],
    ["io"],
    ["plotting"],
    ["datasets"],
    ["cli"],
]
LEVEL = {package: level for level, packages in enumerate(LAYERS) for package in packages}
PACKAGE = Path(netinfer.__file__).parent
#: What `Network.write` and `Network.plot` import when they are called.
WAYS_UP = {"netinfer.io.network_writer.write_network", "netinfer.plotting.graph.plot_network"}


def imported_names(path):
    for statement in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(statement, ast.ImportFrom):
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)
        elif isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)


@pytest.mark.parametrize("package", LEVEL)
def test_a_package_imports_only_lower_ones(package):
    modules = list((PACKAGE / package).rglob("*.py"))
    assert modules
    for path in modules:
        for name in imported_names(path):
            if path == PACKAGE / "core" / "network.py" and name in WAYS_UP:
                continue
            if (match := re.match(r"netinfer\.(\w+)", name)) and match[1] != package:
                assert LEVEL[match[1]] < LEVEL[package], f"{path} imports {name}"


def test_compiled_modules_have_stubs():
    sources = list((Path(__file__).parents[1] / "csrc" / _netinfer.__name__).rglob("*.pyx"))
    if not sources:
        pytest.skip("the sources are not beside the tests")
    assert [path.name for path in sources if not path.with_suffix(".pyi").exists()] == []
