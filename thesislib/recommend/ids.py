"""Users' own ids, and the row numbers that stand for them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from thesislib.arrays import Array


def require_columns(table: Any, name: str, ids: Sequence[str], others: Sequence[str] = ()) -> None:
    """Check that a frame has the columns, and that none of the ``ids`` columns has a gap."""
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"`{name}` must be a pandas DataFrame, not a {type(table).__name__}.")
    for column in (*ids, *others):
        if column not in table:
            found = ", ".join(map(str, table.columns))
            raise ValueError(f"`{name}` needs a column called {column!r}; it has: {found}.")
    for column in ids:
        if table[column].hasnans:
            row = table.index[table[column].isna()][0]
            raise ValueError(f"Row {row} of `{name}` has no {column}. Fill it in or drop the row.")


def number_ids(kind: str, columns: Sequence[pd.Series]) -> tuple[pd.Index, list[Array]]:
    """The distinct ids of several columns in order, and each column as positions among them."""
    factors = [pd.factorize(column) for column in columns]
    distinct = [pd.Index(np.asarray(found), tupleize_cols=False) for _, found in factors]
    kinds = {found.dtype.kind for found in distinct if len(found)}
    if len(kinds) > 1 and kinds & set("iu"):
        distinct = [_as_integers(kind, found) for found in distinct]
    filled = [found for found in distinct if len(found)] or distinct
    try:
        ids = filled[0].append(filled[1:]).unique().sort_values().rename(kind)
    except TypeError:
        examples = {type(each).__name__: each for found in filled for each in found}
        raise TypeError(
            f"The {kind} ids mix types, as in {' and '.join(map(repr, examples.values()))}. "
            "Give them one type in every table, for example with .astype(str)."
        ) from None
    places = [ids.get_indexer(found).astype(np.int32) for found in distinct]
    return ids, [place[codes] for place, (codes, _) in zip(places, factors, strict=True)]


def _as_integers(kind: str, ids: pd.Index) -> pd.Index:
    """Whole numbers as one exact type. pandas makes floats of ids with gaps, or of mixed signs."""
    if ids.dtype.kind == "f" and (abs(ids) >= 2**53).any():
        raise ValueError(
            f"Some {kind} ids are floats as large as {abs(ids).max():.3g}, which have lost their "
            "last digits. Read that column as text or as integers."
        )
    if ids.dtype.kind in "fu" and (ids % 1 == 0).all():
        return ids.astype(np.int64 if (ids < 2**63).all() else object)
    return ids


def listed(ids: Any) -> list[Any]:
    """One id, or several, as a list."""
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]


def locate(known: pd.Index, ids: Any) -> Array:
    """The positions of one or several ids. An unknown one is an error, with a hint if need be."""
    wanted = listed(ids)
    positions = known.get_indexer(pd.Index(wanted, tupleize_cols=False))
    if (positions < 0).any():
        missing = wanted[int(np.argmin(positions))]
        alike = known[known.astype(str) == str(missing)].tolist()
        hint = ""
        if alike:
            hint = f" There is {alike[0]!r}, of type {type(alike[0]).__name__}: convert the id."
        elif known.name == "user":
            hint = " For a new visitor, call recommend_from with the items that they like."
        raise KeyError(f"Unknown {known.name} {missing!r} ({type(missing).__name__}).{hint}")
    return positions


def check_count(n: Any, name: str = "n") -> None:
    """Check a list length or the like."""
    if not isinstance(n, int | np.integer) or n < 1:
        raise ValueError(f"{name} must be a whole number, 1 or more; got {n!r}.")


def check_choice(name: str, value: Any, choices: Iterable[Any]) -> None:
    """Check an argument that names one of a few options."""
    if value not in choices:
        raise ValueError(f"{name} is one of {', '.join(map(repr, choices))}; got {value!r}.")
