"""One reader for every table: it finds the header, and matches columns by name."""

import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from thesislib.limits import MAX_TEXT_LENGTH
from thesislib.tables import formats
from thesislib.tables.formats import Rows

log = logging.getLogger("thesislib")

# Other headers that mean the same. They are used only where the name itself is absent.
ALIASES = {
    "user": "userid username customer customerid reviewerid member memberid",
    "item": "itemid product productid asin",
    "text": "review reviewtext comment commenttext content body",
    "rating": "ratings stars starrating score overall",
    "date": "timestamp time datetime createdat unixreviewtime",
    "related": "relateditem relatedid",
    "review": "reviewid",
    "sentence": "text",
    "aspect": "label",
    "word": "words seed seeds",
}
_TOP = 30  # the header is looked for in this many rows


def key(name: str) -> str:
    """A header without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


class _Layout(NamedTuple):
    """One reading of a file: a delimiter or a sheet, and the row that would be its header."""

    name: str
    rows: Callable[[], Rows]
    skip: int
    header: list[str]
    matched: int
    regular: bool = False  # the header splits, and most rows below it split likewise


def read_table(
    path: str | os.PathLike[str],
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, JSON Lines, Parquet or Excel; text may be in a .gz, .bz2, .xz or .zip file.

    Every cell comes back as text without the spaces around it, so ``007`` and ``NA`` stay as they
    are; see :func:`to_numbers` and :func:`to_dates`. The index is each row's line in the file.
    Titles above the header, blank rows and repeated headers are skipped, and counted in the log.
    Anything that could be read in two ways is a ``ValueError`` that names the place.

    Parameters
    ----------
    required, optional : list of str
        Columns to find, whatever their case and spacing, and to rename as given here. Other columns
        keep their headers.
    columns : mapping, optional
        The file's own header for any of those, as in ``{"user": "Customer no."}``.
    encoding : str
    sheet : str, optional
        Needed only if several sheets of a workbook hold such a table.

    Examples
    --------
    >>> from thesislib.datasets import data_folder
    >>> read_table(data_folder() / "examples" / "likes.csv", ["user", "item"]).head(2)
            user    item        date
    line
    2     user00  talk00  2020-01-02
    3     user00  talk03  2020-07-07
    """
    file = Path(path)
    wanted = {name: (columns or {}).get(name) for name in (*required, *optional)}
    try:
        formats.check_size(file.stat().st_size)
        sources, ragged = _sources(file, encoding, sheet)
        layout = _choose(
            [_layout(name, rows, wanted, required) for name, rows in sources.items()],
            required,
            ragged,
        )
        table = _body(file, layout, ragged)
        found = _match(list(table), wanted)
        for name in wanted:
            if name not in found and name in required:
                raise ValueError(
                    f"no column is called {wanted[name] or name!r}; it has {', '.join(table)}. "
                    f"Say which to use, as in --column {name}=HEADER."
                )
        _check_matches(file, table, wanted, found)
        if len(set(found.values())) < len(found):
            raise ValueError(f"one column cannot serve twice: {found}.")
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    # A column that lost its name to another stays, under a name of its own.
    displaced = {
        name: f"{name} (file)" for name in found if name in table and name not in found.values()
    }
    return table.rename(columns=displaced | {header: name for name, header in found.items()})


def _sources(
    file: Path, encoding: str, sheet: str | None
) -> tuple[dict[str, Callable[[], Rows]], bool]:
    """The ways to get rows from a file, and whether rows may leave off their empty last cells."""
    suffix = file.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise ValueError(f"{suffix} files cannot be read. Save it as .xlsx or .csv.")
    if suffix in (".parquet", ".pq"):
        return {"": partial(formats.parquet_rows, file)}, False
    if suffix in (".xlsx", ".xlsm"):
        sheets = formats.excel_sheets(file)
        if sheet is not None and sheet not in sheets:
            raise ValueError(f"no sheet is called {sheet!r}; it has {', '.join(sheets)}.")
        return (sheets if sheet is None else {sheet: sheets[sheet]}), True
    text, suffix = formats.read_text(file, encoding)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return {"": partial(formats.json_rows, text)}, False
    first = "\t" if suffix == ".tsv" else ","
    return {
        each: partial(formats.delimited_rows, text, each) for each in first + formats.DELIMITERS
    }, False


def _match(headers: list[str], wanted: Mapping[str, str | None]) -> dict[str, str]:
    """The header that serves for each wanted name that has one."""
    found = {}
    for name, given in wanted.items():
        hits = [header for header in headers if header == (given or name)]
        hits = hits or [header for header in headers if key(header) == key(given or name)]
        hits = hits or [header for header in headers if key(header) == key(name)]
        if not hits and given is None:
            free = set(ALIASES.get(name, "").split()) - {
                key(own or other) for other, own in wanted.items()
            }
            hits = [header for header in headers if key(header) in free]
        if len(hits) > 1:
            raise ValueError(
                f"{' and '.join(hits)} could each be the {name}. Say which: --column {name}=HEADER."
            )
        if hits:
            found[name] = hits[0]
    return found


