"""What the text of a cell means: a number, a class, or nothing."""

import re
from decimal import Decimal

_MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null")
_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?")
_TRUTH = {"true": Decimal(1), "false": Decimal(0)}

Class = Decimal | str


def number_sql(column: int) -> str:
    """SQL for a column as doubles: NaN where missing, and infinite where it is no finite number."""
    spellings = ", ".join(f"'{word}'" for word in _MISSING)
    return (
        f"coalesce(try_cast(c{column} AS DOUBLE), CASE WHEN c{column} IS NULL OR "
        f"lower(trim(c{column})) IN ({spellings}) THEN 'nan'::DOUBLE ELSE 'inf'::DOUBLE END)"
    )


def integer_sql(column: int) -> str:
    """SQL for a column as 64-bit integers, and 0 where a cell is not written as one."""
    return f"coalesce(CASE WHEN {_is_whole(column)} THEN try_cast(c{column} AS BIGINT) END, 0)"


def rounded_integer_sql(column: int) -> str:
    """SQL that is 1 where a cell is written as an integer that a double cannot hold."""
    exact, rounded = (f"try_cast({x} AS HUGEINT)" for x in (f"c{column}", number_sql(column)))
    return f"coalesce({_is_whole(column)} AND coalesce({exact} <> {rounded}, true), false)::TINYINT"


def _is_whole(column: int) -> str:
    return f"regexp_full_match(trim(c{column}), '[+-]?[0-9]+')"


def any_text_sql(n_columns: int) -> str:
    """SQL that is 1 on a row with text in any cell, and 0 on the others."""
    cells = ", ".join(f"c{column}" for column in range(n_columns))
    return f"(trim(concat({cells})) <> '')::TINYINT"


def class_of(text: str) -> Class | None:
    """The class that a label names, whatever its case, padding or decimals; None if missing."""
    word = text.strip().casefold()
    if word in _MISSING:
        return None
    return Decimal(word) if _NUMERAL.fullmatch(word) else _TRUTH.get(word, word)
