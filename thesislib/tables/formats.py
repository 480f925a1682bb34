"""Each file format as numbered rows of text cells."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from thesislib.limits import MAX_TABLE_BYTES, MAX_TABLE_ROWS, MAX_TEXT_LENGTH

Rows: TypeAlias = Iterator[tuple[int, list[str]]]
COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DELIMITERS = ",;\t|"
# A spreadsheet runs what starts like this. A plain signed number is harmless.
FORMULA_START = re.compile(r"'*(?![-+]\d+(?:\.\d+)?$)\s*[=+\-@]")
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def check_size(n_bytes: int = 0, n_rows: int = 0) -> None:
    """Refuse a table beyond the limits."""
    if n_bytes > MAX_TABLE_BYTES or n_rows > MAX_TABLE_ROWS:
        raise ValueError(
            f"it is beyond the limit of {MAX_TABLE_BYTES / 1e9:g} GB uncompressed and "
            f"{MAX_TABLE_ROWS:,} rows. Split it, or drop the columns that are not needed."
        )


def read_text(path: Path, encoding: str) -> tuple[str, str]:
    """A plain or compressed file's text, and the extension of what is inside."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                members = [
                    each
                    for each in archive.infolist()
                    if not (each.is_dir() or "__MACOSX" in each.filename)
                ]
                if len(members) != 1:
                    raise ValueError(
                        f"a zip archive must hold one table, and it holds {len(members)}."
                    )
                check_size(members[0].file_size)
                data, suffix = archive.read(members[0]), Path(members[0].filename).suffix
        else:
            with COMPRESSED.get(suffix, open)(path, "rb") as file:
                data = bytearray()  # type: ignore[assignment]
                while piece := file.read(2**24):
                    data += piece
                    check_size(len(data))
            suffix = Path(path.stem).suffix if suffix in COMPRESSED else suffix
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise ValueError(
            f"it is cut short, or not compressed as its name says ({error})."
        ) from error
    advice = "Name its encoding, as in --encoding cp1252 or --encoding utf-16."
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not {encoding} text. {advice}") from None
    except LookupError:
        raise ValueError(f"there is no encoding called {encoding!r}. {advice}") from None
    if "\0" in text:
        raise ValueError(f"it holds NUL characters, so it is not {encoding} text. {advice}")
    return text.removeprefix("\ufeff"), suffix.lower()


def delimited_rows(text: str, delimiter: str) -> Rows:
    """Each record with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH))
    lines, guarded = io.StringIO(text, newline=None), re.search(r"'\s*[=+\-@]", text)
    unquoted = delimiter == "\t" and _quotes_are_text(text)
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    start = 1
    try:
        for row in reader:
            if guarded:  # an apostrophe is how write_table keeps a cell from being a formula
                row = [
                    cell[1:] if cell[:1] == "'" and FORMULA_START.match(cell, 1) else cell
                    for cell in row
                ]
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {start} has a stray quotation mark or a cell of over {MAX_TEXT_LENGTH:,} "
            f'characters ({error}). Within a quoted cell, write " as "".'
        ) from None


def _quotes_are_text(text: str) -> bool:
    """Whether this is TSV without quoting: whole rows a line, and cells like `"Hi" there`."""
    if "\t" not in text or not re.search(r'(?:^|\t)"[^"\t\n]+"[^"\t\r\n]', text, re.MULTILINE):
        return False
    return len({line.count("\t") for line in text.split("\n") if line.strip()}) == 1


def json_rows(text: str) -> Rows:
    """JSON Lines, under a header of all the keys. Numbers keep their spelling."""
    decoder, records = (
        json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None),
        [],
    )
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            record = decoder.decode(line) if line.strip() else {}
        except (ValueError, RecursionError) as error:
            raise ValueError(f"line {number} is not one JSON object ({error}).") from None
        if not isinstance(record, dict):
            raise ValueError(
                f"line {number} is not one JSON object. JSON Lines has one on each line."
            )
        records.append((number, record))
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    yield 0, keys
    for number, record in records:
        yield number, [as_cell(record.get(key)) for key in keys]


def parquet_rows(path: Path) -> Rows:
    """A Parquet file's rows."""
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), file.metadata.num_rows)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        yield 0, names
        number = size = 0
        for batch in file.iter_batches(2000, columns=names):
            check_size(size := size + batch.nbytes)  # a repeated value is stored once
            for row in zip(
                *(map(as_cell, column.to_pylist()) for column in batch.columns), strict=True
            ):
                yield (number := number + 1), list(row)


def excel_sheets(path: Path) -> dict[str, Callable[[], Rows]]:
    """For each visible sheet, a way to go through its rows."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            for name in filter(re.compile("xl/worksheets/sheet").match, archive.namelist()):
                if found := _UNCALCULATED.search(archive.read(name)):
                    raise ValueError(
                        f"the formula in cell {found[1].decode()} has no stored value. Open the "
                        "workbook in a spreadsheet and save it again."
                    )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about styles, which are not read
            book = openpyxl.load_workbook(
                io.BytesIO(path.read_bytes()), read_only=True, data_only=True
            )
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError(f"it is not a whole Excel workbook ({error}).") from error

    def shown(cell: Any) -> str:
        # An id such as 007 is often the number 7 under the format 000.
        if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format):
            return str(cell.value).zfill(len(cell.number_format))
        return as_cell(cell.value)

    def rows_of(sheet: Any) -> Callable[[], Rows]:
        sheet.reset_dimensions()  # some programs store wrong ones, which would cut rows off
        return lambda: enumerate((list(map(shown, row)) for row in sheet.iter_rows()), 1)

    return {
        sheet.title: rows_of(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"
    }


def as_cell(value: Any) -> str:
    """A typed value as the text that a CSV file would hold."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return ", ".join(map(as_cell, value))
    return value.isoformat() if isinstance(value, datetime.date) else str(value)
