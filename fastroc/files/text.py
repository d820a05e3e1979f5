"""The lines of a text file, gzipped or not."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice

from fastroc.files.errors import FileError
from fastroc.files.sheet import File

LONGEST_LINE = 2_000_000  # DuckDB's own limit.
_SAMPLE_LINES = 20_000


class Text:
    def __init__(self, file: File, encoding: str) -> None:
        self.file = file
        try:
            "".encode(encoding)
        except (LookupError, UnicodeError):
            raise FileError(f"--encoding is {encoding!r}, which is unknown. Try cp1252.") from None
        self.is_utf8 = codecs.lookup(encoding).name.startswith("utf-8")
        self._encoding = encoding
        with file.path.open("rb") as raw:
            self.gzipped = raw.read(2) == b"\x1f\x8b"

    def lines(self) -> Iterator[str]:
        """Each with its line end."""
        with self._opened() as (text, _):
            for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), 1):
                if "\0" in line:
                    raise UnicodeError
                if len(line) == LONGEST_LINE:
                    raise FileError(
                        f"{self.file.name}, line {number} has over {LONGEST_LINE:,} characters."
                    )
                yield line.removeprefix("\ufeff") if number == 1 else line

    @cached_property
    def estimated_lines(self) -> int:
        with self._opened() as (text, raw):
            n_lines = sum(1 for _ in islice(text, _SAMPLE_LINES))
            return n_lines * self.file.path.stat().st_size // max(raw.tell(), 1)

    @contextmanager
    def _opened(self) -> Iterator[tuple[io.TextIOWrapper, io.BufferedReader]]:
        try:
            with (
                self.file.path.open("rb") as raw,
                io.TextIOWrapper(
                    gzip.GzipFile(fileobj=raw) if self.gzipped else raw, self._encoding, newline=""
                ) as text,
            ):
                yield text, raw
        except UnicodeError as error:
            raise FileError(
                f"{self.file.name} is not {'UTF-8' if self.is_utf8 else self._encoding} text. Name "
                "its encoding with --encoding: Windows programs mostly save cp1252 or utf-16."
            ) from error
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise FileError(f"{self.file.name} is not a whole gzip file: {error}.") from error
