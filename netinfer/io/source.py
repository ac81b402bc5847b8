"""A file or stream, unpacked and read whole, and what its reader has to say of it."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeAlias

from turbohtml.detect import detect

from netinfer.core.errors import list_some, option
from netinfer.core.resources import require_memory

PathOrStream: TypeAlias = str | os.PathLike[str] | IO[Any]

_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
_MEMORY_PER_BYTE = 30
WORKBOOK, PARQUET = b"PK\x03\x04", b"PAR1\x15"  # The first bytes of each.


@dataclass
class Source:
    """A file's name and content, and `notes` on what was skipped or interpreted.

    Some notes are also `choices`, which may explain an error, or `doubts`, which merit a warning.
    """

    name: str
    content: bytes | str
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def suffix(self) -> str:
        path = Path(self.name.lower())
        return (Path(path.stem) if path.suffix in (".gz", ".bz2", ".xz") else path).suffix

    @property
    def has_byte_order_mark(self) -> bool:
        """That of UTF-8 or UTF-16. UTF-32's can start the same, but the detector lacks it."""
        is_marked = self.starts_with(codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE)
        return is_marked and not self.starts_with(codecs.BOM_UTF32_LE)

    @property
    def is_typed(self) -> bool:
        """Whether this is a workbook or Parquet."""
        return self.starts_with(WORKBOOK, PARQUET)

    def starts_with(self, *signatures: bytes) -> bool:
        return isinstance(self.content, bytes) and self.content.startswith(signatures)

    def note(self, note: str, also_in: list[str]) -> None:
        self.notes.append(note)
        also_in.append(note)

    def text(self) -> str:
        """The content as text, with plain newlines."""
        return self.utf8().decode()

    def utf8(self) -> bytes:
        """The same text in UTF-8, which is what parsers take."""
        content = self.content
        data = content.encode() if isinstance(content, str) else self._recoded(content)
        data = data.removeprefix(codecs.BOM_UTF8)
        if 100 * len(re.findall(rb"[\0-\x08]", head := data[:8192])) > len(head):
            raise ValueError(
                "This is not text, .xlsx or Parquet. Save it as CSV or .xlsx. If it is UTF-32, or "
                f"UTF-16 with no byte-order mark, say so with {option('encoding')}."
            )
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data

    def _recoded(self, data: bytes) -> bytes:
        named = None if self.has_byte_order_mark else self.encoding
        if not named and data.isascii():
            return data
        found = detect(data)
        try:  # Python's own codecs refuse bad bytes, but lack some of the older encodings.
            text = data.decode(str(named or (found.encoding if found.bom else found.codec)))
        except (LookupError, UnicodeError) as error:
            raise ValueError(f"{error}. Name the encoding with {option('encoding')}.") from None
        is_guess = not (named or found.bom or found.encoding == "UTF-8")
        if is_guess and (accent := re.search(r"[^\0-\x7f]", text)):
            start = max(0, accent.start() - 12)
            words = re.findall(r"\w{0,12}[^\0-\x7f]\w{0,12}", text[start : start + 9999])
            shown = list_some(words[:3])
            note = f"Read as {found.encoding}, which gives {shown}. If that looks wrong,"
            self.note(f"{note} pass {option('encoding')}.", self.choices)
        return text.encode()

    def check_unpacked(self, n_bytes: int, n_packed: int = 0, wordiness: int = 1) -> None:
        """Refuse a small file, or its first `n_packed` bytes, for unpacking to a huge size."""
        if n_bytes > max(2**27, 100 * (n_packed or len(self.content))):
            raise ValueError(
                "This unpacks to over 100 times its size, and over 134 MB. If that is as it should "
                "be, unpack it, or save it as CSV."
            )
        _require_room(n_bytes // wordiness, self.name)

    def check_declared(self, n_items: int) -> None:
        """Refuse a small file that declares a huge graph."""
        if n_items > 500_000 + len(self.content):
            raise ValueError(
                f"This declares {n_items:,} nodes or edges, far more than a file of its size "
                "holds. Correct that number, or save the edges as CSV."
            )


@contextmanager
def open_source(file: PathOrStream, encoding: str | None = None) -> Iterator[Source]:
    """Read a file. The message of any ValueError in the block then starts with its name."""
    if isinstance(file, str | os.PathLike):
        path = Path(file).expanduser()
        _require_room(path.stat().st_size, str(file))
        source = Source(str(file), path.read_bytes(), encoding)
    elif hasattr(file, "read"):
        source = Source(str(getattr(file, "name", "<stream>")), file.read(), encoding)
        _require_room(len(source.content), source.name)
    else:
        raise TypeError(f"Expected a path or an open file, not this {type(file).__name__}.")
    try:
        for signature, unpacker in _UNPACKERS.items():
            if isinstance(source.content, bytes) and source.starts_with(signature):
                source.content = _unpack(source, io.BytesIO(source.content), unpacker)
        yield source
    except ValueError as error:
        error.args = (" ".join([f"{source.name}: {error}", *source.choices]),)
        raise


def _unpack(source: Source, packed: IO[bytes], unpacker: Callable[..., Any]) -> bytes:
    stream, parts = unpacker(packed), list[bytes]()
    try:
        while part := stream.read(2**23):
            parts.append(part)
            source.check_unpacked(sum(map(len, parts)), packed.tell())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"This cannot be unpacked: {error}.") from None
    return b"".join(parts)


def _require_room(n_bytes: int, name: str) -> None:
    advice = "Keep fewer rows or columns, or load it in Python and pass an array."
    require_memory(_MEMORY_PER_BYTE * n_bytes, f"Reading {name}", advice)
