"""The numbered lines of a text file, gzipped or not."""

import gzip
import os
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

LONGEST_LINE = 1_000_000


def numbered_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """Each line, without its end. A byte that is not UTF-8 becomes U+FFFD, and fails a SMILES."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as text:
            for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 2), ""), 1):
                line = line.rstrip("\n")
                if "\0" in line:
                    raise ValueError(
                        f"{path} is not UTF-8 text. Save it as UTF-8, or if it is gzipped, end "
                        "its name with .gz."
                    )
                if len(line) > LONGEST_LINE:
                    raise line_error(path, number, f"it has over {LONGEST_LINE:,} characters.")
                yield number, line
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file: {error}.") from error


def line_error(path: PathLike, number: int, complaint: str) -> ValueError:
    return ValueError(f"{path}, line {number}: {complaint}")
