"""A file's contents, and the choice among the networks that it holds."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netboot._util.checks import first_few

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Source:
    data: bytes
    # The extension of the file's name, after any for compression is removed.
    suffix: str
    encoding: str | None
    relation: str | int | None

    def text(self) -> str:
        encoding = self.encoding or "utf-8-sig"
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), encoding).read()
        except UnicodeError as error:
            raise ValueError(
                f"It is not {self.encoding or 'UTF-8'} text ({error}). If it is text, pass "
                "encoding=, such as 'cp1252' or 'utf-16'."
            ) from error
        if "\0" in text:
            raise ValueError("It holds null bytes. If it is UTF-16, pass encoding='utf-16-le'.")
        return text.removesuffix("\x1a")  # MS-DOS ended its files with this character.

    def utf8(self) -> bytes:
        """The text as bytes. Most large files are that already, and copying them takes time."""
        data = self.data
        is_plain = data.isascii() and not (b"\r" in data or b"\0" in data or data[-1:] == b"\x1a")
        return data if is_plain and not self.encoding else self.text().encode()

    def opening(self) -> str:
        """Enough of the text to tell the format by."""
        text = self.data[:100_000].decode(self.encoding or "utf-8-sig", errors="replace")
        return text.replace("\r", "\n")

    def choose(self, names: Sequence[str | int | None], what: str) -> int:
        """The position of the network that `relation` means, by its name or its number from 1."""
        numbers = range(1, len(names) + 1)
        choices = [name or number for name, number in zip(names, numbers, strict=True)]
        if len(set(choices)) < len(choices):
            choices = [f"{number}: {name}" for name, number in zip(choices, numbers, strict=True)]
        if self.relation is None and len(choices) == 1:
            return 0
        for known in () if self.relation is None else (choices, numbers):
            if str(self.relation) in (spelled := list(map(str, known))):
                return spelled.index(str(self.relation))
        problem = (
            f"It holds {len(choices):,} {what}"
            if self.relation is None
            else f"It holds no {self.relation!r}"
        )
        raise ValueError(f"{problem}. Choose one with relation= ({first_few(choices, 50)}).")


def open_source(file: Path, encoding: str | None, relation: str | int | None) -> Source:
    opener = _OPENERS.get(file.suffix.lower())
    with (opener or open)(file, "rb") as stream:
        try:
            data = stream.read()
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"It is damaged, or not a {file.suffix} file ({error}).") from error
    return Source(data, (Path(file.stem) if opener else file).suffix.lower(), encoding, relation)


@contextmanager
def library_parsing(format: str) -> Iterator[None]:
    """Give one kind of error for the many that libraries raise on a malformed file."""
    try:
        yield
    except Exception as error:
        raise invalid(format, str(error)) from error


def invalid(format: str, cause: str) -> ValueError:
    return ValueError(f"It is not valid {format}: {cause.strip().rstrip('.')}.")


def quote_line(number: int, line: str) -> str:
    """Point at a line, for a message."""
    line = line.strip()
    return f"line {number} ({line if len(line) <= 60 else line[:57] + '...'!r})"
