"""A Parquet file as a sheet, which can be read in runs of row groups."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

import pyarrow
from pyarrow import types

from fastroc.files.errors import FileError
from fastroc.files.sheet import Cells, File, Sheet

_CODED = {"PLAIN_DICTIONARY", "RLE_DICTIONARY"}
# A full dictionary may give way to these.
_DELTAS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}
_ROWS_WORTH_A_FOOTER = 1 << 24  # Smaller files are a piece or two, and may come in thousands.


class _Footer:
    """Parsed once for all the pieces of a file. A worker reads it sooner than it could be sent."""

    parsed: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Footer, ()


class ParquetSheet(Sheet):
    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._footer = _Footer()
        with self._opened() as parquet:
            self.schema, footer = parquet.schema_arrow, parquet.metadata
        self.columns = [name.strip() for name in self.schema.names]
        self.group_sizes = [footer.row_group(n).num_rows for n in range(footer.num_row_groups)]
        leaves = map(footer.schema.column, range(footer.num_columns))
        self._text_leaves = {
            leaf.path: at for at, leaf in enumerate(leaves) if leaf.physical_type == "BYTE_ARRAY"
        }

    def estimated_rows(self) -> int:
        return sum(self.group_sizes)

    def is_float32(self, column: int) -> bool:
        return bool(types.is_float32(self.schema.field(column).type))

    def batches(self, columns: Sequence[int], groups: range | None = None) -> Iterator[list[Cells]]:
        groups = range(len(self.group_sizes)) if groups is None else groups
        names = [self.schema.names[at] for at in columns]
        with self._opened(self._coded(names, groups)) as parquet:
            batches = (
                [self._plain(batch.column(name), name) for name in names]
                for batch in parquet.iter_batches(self.batch_rows, groups, list(set(names)), False)
            )
            start = sum(self.group_sizes[: groups.start])
            yield from self._numbered(_rejoined(batches, self.batch_rows), columns, start)

    def _coded(self, names: list[str], groups: range) -> list[str]:
        """The columns of text that are quicker left as codes."""
        leaves = {name: self._text_leaves[name] for name in names if name in self._text_leaves}
        if not leaves:
            return []
        with self._opened() as parquet:
            stored = [parquet.metadata.row_group(n) for n in groups]
        return [name for name, at in leaves.items() if _few_codes([g.column(at) for g in stored])]

    def _plain(self, values: pyarrow.Array, name: str) -> pyarrow.Array:
        """In a type that Arrow's functions all take."""
        kind, holds = values.type, f"{self.name}: column {name.strip()!r} holds"
        if types.is_nested(kind):
            raise FileError(f"{holds} {kind}, not values.")
        if isinstance(kind, pyarrow.BaseExtensionType):
            if kind.extension_name == "arrow.uuid":
                return _uuids_as_text(values.storage)
            return self._plain(values.storage, name)
        if types.is_dictionary(kind):
            codes = values.indices.cast(pyarrow.int32())  # With room for other row groups' texts.
            distinct = self._plain(values.dictionary, name)
            return pyarrow.DictionaryArray.from_arrays(codes, distinct, safe=False)
        if types.is_float16(kind):
            return values.cast(pyarrow.float64())
        if types.is_decimal(kind) and kind.bit_width < 128:
            return values.cast(pyarrow.decimal128(kind.precision, kind.scale))
        if types.is_binary(kind) or types.is_large_binary(kind) or types.is_fixed_size_binary(kind):
            try:
                return values.cast(pyarrow.large_string())
            except pyarrow.ArrowInvalid:
                raise FileError(f"{holds} bytes that are not UTF-8. Save it as text.") from None
        return values

    @contextmanager
    def _opened(self, as_codes: Sequence[str] = ()) -> Iterator["pyarrow.parquet.ParquetFile"]:
        from pyarrow.parquet import ParquetFile

        try:
            with (
                pyarrow.OSFile(bytes(self.file.path)) as raw,
                ParquetFile(
                    raw,
                    metadata=self._footer.parsed,
                    read_dictionary=as_codes,
                    buffer_size=1 << 20,
                    pre_buffer=False,
                ) as parquet,
            ):
                if parquet.metadata.num_rows > _ROWS_WORTH_A_FOOTER:
                    self._footer.parsed = parquet.metadata
                yield parquet
        except (pyarrow.ArrowException, OSError) as error:
            raise FileError(f"{self.name} is not a whole Parquet file: {error}") from error


def _few_codes(stored: list[Any]) -> bool:
    """Whether a column's chunks hold codes for few texts.

    Asked for the codes of other text, Arrow fails on delta encodings, and otherwise gives each
    batch a dictionary of all the batches so far.
    """
    n_bytes = sum(each.total_uncompressed_size for each in stored)
    return n_bytes < 4 * sum(each.num_values for each in stored) and all(
        _CODED.intersection(each.encodings) and _DELTAS.isdisjoint(each.encodings)
        for each in stored
        if each.num_values
    )


def _rejoined(batches: Iterable[list[pyarrow.Array]], n_rows: int) -> Iterator[list[pyarrow.Array]]:
    """Arrow ends a batch of codes with its row group, and each batch costs a step a target."""
    held: list[list[pyarrow.Array]] = []

    def joined() -> list[pyarrow.Array]:
        columns = zip(*held, strict=True)
        whole = held[0] if len(held) == 1 else list(map(pyarrow.concat_arrays, columns))
        held.clear()
        return whole

    n_held = 0
    for batch in batches:
        held.append(batch)
        if (n_held := n_held + len(batch[0])) >= n_rows:
            n_held = 0
            yield joined()
    if held:
        yield joined()


def _uuids_as_text(raw: pyarrow.Array) -> pyarrow.Array:
    coded = raw.dictionary_encode()
    text = [str(UUID(bytes=each)) for each in coded.dictionary.to_pylist()]
    return pyarrow.array(text, pyarrow.large_string()).take(coded.indices)
