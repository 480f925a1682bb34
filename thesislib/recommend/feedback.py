"""Likes, comments and item descriptions, checked and numbered."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from thesislib.arrays import Array, owners_of
from thesislib.recommend.ids import number_ids, require_columns
from thesislib.text.rules import Classifier, polarity
from thesislib.text.tokens import as_texts

Selector: TypeAlias = Array | Callable[[pd.DataFrame], Any]


class Feedback:
    """What a community has liked and said, and what its items are about.

    Ids are kept as given, and the order of rows never matters. A repeated like counts once, and so
    does a repeated comment.

    Parameters
    ----------
    likes : DataFrame
        ``user``, ``item``, and optionally ``date`` for :func:`split_by_date`.
    comments : DataFrame, optional
        ``user``, ``item``, ``text``, and optionally ``date``.
    items : DataFrame, optional
        ``item`` and any columns of text, or of lists of tags. It may hold items with no feedback.

    Attributes
    ----------
    user_ids, item_ids : pandas.Index
        In order; they label the rows and columns of ``liked`` and ``commented``.
    liked, commented : sparse array of ones

    Examples
    --------
    >>> Feedback(pd.DataFrame({"user": ["ann", "ann", "bo"], "item": [7, 7, 8]}))
    Feedback(2 users, 2 items, 2 likes, 0 comments)
    """

    def __init__(
        self,
        likes: pd.DataFrame,
        comments: pd.DataFrame | None = None,
        items: pd.DataFrame | None = None,
    ) -> None:
        require_columns(likes, "likes", ["user", "item"])
        if any(
            str(name).strip().lower() == "rating" and likes[name].nunique() > 1 for name in likes
        ):
            raise ValueError(
                "`likes` has a rating column, so not every row is a like. Use "
                "Feedback.from_ratings(table, like_from=...), or drop the column."
            )
        comments = likes[["user", "item"]][:0].assign(text="") if comments is None else comments
        require_columns(comments, "comments", ["user", "item"], ["text"])
        fields = likes[["item"]][:0] if items is None else item_fields(items).reset_index()

        self.user_ids, users = number_ids("user", [likes["user"], comments["user"]])
        self.item_ids, things = number_ids(
            "item", [likes["item"], comments["item"], fields["item"]]
        )
        self.fields = fields.drop(columns="item").set_axis(things[2])
        self.fields = self.fields.reindex(range(len(self.item_ids)), fill_value="")
        self.fields.index = self.item_ids
        self.like_rows = self._tidy(users[0], things[0], likes)
        texts = pd.Series(as_texts(comments["text"]), dtype=object)
        self.comment_rows = self._tidy(users[1], things[1], comments, text=texts)
        self._polarity: Array | None = None

    @classmethod
    def from_ratings(
        cls, table: pd.DataFrame, like_from: float = 5, items: pd.DataFrame | None = None
    ) -> Self:
        """Feedback from one table of ``user``, ``item``, ``rating`` and optionally ``text``.

        A rating of ``like_from`` or more is a like, and any text is a comment. A lower rating with
        no text becomes an empty comment, so that the item is not recommended to that user.
        """
        require_columns(table, "table", ["user", "item"], ["rating"])
        ratings = pd.to_numeric(table["rating"], errors="coerce")
        if (wrong := ratings.isna() & table["rating"].notna()).any():
            row, value = next(iter(table.loc[wrong, "rating"].items()))
            raise ValueError(f"Row {row} has the rating {value!r}, which is not a number.")
        liked = (ratings >= like_from).to_numpy(bool, na_value=False)
        if not liked.any():
            raise ValueError(
                f"No rating reaches like_from={like_from}: the top is {ratings.max()}."
            )
        rows = table.drop(columns="rating")
        rows["text"] = as_texts(table["text"]) if "text" in table else ""
        return cls(rows[liked], rows[~liked | (rows["text"].str.strip() != "")], items)

    @property
    def likes(self) -> pd.DataFrame:
        """The distinct likes, with the users' own ids."""
        return self._named(self.like_rows)

    @property
    def comments(self) -> pd.DataFrame:
        """The distinct comments, with the users' own ids."""
        return self._named(self.comment_rows)

    @property
    def items(self) -> pd.DataFrame:
        """Every item, with its fields as text."""
        return self.fields.reset_index()

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of users and items."""
        return len(self.user_ids), len(self.item_ids)

    @cached_property
    def liked(self) -> sparse.csr_array:
        return self.matrix(self.like_rows)

    @cached_property
    def commented(self) -> sparse.csr_array:
        return self.matrix(self.comment_rows)

    def check_item_ids(self, source: str = "`items`") -> None:
        """Refuse descriptions that are all of items that nobody likes: content could not help."""
        described = self.fields.ne("").any(axis=1).to_numpy()
        if described.any() and self.liked.nnz and not self.liked[:, described].nnz:
            raise ValueError(
                f"{source} describes none of the liked items. Do the item ids agree? It has "
                f"{self.item_ids[described][0]!r}, and the likes have "
                f"{self.item_ids[self.liked.indices[0]]!r}."
            )

    def matrix(self, rows: pd.DataFrame) -> sparse.csr_array:
        """A users-by-items matrix with a 1 for each pair among some numbered rows."""
        cells = rows["user"].to_numpy(), rows["item"].to_numpy()
        matrix = sparse.csr_array((np.ones(len(rows)), cells), shape=self.shape)
        matrix.data[:] = 1
        return matrix

    def comment_polarity(self) -> Array:
        """The polarity of each comment. It is kept, and later splits inherit it."""
        if self._polarity is None:
            self._polarity = polarity(self.comment_rows["text"])
        return self._polarity

    def with_classifier(self, classifier: Classifier | None) -> Self:
        """The same feedback with its comments scored, by default or by another classifier."""
        if classifier is None or self.comment_rows.empty:
            self.comment_polarity()
            return self
        scored = copy.copy(self)
        scored._polarity = polarity(self.comment_rows["text"], classifier)
        return scored

    def sentiment_statistics(self) -> pd.DataFrame:
        """Tables 4.4 and 4.6: the percentage of comments of each sign."""
        said, signs = self.comment_rows, np.sign(self.comment_polarity())
        on_likes = values_at(self.liked, said["user"], said["item"]) > 0
        groups = {
            "all comments": signs,
            "on liked items": signs[on_likes],
            "on other items": signs[~on_likes],
        }
        kinds = {"positive": 1, "neutral": 0, "negative": -1}
        rows = [
            {"comments": len(own)}
            | {kind: 100 * np.sum(own == sign) / max(len(own), 1) for kind, sign in kinds.items()}
            for own in groups.values()
        ]
        return pd.DataFrame(rows, list(groups))

    def subset(self, likes: Selector | None = None, comments: Selector | None = None) -> Self:
        """The same users and items, with only some of the likes and comments.

        Each argument is a function from the table :attr:`likes` or :attr:`comments` to a mask, or
        a boolean array over that table's rows. Those are in order of user and item, and not in the
        order of the table that you gave.

        Examples
        --------
        >>> feedback = Feedback(pd.DataFrame({"user": ["bo", "ann"], "item": [7, 8]}))
        >>> feedback.subset(lambda likes: likes["user"] == "bo").likes["item"].tolist()
        [7]
        """
        part = copy.copy(self)
        for cached in ("liked", "commented"):
            vars(part).pop(cached, None)
        if likes is not None:
            kept = self._mask(likes, self.like_rows, "likes")
            part.like_rows = self.like_rows[kept].reset_index(drop=True)
        if comments is not None:
            kept = self._mask(comments, self.comment_rows, "comments")
            part.comment_rows = self.comment_rows[kept].reset_index(drop=True)
            part._polarity = None if self._polarity is None else self._polarity[kept]
        return part

    def __repr__(self) -> str:
        sizes = *self.shape, len(self.like_rows), len(self.comment_rows)
        return "Feedback({:,} users, {:,} items, {:,} likes, {:,} comments)".format(*sizes)

    def _tidy(
        self, users: Array, items: Array, table: pd.DataFrame, **columns: pd.Series
    ) -> pd.DataFrame:
        """Distinct numbered rows in a fixed order, each with its earliest date."""
        rows = pd.DataFrame({"user": users, "item": items, **columns})
        if "date" in table:
            rows["date"] = table["date"].array
        keys = users.astype(np.int64) * len(self.item_ids) + items
        order = np.argsort(keys)
        repeats = keys[order][1:] == keys[order][:-1]
        shared = np.flatnonzero(np.pad(repeats, (0, 1)) | np.pad(repeats, (1, 0)))
        if len(shared):  # only these rows need their texts and dates compared
            tied = rows.iloc[order[shared]].sort_values(list(rows.columns))
            order[shared] = tied.index
            order = np.delete(order, shared[tied.duplicated(["user", "item", *columns])])
        return rows.iloc[order].reset_index(drop=True)

    def _mask(self, selector: Selector, rows: pd.DataFrame, name: str) -> Array:
        if isinstance(selector, pd.Series):
            raise TypeError(
                f"A Series may follow your own table's order, which the {name} do not keep. Pass "
                f"a function, as in subset({name}=lambda rows: rows['user'] != 'ann')."
            )
        mask = np.asarray(selector(self._named(rows)) if callable(selector) else selector)
        if mask.dtype != bool or mask.shape != (len(rows),):
            raise ValueError(f"`{name}` needs True or False for each of the {len(rows):,} {name}.")
        return mask

    def _named(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(user=self.user_ids[rows["user"]], item=self.item_ids[rows["item"]])


def item_fields(items: pd.DataFrame) -> pd.DataFrame:
    """A table of items as columns of text, indexed by id in order. Lists are joined by commas."""
    if isinstance(items, pd.DataFrame) and "item" not in items and items.index.name == "item":
        items = items.reset_index()
    require_columns(items, "items", ["item"])
    columns = {"item": items["item"].to_numpy()}
    for name, column in items.drop(columns="item").items():
        columns[name] = as_texts(
            ", ".join(map(str, cell)) if isinstance(cell, list | tuple | np.ndarray) else cell
            for cell in column
        )
    table = pd.DataFrame(columns).drop_duplicates()
    if table["item"].duplicated().any():
        twice = table.loc[table["item"].duplicated(), "item"].tolist()[0]
        raise ValueError(f"`items` has two different rows for the item {twice!r}. Keep one.")
    ids, (places,) = number_ids("item", [table["item"]])
    return table.drop(columns="item").iloc[np.argsort(places)].set_axis(ids)


def cells(matrix: sparse.csr_array) -> tuple[Array, Array]:
    """The row and the column of each stored cell."""
    return owners_of(matrix.indptr), matrix.indices


def values_at(matrix: sparse.csr_array, rows: Array, columns: Array) -> Array:
    """The matrix's values at some cells."""
    return matrix[np.asarray(rows), np.asarray(columns)] if len(rows) else np.zeros(0)
