"""The verbs over likes, comments and items."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import pandas as pd

from thesislib import recommend as models
from thesislib.cli.files import Result, distinct, load_model, log, read
from thesislib.recommend import Feedback
from thesislib.tables import rating_columns, to_dates, to_numbers
from thesislib.tables.reading import key

_REPORTED_USERS = 50


def _events(
    path: Path, options: Namespace, required: list[str], optional: list[str]
) -> pd.DataFrame:
    dated = getattr(options, "split", None) == "date"
    table = distinct(read(path, options, required + ["date"] * dated, optional), path)
    if dated:
        table["date"] = to_dates(table["date"], options.dates and options.dates == "day-first")
    return table if dated else table.drop(columns="date", errors="ignore")


def _items(options: Namespace) -> pd.DataFrame | None:
    return (
        distinct(read(options.items, options, ["item"]), options.items) if options.items else None
    )


def _feedback(options: Namespace) -> Feedback:
    if (options.like_from is None) != (options.ratings is None):
        raise ValueError(
            "--ratings and --like-from N go together: N is the lowest rating that is a like."
        )
    comments = (
        _events(options.comments, options, ["user", "item", "text"], [])
        if options.comments
        else None
    )
    if options.ratings:
        table = _events(options.ratings, options, ["user", "item", "rating"], ["text"])
        table["rating"] = to_numbers(table["rating"], options.decimal)
        rated = Feedback.from_ratings(table, options.like_from)
        likes, comments = rated.likes, pd.concat([rated.comments, comments])
    else:
        likes = _events(options.likes, options, ["user", "item"], [])
        for name in likes.columns.drop(["user", "item", "date"], errors="ignore"):
            named = any(word in key(name) for word in ("rating", "stars", "score", "like"))
            if (named or rating_columns(likes[[name]])) and likes[name].nunique() > 1:
                raise ValueError(
                    f"{options.likes} has a column {name!r} that may be a rating, so not every row "
                    f"may be a like. Use --ratings {options.likes} --like-from N, or "
                    "remove the column."
                )
    feedback = Feedback(likes, comments, _items(options))
    if options.items and not feedback.liked[:, feedback.fields.ne("").any(axis=1).to_numpy()].nnz:
        raise ValueError(
            f"{options.items} describes none of the liked items. Do the item ids agree?"
        )
    log.info("Read %s", repr(feedback).removeprefix("Feedback(").removesuffix(")"))
    return feedback


def recommend(options: Namespace) -> Result:
    """Each user's top items."""
    titles = None
    if options.model:
        if options.comments or options.items:
            raise ValueError(
                "A saved --model holds its own comments and items; leave those options out."
            )
        model = load_model(options.model, models.Recommender, "recommend --save")
    else:
        feedback = _feedback(options)
        for user in set(options.user or ()) - set(feedback.user_ids):
            raise ValueError(
                f"The user {user!r} has no like or comment. Ids look like {feedback.user_ids[0]!r}."
            )
        named = [name for name in feedback.fields if key(name) in ("title", "name")]
        model, titles = models.Hybrid().fit(feedback), feedback.fields[named[0]] if named else None

    def report() -> str:
        from thesislib import display

        users = options.user or model.user_ids_[:_REPORTED_USERS]
        about = (
            f"{len(users):,} of {len(model.user_ids_):,} users; choose others with --user. "
            "Each item's reasons add up to its score."
        )
        return display.page(
            "Recommendations", [about, display.recommendations(model, users, options.top, titles)]
        )

    return Result(model.recommend(options.user, options.top), report, model)


class _WithoutComments(models.Hybrid):
    """Hybrid on the same split, with the comments hidden from it."""

    def fit(self, feedback: Feedback) -> "_WithoutComments":
        return super().fit(feedback.subset(comments=feedback.comment_rows.index < 0))


def compare(options: Namespace) -> Result:
    """The models that the inputs allow, each tested against Hybrid."""
    feedback = _feedback(options).with_classifier(None)
    entrants = {
        "Hybrid": models.Hybrid(),
        "TopPopular": models.TopPopular(),
        "ItemKNN": models.ItemKNN(),
        "EASE": models.EASE(),
    }
    if feedback.fields.shape[1]:
        entrants["ContentBased"] = models.ContentBased()
    if feedback.commented.nnz:
        entrants |= {"SANN": models.SANN(), "Hybrid without comments": _WithoutComments()}
    table = models.compare(
        entrants, feedback, options.split, options.top, options.splits, options.min_likes
    )
    table = table.sort_values("MAF", ascending=False, kind="stable")
    findings = _findings(table, options.top)
    log.info("\n".join(findings))

    def report() -> str:
        from thesislib import display

        gaps = table[["difference", "difference_low", "difference_high"]].set_axis(
            ["MAF", "low", "high"], axis=1
        )
        plots = [
            display.picture(partial(display.intervals, own, title, label), title)
            for own, title, label in (
                (table, findings[0], f"MAF@{options.top}"),
                (
                    gaps.drop("Hybrid"),
                    "Each model against Hybrid, on the same users",
                    "difference in MAF",
                ),
            )
        ]
        about = (
            "MAF balances the precision and recall of held-out likes over the top of each list; "
            "higher is better."
        )
        shown = table[
            ["MAF", "low", "high", "p", "precision", "recall", "nDCG", "coverage", "fit_seconds"]
        ]
        return display.page(
            "Which model suits this data?",
            [*findings, about, *plots, display.table_view(shown.reset_index())],
        )

    return Result(table.reset_index(), report)


def _findings(table: pd.DataFrame, n: int) -> list[str]:
    findings = [f"{table.index[0]} scores highest, with MAF@{n} of {table['MAF'].iloc[0]:.4f}."]
    if close := table.index[(table["p"] >= 0.05) & (table.index != "Hybrid")].tolist():
        findings.append(f"This data cannot tell Hybrid from: {', '.join(close)}.")
    if "Hybrid without comments" in table.index:
        gain, high, low = -table.loc[
            "Hybrid without comments", ["difference", "difference_low", "difference_high"]
        ]
        verdict = "help" if low > 0 else "hurt" if high < 0 else "make no clear difference"
        findings.append(
            f"The comments {verdict}: {gain:+z.4f} MAF (95% interval {low:+z.4f} to {high:+z.4f})."
        )
    return findings


def related(options: Namespace) -> Result:
    """Each item's related items."""
    links = read(options.links, options, ["item", "related"]) if options.links else None
    return Result(
        models.RelatedItems().fit(_items(options), links).similar(options.item, options.top)
    )
