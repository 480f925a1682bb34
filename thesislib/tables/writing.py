"""Tables out, in UTF-8, with users' text kept from being run as a formula."""

import os
from pathlib import Path

import pandas as pd

from thesislib.storage import replacing
from thesislib.tables.formats import COMPRESSED, FORMULA_START

_TEXT, _BINARY = (".csv", ".tsv", ".jsonl"), (".parquet", ".xlsx")


def check_output(path: str | os.PathLike[str]) -> str:
    """The format that a path asks for, or an error if it names none.

    Examples
    --------
    >>> check_output("picks.tsv.gz")
    '.tsv'
    """
    file = Path(path)
    packed = file.suffix.lower() in COMPRESSED
    suffix = (Path(file.stem) if packed else file).suffix.lower()
    if suffix not in _TEXT + _BINARY * (not packed):
        raise ValueError(
            f"Cannot tell a format from {path}. End it in one of {', '.join(_TEXT + _BINARY)}."
        )
    return suffix


def as_csv(table: pd.DataFrame, delimiter: str = ",") -> str:
    """A table as CSV. Text that a spreadsheet would run gets an apostrophe before it.

    Examples
    --------
    >>> print(as_csv(pd.DataFrame({"text": ["=1+1", "fine"], "score": [-1, 2]})), end="")
    text,score
    '=1+1,-1
    fine,2
    """

    def guarded(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell

    safe = table.rename(columns=guarded)
    for at, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            risky = {
                cell: guarded(cell)
                for cell in safe.iloc[:, at].unique()
                if guarded(cell) is not cell
            }
            if risky:
                safe.isetitem(
                    at, safe.iloc[:, at].map(lambda cell, risky=risky: risky.get(cell, cell))
                )
    return safe.to_csv(sep=delimiter, index=False, lineterminator="\n")


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write .csv, .tsv or .jsonl (also as .gz, .bz2 or .xz), .parquet or .xlsx, with no index.

    An earlier file is replaced only once the new one is whole. CSV gets a byte-order mark, which
    Excel needs to read UTF-8. Excel reads 007 in a CSV file as 7: write .xlsx to keep such ids.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp()) / "picks.xlsx"
    >>> write_table(pd.DataFrame({"item": ["007"]}), path)
    >>> read_table(path)["item"].tolist()
    ['007']
    """
    suffix = check_output(path)
    with replacing(path) as draft:
        if suffix == ".parquet":
            table.to_parquet(draft, index=False)
        elif suffix == ".xlsx":
            _write_excel(table, draft)
        else:
            if suffix == ".jsonl":
                text = table.to_json(
                    orient="records",
                    lines=True,
                    force_ascii=False,
                    date_format="iso",
                    double_precision=15,
                )
            else:
                text = "\ufeff" + as_csv(table, "\t" if suffix == ".tsv" else ",")
            with COMPRESSED.get(Path(path).suffix.lower(), open)(draft, "wb") as file:
                file.write(text.encode(errors="backslashreplace"))


def _write_excel(table: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(table) >= 2**20:
        raise ValueError(
            f"A sheet holds 1,048,575 rows, not {len(table):,}. Write .csv or .parquet."
        )
    cells = table.astype(object).where(table.notna(), None)
    with xlsxwriter.Workbook(
        path,
        {"nan_inf_to_errors": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd"},
    ) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, table.shape[1], 16)
        for row, values in enumerate([table.columns, *cells.itertuples(index=False)]):
            for column, value in enumerate(values):
                # write() would take some strings for formulas or links.
                if (sheet.write_string if isinstance(value, str) else sheet.write)(
                    row, column, value
                ):
                    raise ValueError(
                        f"Row {row} of {table.columns[column]!r} is over Excel's 32,767 "
                        "characters a "
                        "cell. Write .csv or .parquet."
                    )
