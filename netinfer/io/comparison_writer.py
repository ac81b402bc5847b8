"""Write the result of `compare_kernels` in the format that a file's extension names."""

import os
from typing import TextIO

import pandas as pd

from netinfer.io.atomic import PathLike, atomic_path, check_destination
from netinfer.io.formulas import protect_text
from netinfer.io.sheet_writers import write_frame_xlsx


def check_comparison_path(path: PathLike) -> str:
    """Return the extension if a comparison can be written to `path`. Call it before a long job."""
    return check_destination(path, (".csv", ".tsv", ".xlsx"))


def write_comparison(comparison: pd.DataFrame, path: PathLike | TextIO) -> None:
    """A stream gets CSV. A file is written completely or left as it was."""
    names = comparison["attribute"].map(str)
    protected = comparison.assign(attribute=names.map(protect_text))
    if not isinstance(path, str | os.PathLike):
        protected.to_csv(path, index=False, lineterminator="\n")
        return
    extension = check_comparison_path(path)
    with atomic_path(path) as draft:
        if extension == ".xlsx":
            write_frame_xlsx(comparison.assign(attribute=names), "comparison", draft)
        else:
            separator = "," if extension == ".csv" else "\t"
            protected.to_csv(draft, sep=separator, index=False, lineterminator="\n")
