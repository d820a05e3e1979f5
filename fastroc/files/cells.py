"""Arrow columns as NumPy arrays and as text."""

import unicodedata

import numpy as np
import pyarrow
from pyarrow import compute

from fastroc.kernels.runtime import Array

MISSING_WORDS = ("", "na", "n/a", "#n/a", "#na", "n.a.", "<na>", "nan", "null", "\\n")
# Words for no number. Among labels they may be a class: toxicity "none", strand "-".
NO_NUMBER_WORDS = (
    *MISSING_WORDS,
    "none",
    "nil",
    "missing",
    "-",
    "--",
    "\u2013",
    "\u2014",
    "?",
    ".",
)


def as_array(values: pyarrow.Array) -> Array:
    # Arrow's to_numpy would import pandas, which takes longer than reading most files.
    if pyarrow.types.is_boolean(values.type):
        return np.from_dlpack(values.cast(pyarrow.uint8())).view(bool)
    return np.from_dlpack(values)


def as_text(values: pyarrow.Array) -> pyarrow.Array:
    """Without spaces at the ends, and empty where null. Floats that are whole lose their .0."""
    if pyarrow.types.is_floating(values.type):
        values = compute.if_else(compute.is_nan(values), None, values)
        if compute.all(compute.equal(compute.floor(values), values)).as_py():
            values = values.cast(pyarrow.int64(), safe=False) if _fits(values) else values
    text = compute.utf8_trim_whitespace(values.cast(pyarrow.large_string()))
    text = text.fill_null("") if text.null_count else text
    if compute.all(compute.string_is_ascii(text)).as_py() is False:
        codes, distinct = encoded(text)
        text = pyarrow.array(map(_as_it_looks, distinct.to_pylist()), text.type).take(codes)
    return text


def as_names(values: pyarrow.Array) -> pyarrow.DictionaryArray:
    """`as_text` for a column with few distinct values, which are all that is tidied and held."""
    if not pyarrow.types.is_dictionary(values.type):
        values = values.dictionary_encode(null_encoding="encode")
    codes, names = values.indices.cast(pyarrow.int32()), as_text(values.dictionary)
    if codes.null_count:
        codes = codes.fill_null(len(names))
        names = pyarrow.concat_arrays([names, pyarrow.array([""], names.type)])
    return pyarrow.DictionaryArray.from_arrays(codes, names, safe=False)


def is_given(text: pyarrow.Array) -> Array:
    """Which rows of `as_text` or `as_names` are not empty."""
    if pyarrow.types.is_dictionary(text.type):
        return is_given(text.dictionary).take(as_array(text.indices))
    return as_array(compute.binary_length(text)) > 0


def matches(text: pyarrow.Array, pattern: str, if_null: bool = False) -> Array:
    return as_array(compute.match_substring_regex(text, pattern).fill_null(if_null))


def _as_it_looks(text: str) -> str:
    """Programs differ in how they write accents and spaces, and ids must match across them."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def _fits(whole: pyarrow.Array) -> bool:
    return compute.max(compute.abs(whole)).as_py() < 2**63


def encoded(values: pyarrow.Array) -> tuple[Array, pyarrow.Array]:
    """Each row's position among the distinct values, which are in order of appearance."""
    if pyarrow.types.is_dictionary(values.type):
        codes, indices = encoded(values.indices)
        merged, distinct = encoded(values.dictionary.take(indices))  # It may repeat a value.
        return codes if len(distinct) == len(indices) else merged.take(codes), distinct
    found = values.dictionary_encode(null_encoding="encode")
    return as_array(found.indices), found.dictionary
