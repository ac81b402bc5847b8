"""Infer a network from a table of its nodes' attributes."""

import lazy_loader

from netinfer.core import process as _process  # noqa: F401

# `__init__.pyi` lists the public names. Each loads on first use, which keeps start-up quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
