"""Users' tables in and out. Notes on skipped rows go to the ``thesislib`` logger."""

from thesislib.tables.ratings import describe_ratings, rating_columns, read_ratings
from thesislib.tables.reading import read_table
from thesislib.tables.values import to_dates, to_numbers
from thesislib.tables.writing import as_csv, check_output, write_table

__all__ = [
    "as_csv",
    "check_output",
    "describe_ratings",
    "rating_columns",
    "read_ratings",
    "read_table",
    "to_dates",
    "to_numbers",
    "write_table",
]
