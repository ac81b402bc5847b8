"""Write a file completely or not at all."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from netinfer.core.extras import import_extra

PathLike: TypeAlias = str | os.PathLike[str]


def check_destination(path: PathLike, extensions: Collection[str]) -> str:
    """Return the extension of `path`, in lower case, if such a file can be written there."""
    extension = Path(path).suffix.lower()
    if extension not in extensions:
        raise ValueError(
            f"Cannot tell which format to write to {path}: end its name in one of "
            f"{', '.join(extensions)}."
        )
    _writable_target(path)
    if extension == ".xlsx":
        import_extra("openpyxl", "Writing xlsx")
    return extension


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if the block succeeds."""
    target = _writable_target(path)
    if target.exists() and not target.is_file():
        yield target  # A pipe or a device is to be fed, not replaced.
        return
    # In a folder of its own the draft gets the usual permissions, which mkstemp would not give it.
    with TemporaryDirectory(prefix=".netinfer-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _writable_target(path: PathLike) -> Path:
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"Cannot write {path}: the file is read-only.")
    if (target.is_file() or not target.exists()) and not os.access(target.parent, os.W_OK):
        raise PermissionError(f"Cannot write {path}: its folder is read-only.")
    return target
