"""Packages that are optional, or too slow to import for every call."""

import sys
from importlib import import_module
from typing import Any

_EXTRA_OF = {
    "igraph": "graph",
    "matplotlib": "plot",
    "networkx": "graph",
    "openpyxl": "excel",
    "pyarrow": "parquet",
}


def import_extra(module: str, purpose: str) -> Any:
    """Import an optional module, or say which extra provides it."""
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{purpose} needs {package}, which is not installed. Install the extra "
            f"netinfer[{_EXTRA_OF[package]}]: in the source folder, run pip install "
            f'".[{_EXTRA_OF[package]}]".',
            name=package,
        ) from error


def is_from(value: object, package: str, *classes: str) -> bool:
    """`isinstance`, without importing the package: if it is not loaded, the answer is no."""
    module = sys.modules.get(package)
    return any(isinstance(value, getattr(module, name, ())) for name in classes)
