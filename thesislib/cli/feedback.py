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
_AGAINST = {"dislike", "disliked", "unlike", "down", "downvote", "thumbsdown", "no", "false"}


def _events(
    path: Path, options: Namespace, required: list[str], optional: list[str]
) -> pd.DataFrame:
    dated = getattr(options, "split", None) == "date"
    table = distinct(read(path, options, required + ["date"] * dated, optional), path)
    if dated:
        table["date"] = to_dates(table["date"], options.dates and options.dates == "day-first")
    return table if dated else table.drop(columns="date", errors="ignore")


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
        _check_all_are_likes(likes, options.likes)
    items = options.items and distinct(read(options.items, options, ["item"]), options.items)
    feedback = Feedback(likes, comments, items)
    feedback.check_item_ids(str(options.items))
    log.info("Read %s", repr(feedback).removeprefix("Feedback(").removesuffix(")"))
    return feedback


def _check_all_are_likes(likes: pd.DataFrame, path: Path) -> None:
    others = likes.columns.drop(["user", "item", "date"], errors="ignore")
    for name in [each for each in others if likes[each].nunique() > 1]:
        named = key(name).endswith(("rating", "ratings", "stars", "score", "like", "liked", "vote"))
        against = {key(value) for value in likes[name].unique()[:20]} & _AGAINST
        if named or against or rating_columns(likes[[name]]):
            raise ValueError(
                f"{path} has a column {name!r} that may be a rating, so not every row may be a "
                f"like. Use --ratings {path} --like-from N, or keep only the likes and remove it."
            )
    if len(others):
        log.info("%s: every row counts as a like; not used: %s", path, ", ".join(others))


def _check_users(options: Namespace, known: pd.Index) -> None:
    for user in sorted(set(options.user or ()) - set(known)):
        raise ValueError(f"The user {user!r} has no like or comment. Ids look like {known[0]!r}.")


def recommend(options: Namespace) -> Result:
    """Each user's top items."""
    if options.model:
        if options.comments or options.items or options.like_from is not None:
            raise ValueError(
                "A saved --model holds its own data; leave out --comments, --items and --like-from."
            )
        model = load_model(options.model, models.Recommender, "recommend --save")
        _check_users(options, model.user_ids_)
    else:
        feedback = _feedback(options)
        _check_users(options, feedback.user_ids)
        model = models.Hybrid().fit(feedback)

    def report() -> str:
        from thesislib import display

        users = options.user or model.user_ids_[:_REPORTED_USERS]
        about = (
            f"{len(users):,} of {len(model.user_ids_):,} users; choose others with --user. "
            "Each item's reasons add up to its score."
        )
        return display.page(
            "Recommendations", [about, display.recommendations(model, users, options.top)]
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
    items, links = distinct(read(options.items, options, ["item"]), options.items), None
    if options.links:
        links = read(options.links, options, ["item", "related"])
        ends = links[["item", "related"]].stack()
        for (line, _), item in ends[~ends.isin(items["item"])].head(1).items():
            raise ValueError(
                f"{options.links}: line {line} names {item!r}, which {options.items} lacks."
            )
    if blank := items.drop(columns="item").eq("").all(axis=1).sum():
        log.info("%s: items with no text, whose lists mean little: %d", options.items, blank)
    return Result(models.RelatedItems().fit(items, links).similar(options.item, options.top))
