"""Inputs are matched by position, and results carry the labels of a pandas index."""

from typing import Any

import pandas as pd


def check_same_order(leading: Any, **others: Any) -> None:
    """Refuse pandas inputs whose indexes show the same rows in another order.

    ``leading`` is the input that sets the order, or an index.
    """
    index = leading if isinstance(leading, pd.Index) else _index(leading)
    for name, other in others.items():
        own = _index(other)
        if index is None or own is None or len(own) != len(index) or own.equals(index):
            continue
        if own.isin(index).all() and index.isin(own).all():
            raise ValueError(
                f"The index of `{name}` has the same labels as the rows that it goes with, in "
                "another order. Reorder it with .loc, or, if the rows do match by position, give "
                "it the same index with .set_axis."
            )


def row_labels(rows: Any, places: Any) -> Any:
    """The index labels at some positions of a Series. For a plain list, the positions."""
    index = _index(rows)
    return places if index is None else index.to_flat_index()[places]


def _index(rows: Any) -> pd.Index | None:
    return rows.index if isinstance(rows, pd.Series | pd.DataFrame) else None
