"""Every public name has a docstring whose examples run."""

import doctest
import inspect
import io
import re

import numpy as np
import pytest

import netinfer

PUBLIC = {name: getattr(netinfer, name) for name in netinfer.__all__ if name != "datasets"}
PUBLIC["load_world_borders"] = netinfer.datasets.load_world_borders


@pytest.mark.parametrize("name", PUBLIC)
def test_it_describes_every_parameter_and_has_an_example_that_runs(name):
    text = inspect.getdoc(PUBLIC[name])
    if name != "Matching":  # Users do not construct it.
        section = text.partition("Parameters\n---")[2]
        entries = re.findall(r"^(\w+(?:, \w+)*)(?: :.*)?$", section, re.MULTILINE)
        described = {each for entry in entries for each in entry.split(", ")}
        assert set(inspect.signature(PUBLIC[name]).parameters) <= described
    names = PUBLIC | {"io": io, "np": np, "netinfer": netinfer}
    examples = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed
