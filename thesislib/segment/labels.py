"""Sentence labels of any hashable kind, checked and numbered."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from thesislib.arrays import Array


def check_spelling(names: Iterable[Any], known: Iterable[Any]) -> None:
    """Refuse a name that differs from a known one only in case, spacing or type."""
    exact = list(known)
    alike = {str(name).strip().casefold(): name for name in exact}
    for name in names:
        if name not in exact and (key := str(name).strip().casefold()) in alike:
            raise ValueError(f"{name!r} and {alike[key]!r} look like one aspect. Spell them alike.")


def number_labels(labels: Iterable[Any], sizes: Array) -> tuple[Array, Array]:
    """The distinct labels, sorted where they can be, and each sentence's place among them.

    A review whose label list is None is unlabelled, and its sentences get -1.
    """
    given = list(labels)
    if len(given) != len(sizes):
        raise ValueError(f"There are {len(sizes)} reviews but {len(given)} lists of labels.")
    flat: list[Any] = []
    for review, (own, size) in enumerate(zip(given, sizes, strict=True)):
        if own is None:
            continue
        if isinstance(own, str) or not isinstance(own, Iterable):
            raise ValueError(
                f"Review {review} needs a list of labels, one a sentence, not {own!r}."
            )
        listed = own.tolist() if isinstance(own, np.ndarray) else list(own)
        if len(listed) != size:
            raise ValueError(f"Review {review} has {size} sentences but {len(listed)} labels.")
        flat += listed
    distinct = list(dict.fromkeys(flat))
    if any((isinstance(label, float) and pd.isna(label)) or label is pd.NA for label in distinct):
        raise ValueError("A sentence's label is NaN. Give such sentences a label, such as 'none'.")
    if not distinct:
        raise ValueError("There is no labelled sentence to learn from.")
    try:
        distinct.sort()
    except TypeError:
        distinct.sort(key=repr)
    number = {label: at for at, label in enumerate(distinct)}
    codes = np.full(sizes.sum(), -1)
    codes[np.repeat([own is not None for own in given], sizes)] = [number[label] for label in flat]
    return np.fromiter(distinct, object), codes