def _check_matches(
    file: Path, table: pd.DataFrame, wanted: Mapping[str, str | None], found: dict[str, str]
) -> None:
    """Tell of every column that was not found by the name asked for."""
    for name, given in wanted.items():
        if name not in found:
            if given:
                log.info("%s: has no column %r, so no %s", file, given, name)
        elif key(found[name]) != key(given or name):
            sample = table[found[name]].head(200)
            if name == "text" and sample[sample != ""].str.fullmatch(r"[\d.,]+").mean() > 0.5:
                raise ValueError(
                    f"no column is called 'text', and {found[name]!r} holds numbers; it has "
                    f"{', '.join(table)}. Say which to use, as in --column text=HEADER."
                )
            log.info("%s: reading the column %r as the %s", file, found[name], name)


def _layout(
    name: str, rows: Callable[[], Rows], wanted: Mapping[str, str | None], required: Sequence[str]
) -> _Layout:
    """The first row that names the most required columns; of those, one as wide as the data."""
    top: list[list[str]] = []
    with suppress(*[ValueError] * bool(name)):  # a wrong delimiter makes quotes look stray
        top.extend([cell.strip() for cell in row] for _, row in islice(rows(), _TOP))
    names = [
        {key(wanted[each] or each), key(each), *ALIASES.get(each, "").split()} for each in required
    ]
    filled = sorted(sum(map(bool, row)) for row in top if any(row)) or [0]
    usual = filled[len(filled) // 2]
    merits = [
        (sum(bool(own & set(map(key, row))) for own in names), sum(map(bool, row)) >= max(usual, 1))
        for row in top
    ]
    if not any(map(any, top)):
        return _Layout(name, rows, 0, [], -1)
    skip = merits.index(max(merits))
    # Two full rows above it are a header and data, whatever words this row happens to hold.
    full = [at for at, (_, wide) in enumerate(merits[:skip]) if wide and usual > 1]
    if len(full) > 1 and merits[skip][0] < 2:
        skip = full[0]
    widths = [len(row) == len(top[skip]) > 1 for row in top[skip:] if any(row)]
    return _Layout(name, rows, skip, top[skip], merits[skip][0], 2 * sum(widths) > len(widths))


def _choose(layouts: list[_Layout], required: Sequence[str], are_sheets: bool) -> _Layout:
    fitting = [each.name for each in layouts if each.matched == len(required)]
    if are_sheets and len(fitting) > 1:
        raise ValueError(
            f"the sheets {', '.join(fitting)} could each be meant. Say which: --sheet NAME."
        )
    best = max(layouts, key=lambda each: (each.matched, each.regular, sum(map(bool, each.header))))
    if not best.header:
        next(best.rows(), None)  # raises whatever made the first row unreadable
        raise ValueError("it is empty.")
    return best


def _body(file: Path, layout: _Layout, ragged: bool) -> pd.DataFrame:
    header, lines, cells = list(layout.header), [], []
    least = max(at for at, name in enumerate(header, 1) if name)
    named = [name for name in header if name]
    if len(set(named)) < len(named):
        raise ValueError(
            f"two columns are called {next(each for each in named if named.count(each) > 1)!r}."
        )
    width, rows, skipped = len(header), layout.rows(), {"blank rows": 0, "repeated headers": 0}
    skipped["rows above the header"] = sum(any(row) for _, row in islice(rows, layout.skip))
    next(rows)
    for line, row in rows:
        if not any(row) or (not row[0].strip() and not "".join(row).strip()):
            skipped["blank rows"] += 1
            continue
        if len(row) != width:
            if any(map(str.strip, row[width:])) or (len(row) < least and not ragged):
                raise ValueError(
                    f"line {line} has {len(row)} cells where the header has {width}. Put quotes "
                    "around a cell that holds a line break or the delimiter, and remove any footer."
                )
            row = row[:width] + [""] * (width - len(row))
        if (
            width > 1
            and row[-1].strip() == header[-1]
            and [cell.strip(" \ufeff") for cell in row] == header
        ):
            skipped["repeated headers"] += 1
            continue
        lines.append(line)
        cells += row
        if not len(lines) % 100_000:
            formats.check_size(n_rows=len(lines))
    formats.check_size(n_rows=len(lines))
    if not lines:
        raise ValueError("it has a header and no rows.")
    for what, count in skipped.items():
        if count:
            log.info("%s: skipped %s: %d", file, what, count)
    table = {
        name or f"column {at + 1}": _clean(cells[at::width], lines)
        for at, name in enumerate(header)
    }
    kept = {name: own for name, own in table.items() if name in named or any(own)}
    return pd.DataFrame(kept, pd.Index(lines, name="line"), dtype=object)


def _clean(column: list[str], lines: list[int]) -> list[str]:
    if max(map(len, column)) > MAX_TEXT_LENGTH:
        line = lines[column.index(max(column, key=len))]
        raise ValueError(f"line {line} has a cell of over {MAX_TEXT_LENGTH:,} characters.")
    return list(map(str.strip, column))
