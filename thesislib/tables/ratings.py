"""Rating columns, checked for two silent faults: zeros that mean unrated, and mixed scales."""

import logging
import re
from collections.abc import Sequence

import pandas as pd

from thesislib.tables.values import BLANKS, NUMBER, to_numbers

log = logging.getLogger("thesislib")


def rating_columns(table: pd.DataFrame) -> list[str]:
    """The columns that look like ratings: mostly numbers up to 10, and not named like an id.

    Examples
    --------
    >>> rating_columns(pd.DataFrame({"user_id": ["1"], "food": ["4"], "year": ["2016"]}))
    ['food']
    """
    found = []
    for name, column in table.items():
        given = column[~column.str.lower().isin(BLANKS)]
        numbers = (
            given[given.str.fullmatch(NUMBER)]
            .str.replace(",", ".")
            .str.replace("−", "-")
            .astype(float)
        )
        is_id = re.search(r"(?i)(^|[\W_])(id|no|user|item|review|row|index)$", str(name))
        is_id = is_id or re.search(
            r"[a-z](Id|ID)$|^(column|Unnamed:) \d+$|(?i:(user|item|review)id$)", str(name)
        )
        if 2 * len(numbers) > len(given) and numbers.abs().median() <= 10 and not is_id:
            found.append(name)
    return found


def describe_ratings(ratings: pd.DataFrame) -> pd.DataFrame:
    """Each column's range, how many are rated, and the count of each value if there are few.

    Examples
    --------
    >>> describe_ratings(pd.DataFrame({"food": [5, 5, 3, None]}))
          rated  min  max  unrated    counts
    food      3  3.0  5.0        1  3×1  5×2
    """

    def counts(column: pd.Series) -> str:
        seen = column.value_counts().sort_index()
        return "  ".join(f"{value:g}×{n}" for value, n in seen.items()) if len(seen) <= 12 else ""

    table = (
        ratings.agg(["count", "min", "max"])
        .T.rename(columns={"count": "rated"})
        .astype({"rated": int})
    )
    return table.assign(
        unrated=ratings.isna().sum(), counts=[counts(ratings[name]) for name in ratings]
    )


def read_ratings(
    columns: pd.DataFrame,
    missing: Sequence[float] = (),
    scale: Sequence[float] | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Columns of text as ratings, with NaN for unrated. Their ranges and counts go to the log.

    Parameters
    ----------
    missing : list of float
        Values that mean unrated.
    scale : (low, high), optional
        The true scale. Values outside it count as unrated, and the log says how many there were.
        Without it, zeros that may mean unrated, or two scales in one table, are an error.

    Examples
    --------
    >>> read_ratings(pd.DataFrame({"food": ["4", "0", "", "5"]}), missing=[0])["food"].tolist()
    [4.0, nan, nan, 5.0]
    """
    ratings = columns.apply(to_numbers, decimal=decimal)
    log.info("Ratings found:\n%s", describe_ratings(ratings).to_string(float_format="{:g}".format))
    ratings = ratings.mask(ratings.isin(list(missing)))
    if scale is None:
        if doubts := _doubts(ratings):
            raise ValueError(" ".join(doubts))
        return ratings
    low, high = scale
    if not low < high:
        raise ValueError(f"A scale is its low end and then its high end; got {low:g} and {high:g}.")
    outside = (ratings < low) | (ratings > high)
    for name, count in outside.sum()[outside.any()].items():
        log.info("%s: %d ratings outside %g to %g count as unrated", name, count, low, high)
    return ratings.mask(outside)


def _doubts(ratings: pd.DataFrame) -> list[str]:
    on_grid = (2 * ratings % 1).eq(0).sum() / ratings.count()
    stars = ratings.loc[:, (ratings.max() >= 3) & (on_grid > 0.5)]
    doubts = []
    # One value at or below zero, under a run of stars, is a code; a run of them is a scale.
    coded = [
        name
        for name in stars
        if stars[name].min() <= 0 and stars[name][stars[name] < 0].nunique() < 2
    ]
    if coded:
        low, top = stars[coded].min().min(), stars[coded].max().min()
        doubts.append(
            f"{low:g} may mean unrated in {', '.join(map(str, coded))}. If so, say --missing "
            f"{low:g}; if it is a real rating, say --scale {low:g} {top:g}."
        )
    for name, top in stars.max().items():
        rest = stars[name][stars[name] < top].max()
        if top > 10 and top > 5 * rest:
            doubts.append(
                f"{name} jumps from {rest:g} to {top:g}. If that means unrated, say "
                f"--missing {top:g}."
            )
    above = (stars > 5).sum() / stars.count()
    mixed = above.index[(above > 0) & ((above < 0.25) | (above == 0).any())]
    if len(mixed):
        doubts.append(
            f"The scale seems mixed: {', '.join(map(str, mixed))} goes above 5, and most ratings "
            "do not. Leave it out with --aspects, or say --scale 1 5 to treat the higher ones as "
            f"unrated, or --scale 1 {stars.max().max():g} if they are right."
        )
    return doubts
