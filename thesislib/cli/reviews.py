"""The verbs over texts and reviews."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np
import pandas as pd

from thesislib import text
from thesislib.cli.files import Result, distinct, load_model, log, read
from thesislib.mir import AspectRater
from thesislib.segment import ReviewSegmenter, Segmenter, summarize_items
from thesislib.tables import rating_columns, read_ratings, to_numbers
from thesislib.tables.reading import key

_REPORTED = 50


def polarity(options: Namespace) -> Result:
    """The table with one more column."""
    table = read(options.texts, options, ["text"])
    if "polarity" in table:
        raise ValueError(f"{options.texts} already has a column called polarity. Rename it.")
    return Result(table.assign(polarity=text.polarity(table["text"])))


def _training_reviews(
    options: Namespace, may_lack_ratings: bool
) -> tuple[pd.Series, pd.DataFrame | None]:
    """Texts and ratings, in an order that does not depend on the file's."""
    table = distinct(
        read(options.reviews, options, ["text", *(options.aspects or ())]), options.reviews
    )
    if blank := (table["text"] == "").sum():
        log.info("%s: skipped rows with no text: %d", options.reviews, blank)
    table = table[table["text"] != ""]
    names = options.aspects or rating_columns(table.drop(columns="text"))
    if table.empty or not (names or may_lack_ratings):
        raise ValueError(
            f"{options.reviews} has no text with a column of ratings up to 10. Name the "
            "columns with --aspects."
        )
    if unused := table.columns.drop(["text", *names]).tolist():
        log.info("Not used as ratings: %s", ", ".join(unused))
    if not names:
        return table["text"].sort_values(), None
    ratings = read_ratings(table[names], options.missing, options.scale, options.decimal)
    ratings.columns = (
        names if options.aspects else [" ".join(name.casefold().split()) for name in names]
    )
    order = ratings.assign(text=table["text"]).sort_values(["text", *sorted(ratings)]).index
    return table["text"][order], ratings.loc[order]


def train_rater(options: Namespace) -> Result:
    """A rater, and its error on reviews held out while tuning, beside that of guessing the mean."""
    texts, ratings = _training_reviews(options, False)
    assert ratings is not None
    model = AspectRater(options.language, options.encoder).fit(texts, ratings)
    table = pd.DataFrame(
        {
            "rated": ratings.count(),
            "validation_mae": [pd.Series(own).mean() for own in model.errors_],
        }
    )
    table["mae_of_the_mean"] = (ratings - ratings.mean()).abs().mean()
    return Result(table.rename_axis("aspect").reset_index(), model=model)


def _reviews(options: Namespace) -> pd.Series:
    """The texts, by their id if they have one, or else by their place from 1."""
    table = read(options.reviews, options, ["text"])
    given = dict(options.column).get("review")
    ids = [
        name
        for name in table
        if key(name) in ([key(given)] if given else ["review", "reviewid", "id"])
    ]
    if blank := (table["text"] == "").sum():
        log.info(
            "%s: rows with no text, which get the model's base value: %d", options.reviews, blank
        )
    if ids and table[ids[0]].duplicated().any():
        log.info("%s: %r repeats, so reviews go by their place instead", options.reviews, ids[0])
        ids, given = [], None
    if given and not ids:
        raise ValueError(f"{options.reviews} has no column called {given!r}.")
    return table["text"].set_axis(
        pd.Index(table[ids[0]] if ids else np.arange(1, len(table) + 1), name="review")
    )


def _first(n: int, what: str) -> str:
    return f"The first {_REPORTED} of {n:,} {what}." if n > _REPORTED else f"All {n} {what}."


def rate(options: Namespace) -> Result:
    """Each review's ratings, intervals or explanation."""
    model, texts = load_model(options.model, AspectRater, "train-rater"), _reviews(options)
    if options.explain:
        table = model.explain_all(texts)
    else:
        table = (
            model.predict_interval(texts)
            if options.intervals
            else model.predict(texts).reset_index()
        )

    def report() -> str:
        from thesislib import display

        parts = [
            f"{_first(len(texts), 'reviews')} A rating is its base value plus what each "
            "sentence adds."
        ]
        for name, review in texts.iloc[:_REPORTED].items():
            parts += [display.heading(f"Review {name}"), display.rated_review(model, review)]
        return display.page("Ratings, sentence by sentence", parts)

    return Result(table, report)


