"""The book's kinds of figure. Each takes a table and a title, and draws on new or given axes."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from thesislib.display.style import BLUE, GREY, ORANGE, PALETTE, canvas, colour, plain
from thesislib.recommend import Feedback, SnippetGraph
from thesislib.stats import summarize


def intervals(
    table: pd.DataFrame,
    title: str,
    label: str | None = None,
    published: Mapping[str, float] | pd.Series | None = None,
    color: str | None = None,
    ax: Axes | None = None,
) -> None:
    """A dot and a whisker for each row: its first column, between ``low`` and ``high``.

    The tables of ``compare`` and ``summarize`` fit. ``published`` adds the thesis's figures. Rows
    that are not methods take one ``color``.

    Examples
    --------
    >>> scores = {"F": [0.2, 0.3], "low": [0.1, 0.25], "high": [0.3, 0.35]}
    >>> intervals(pd.DataFrame(scores, ["ItemKNN", "EASE"]), "The intervals overlap")
    """
    ax = canvas(
        ax, title, f"{label or table.columns[0]}, with 95% interval", height=1.3 + 0.27 * len(table)
    )
    names = [", ".join(map(str, name)) if isinstance(name, tuple) else name for name in table.index]
    for place, (method, row) in enumerate(table.iterrows()):
        shade = color or colour(method[-1] if isinstance(method, tuple) else method)
        ax.plot([row["low"], row["high"]], [place] * 2, color=shade, linewidth=2)
        ax.plot(row.iloc[0], place, "o", color=shade)
    if published is not None:
        theirs = pd.Series(published).reindex(names)
        ax.plot(theirs.to_numpy(), range(len(names)), "kx", label="the thesis's figure")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.set_yticks(range(len(names)), map(plain, names))
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.grid(alpha=0.25)


def lines(
    table: pd.DataFrame, title: str, y: str, log: bool = False, ax: Axes | None = None
) -> None:
    """A line for each column, over the index. ``log`` makes both axes logarithmic.

    Examples
    --------
    >>> table = pd.DataFrame({"square": [1, 4, 9]}, pd.Index([1, 2, 3], name="side"))
    >>> lines(table, "Area outgrows the side", "area")
    """
    ax = canvas(ax, title, table.index.name or "", y)
    for at, (name, column) in enumerate(table.items()):
        own = column.dropna()
        ax.plot(
            own.index,
            own.to_numpy(),
            marker=_MARKERS[at % 12],
            color=PALETTE[at % 8],
            label=plain(name),
            markersize=4,
        )
    if log:
        ax.set(xscale="log", yscale="log")
    if table.shape[1] > 1:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.grid(alpha=0.25)


_MARKERS = "os^Dv<>pXP*h"


def curves(
    results: pd.DataFrame, x: str, y: str, title: str, along: str = "N", ax: Axes | None = None
) -> None:
    """For each ``model``, the mean of ``y`` against that of ``x``, with a point for each ``along``.

    If there are several splits, a band shows the 95% interval of ``y``.

    Examples
    --------
    >>> scores = {"model": "EASE", "N": [1, 5], "recall": [0.1, 0.3], "precision": [0.4, 0.2]}
    >>> curves(pd.DataFrame(scores), "recall", "precision", "Longer lists are less precise")
    """
    ax = canvas(ax, title, x, y)
    results = results if "split" in results else results.assign(split=0)
    for at, (name, own) in enumerate(results.groupby("model", sort=False)):
        means, places = summarize(own, y, along), own.groupby(along, sort=False)[x].mean()
        ax.plot(
            places,
            means[y],
            marker=_MARKERS[at % 12],
            markersize=4,
            markevery=max(1, len(places) // 9),
            color=colour(name),
            label=plain(name),
        )
        ax.fill_between(
            places, means["low"], means["high"], color=colour(name), alpha=0.15, linewidth=0
        )
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.grid(alpha=0.25)


def heatmap(
    table: pd.DataFrame, title: str, label: str, digits: int = 2, ax: Axes | None = None
) -> None:
    """A table as colours, with its numbers written in.

    Examples
    --------
    >>> table = pd.DataFrame([[0.9, 0.1], [0.3, 0.7]], ["food", "staff"], ["food", "staff"])
    >>> heatmap(table, "Aspects tend to persist", "probability")
    """
    ax = canvas(
        ax, title, table.columns.name or "", table.index.name or "", 1.6 + 0.34 * len(table)
    )
    values = table.to_numpy(float)
    image = ax.imshow(values, cmap="cividis", aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        if np.isfinite(value):
            shade = "white" if np.asarray(image.norm(value)) < 0.55 else "black"
            ax.text(
                column,
                row,
                f"{value:z.{digits}f}",
                ha="center",
                va="center",
                color=shade,
                fontsize=9,
            )
    ax.set_xticks(range(table.shape[1]), map(plain, table.columns))
    ax.set_yticks(range(len(table)), map(plain, table.index))
    ax.figure.colorbar(image, ax=ax, label=plain(label))


def bars(values: pd.Series, title: str, label: str, ax: Axes | None = None) -> None:
    """A bar for each value: blue above zero and orange below.

    Examples
    --------
    >>> bars(pd.Series({"superb": 0.8, "dull": -0.5}), "Words pull both ways", "stars")
    """
    ax = canvas(ax, title, label, height=1.2 + 0.24 * len(values))
    ax.barh(range(len(values)), values, color=np.where(values > 0, BLUE, ORANGE))
    ax.set_yticks(range(len(values)), map(plain, values.index))
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.axvline(0, color=GREY, linewidth=0.8)


def long_tail(communities: Mapping[str, Feedback], title: str, ax: Axes | None = None) -> None:
    """Fig. 3.2: the share of likes, and of comments, that the most popular items hold.

    Examples
    --------
    >>> from thesislib.datasets import make_community
    >>> long_tail({"simulated": make_community().feedback}, "A few items hold most likes")
    """
    ax = canvas(ax, title, "% of items, most popular first", "% of feedback")
    for shade, (name, feedback) in zip(PALETTE, communities.items(), strict=False):
        for kind, matrix, dashes in (
            ("likes", feedback.liked, "-"),
            ("comments", feedback.commented, "--"),
        ):
            if matrix.nnz:
                held = np.append(0, np.sort(matrix.sum(axis=0))[::-1].cumsum()) / matrix.nnz
                ax.plot(
                    np.linspace(0, 100, len(held)),
                    100 * held,
                    dashes,
                    color=shade,
                    label=plain(f"{name}: {kind}"),
                )
    ax.plot([0, 100], [0, 100], ":", color=GREY, label="all items equal")
    ax.legend(frameon=False, loc="lower right")


def passage_graph(
    graph: SnippetGraph, title: str, focus: Any = None, n_lectures: int = 4, ax: Axes | None = None
) -> None:
    """Fig. 3.10: a column of passages for each lecture, with a line for each link between them.

    It shows ``focus``, by default the first lecture, and those most strongly linked from it.

    Examples
    --------
    >>> from thesislib.recommend import snippet_graph
    >>> talks = {"Bees": "Bees make honey.", "Sugar": "Honey is sweet."}
    >>> passage_graph(snippet_graph(talks, n_links=1), "Honey joins two talks")
    """
    passages, links = graph
    focus = passages["item"].iloc[0] if focus is None else focus
    source, target = (passages["item"].to_numpy()[links[end]] for end in ("passage", "related"))
    pull = links["score"][source == focus].groupby(target[source == focus]).sum()
    lectures = [focus, *pull.nlargest(n_lectures - 1).index]
    shown = passages[passages["item"].isin(lectures)]
    x, y = shown["item"].map(lectures.index), -shown.groupby("item").cumcount()
    ax = canvas(ax, title, height=1.5 + 0.95 * (1 - y.min()))

    for passage, words in shown["keywords"].items():
        edge = {
            "boxstyle": "round,pad=0.4",
            "facecolor": "white",
            "edgecolor": PALETTE[x[passage] % 8],
            "linewidth": 2,
        }
        ax.text(
            x[passage],
            y[passage],
            plain("\n".join(words[:3])),
            ha="center",
            va="center",
            fontsize=9,
            bbox=edge,
        )
    for start, end, _, score in links[
        links["passage"].isin(shown.index) & links["related"].isin(shown.index)
    ].itertuples(index=False):
        line = {
            "arrowstyle": "-",
            "color": GREY,
            "linewidth": 0.5 + 6 * max(score, 0),
            "alpha": 0.6,
        }
        line["connectionstyle"] = (
            f"arc3,rad={0.25 * np.sign(x[end] - x[start]) * (abs(x[end] - x[start]) > 1)}"
        )
        ax.annotate("", (x[end], y[end]), (x[start], y[start]), arrowprops=line, zorder=1)
    ax.set_xticks(
        range(len(lectures)),
        [plain(textwrap.fill(str(name), 18, max_lines=3)) for name in lectures],
    )
    ax.set(
        xlim=(-0.5, len(lectures) - 0.5),
        ylim=(y.min() - 0.7, 0.7),
        yticks=[],
        ylabel="passages, first at the top",
    )
    ax.spines[["left", "bottom"]].set_visible(False)
