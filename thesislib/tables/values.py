"""Columns of text as numbers and dates. Nothing ambiguous is guessed."""

import re
import warnings

import numpy as np
import pandas as pd

BLANKS = ["", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"]
NUMBER = r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?"
_DAY_AND_MONTH = r"(?<![\d:])(\d{1,2})[-/. ]+(\d{1,2})[-/., ]+(\d{4}|\d{2})(?![\d:])"


def _refuse(column: pd.Series, wrong: pd.Series, why: str) -> None:
    for line, value in column[wrong].head(1).items():
        raise ValueError(f"Line {line} has {value!r} in the column {column.name!r}, {why}")


def to_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Numbers with a decimal point or comma. Blanks, dashes, NA and the like become NaN.

    ``decimal`` is needed only where a comma may separate thousands.

    >>> to_numbers(pd.Series(["4,5", "3", "n/a"])).tolist()
    [4.5, 3.0, nan]
    """
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    given = column[~column.str.lower().isin(BLANKS)].astype(object)
    if decimal is not None:
        thousands = re.escape("," if decimal == "." else ".")
        given = given.str.replace(rf"(?<=\d){thousands}(?=\d{{3}}(?!\d))", "", regex=True)
    distinct = given.drop_duplicates()
    _refuse(distinct, ~distinct.str.fullmatch(NUMBER), "which is not a number.")
    commas = distinct[distinct.str.contains(",")]
    if decimal is None and commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all():
        _refuse(
            commas,
            commas.notna(),
            "where the comma may mark thousands. Say --decimal , or --decimal .",
        )
    numbers = {text: float(text.replace(",", ".").replace("−", "-")) for text in distinct}
    return given.map(numbers).reindex(column.index).astype(float)


def to_dates(column: pd.Series, day_first: bool | None = None) -> pd.Series:
    """Dates in UTC, from ISO 8601, English month names, day and month numbers, or epoch seconds.

    Whether 01/02/2024 starts with the day is read off the other rows; if they cannot tell, pass
    ``day_first``. Blanks become NaT.

    >>> to_dates(pd.Series(["31.01.2024", "01.02.2024", "1704067200"])).dt.month.tolist()
    [1, 2, 1]
    """
    given = column[~column.str.lower().isin(BLANKS)].astype(object)
    distinct = given.drop_duplicates()
    counted = distinct.str.fullmatch(r"(?:\d{9,10}|\d{13})(?:\.\d*)?")
    parted = distinct.str.extract(_DAY_AND_MONTH)
    paired = parted[0].notna() & ~distinct.str.match(r"\d{4}\D")
    if paired.any():
        first, second, year = parted[paired].astype(int).T.to_numpy()
        if day_first is None and (first > 12).all() and year.max() <= 31:
            why = (
                "which may start with the day or the year. Write years in full, or say "
                "--dates day-first."
            )
            _refuse(distinct[paired], first != year, why)
        if day_first is None and (first > 12).any() == (second > 12).any():
            _refuse(
                distinct[paired],
                first != second,
                "which may start with the day or the month. Say --dates day-first or --dates "
                "month-first.",
            )
        day_first = bool((first > 12).any()) if day_first is None else day_first
        _refuse(distinct[paired], (second if day_first else first) > 12, "which has no such month.")
    seconds = distinct[counted].astype(float)
    parts = [
        pd.to_datetime(
            seconds / np.where(seconds > 1e11, 1000, 1), unit="s", utc=True, errors="coerce"
        )
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        for rows, days in ((paired, bool(day_first)), (~paired & ~counted, False)):
            parts.append(
                pd.to_datetime(
                    distinct[rows], format="mixed", dayfirst=days, utc=True, errors="coerce"
                )
            )
    dates = pd.concat([part.dt.as_unit("us") for part in parts]).reindex(distinct.index)
    _refuse(
        distinct,
        ~dates.dt.year.between(1900, 2200) | ~distinct.str.contains(r"\d"),
        "which is not a date.",
    )
    return dates.set_axis(distinct).reindex(column).set_axis(column.index).rename(column.name)