def train_segmenter(options: Namespace) -> Result:
    """A segmenter, and the labels that it knows."""
    model = ReviewSegmenter(language=options.language, encoder=options.encoder)
    if options.labels:
        if options.seeds:
            raise ValueError("--seeds are for when there are no --labels. Give one or the other.")
        table = read(options.labels, options, ["review", "sentence", "aspect"], ["start"])
        if "start" in table:
            table = (
                distinct(table, options.labels)
                .assign(start=lambda own: to_numbers(own["start"]))
                .sort_values("start", kind="stable")
            )
        table["aspect"] = table["aspect"].str.casefold()
        reviews = table.groupby("review")[["sentence", "aspect"]].agg(list)
        model.fit(reviews["sentence"], reviews["aspect"])
        return Result(table.groupby("aspect").size().rename("sentences").reset_index(), model=model)
    if options.seeds:
        seeds = read(options.seeds, options, ["aspect", "word"])
        words = (
            seeds.assign(word=seeds["word"].str.split(r"\s*[,;]\s*"))
            .explode("word")
            .query("word != ''")
        )
        model.seeds = {
            aspect: sorted(set(own))
            for aspect, own in words["word"].groupby(words["aspect"].str.casefold())
        }
    texts, ratings = _training_reviews(options, bool(options.seeds))
    if ratings is not None:  # an overall rating is about no sentence in particular
        ratings = ratings.rename(columns=str.casefold).loc[
            :, ["overall" not in key(name) for name in ratings]
        ]
    if ratings is None or ratings.shape[1] < 2:
        if not options.seeds:
            raise ValueError(
                "Ratings tell aspects apart only with two columns or more besides an overall "
                "one. Give --seeds."
            )
        ratings = None
    model.fit(texts, ratings=ratings)
    return Result(
        pd.DataFrame(
            {"aspect": model.seeds_.keys(), "words": map(", ".join, model.seeds_.values())}
        ),
        model=model,
    )


def segment(options: Namespace) -> Result:
    """Each sentence with its aspect."""
    model, texts = load_model(options.model, Segmenter, "train-segmenter"), _reviews(options)
    table = model.segment(texts)

    def report() -> str:
        from thesislib import display

        shown = display.segmented_reviews(model, texts.iloc[:_REPORTED])
        return display.page("Reviews by aspect", [_first(len(texts), "reviews"), shown])

    return Result(table, report)


def summarize(options: Namespace) -> Result:
    """What the reviews say of each aspect of each item."""
    segmenter = load_model(options.segmenter, Segmenter, "train-segmenter")
    rater = load_model(options.rater, AspectRater, "train-rater") if options.rater else None
    rated: Sequence = [] if rater is None else rater.aspects_.tolist()
    spelled = {key(str(name)): name for name in rated}
    if rater is not None:  # the two models may have been given differently typed names
        spelled |= {key(str(name)): name for name in segmenter.classes_}
        rater.aspects_ = pd.Index([spelled[key(str(name))] for name in rated])
    aspects = {key(str(name)): name for name in segmenter.classes_} | spelled
    table = distinct(read(options.reviews, options, ["text", *options.by]), options.reviews)
    table = table.rename(
        columns={
            name: aspects.get(key(name), name) for name in table.columns.drop(["text", *options.by])
        }
    )
    if given := [
        name for name in aspects.values() if name in table and name not in ["text", *options.by]
    ]:
        table[given] = read_ratings(table[given], options.missing, options.scale, options.decimal)
    summary = summarize_items(
        table.sort_values("text", kind="stable"), options.by, segmenter, rater
    )

    def report() -> str:
        from thesislib import display

        ranked = summary.sort_values("reviews", ascending=False, kind="stable")
        item = ranked.groupby(options.by, sort=False).ngroup()
        about = (
            f"{_first(item.max() + 1, 'items, those with the most reviews first')} "
            "“Reviewers” is the mean of "
            "their own ratings. “From the text” is what the models read in the reviews that "
            "mention the "
            "aspect, with a 95% interval; “against others” is its distance from the other "
            "items' mean."
        )
        return display.page(
            "What reviewers say", [about, display.item_summaries(ranked[item < _REPORTED])]
        )

    return Result(summary, report)
