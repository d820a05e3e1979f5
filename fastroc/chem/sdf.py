"""SD files. Nothing is parsed here, so no record is dropped."""

import re
from collections.abc import Iterator

from fastroc.chem.molecules import Molecules, Records
from fastroc.chem.text import PathLike, line_error, numbered_lines

_TAG = re.compile(r">[^<]*<(.*)>")


def read_sdf(path: PathLike) -> Molecules:
    """The records of an SD file: mol blocks as structures, titles as ids, and tags as columns."""
    table, titles = Records(path), []
    for number, record in _records(path):
        ends = [at + 1 for at, line in enumerate(record) if line.startswith("M  END")]
        if len(ends) > 1:
            raise line_error(
                path, number + ends[1] - 1, "a second molecule ends here, with no $$$$ before it."
            )
        end = ends[0] if ends else len(record)
        table.add(number, "\n".join(record[:end]) + "\n", _tags(record[end:]))
        titles.append(record[0].strip() if record else "")
    if not any("\nM  END" in structure for structure in table.structures):
        raise ValueError(f"{path} holds no molecules: an SD file closes each with 'M  END'.")
    return table.molecules(titles)


def _records(path: PathLike) -> Iterator[tuple[int, list[str]]]:
    start, record = 1, list[str]()
    for number, line in numbered_lines(path):
        if line.startswith("$$$$"):
            yield start, record
            start, record = number + 1, []
        else:
            record.append(line)
    if any(line.strip() for line in record):
        yield start, record


def _tags(lines: list[str]) -> dict[str, str]:
    tags: dict[str, list[str]] = {}
    value: list[str] = []
    for line in lines:
        if tag := _TAG.match(line):
            value = tags.setdefault(tag[1], [])
        elif line.strip():
            value.append(line.strip())
    return {name: "\n".join(value) for name, value in tags.items()}
