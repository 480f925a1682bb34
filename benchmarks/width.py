"""Every public feature, through the library and the command line, on a small and a large input."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import thesislib
from benchmarks.measure import timed
from thesislib import display, recommend, tables, text
from thesislib.datasets import Community, make_community
from thesislib.mir import AspectRater
from thesislib.segment import ReviewSegmenter, summarize_items

SIZES = {"small": (200, 100, 200), "large": (10_000, 2000, 5000)}


def _library(site: Community, folder: Path) -> dict[str, Callable[[], Any]]:
    feedback, reviews, (_, ratings, labels, _) = site.feedback, site.reviews["text"], site.labelled
    hybrid, user, item = (
        recommend.Hybrid().fit(feedback),
        feedback.user_ids[0],
        feedback.item_ids[0],
    )
    rater, segmenter = (
        AspectRater().fit(reviews, ratings),
        ReviewSegmenter().fit(reviews[:200], labels[:200]),
    )
    related, comments = recommend.RelatedItems().fit(feedback.items, site.links), feedback.comments
    for name, model in (("hybrid", hybrid), ("rater", rater), ("segmenter", segmenter)):
        thesislib.save(model, folder / name)
    work = {
        "split_sentences": lambda: list(map(text.split_sentences, reviews)),
        **{
            type(own).__name__: lambda own=own: own.fit_transform(reviews)
            for own in (
                text.TfIdf(),
                text.LSI(),
                text.RandomProjection(),
                text.ESA(site.concepts),
                text.Embeddings(),
                text.LDA(passes=2),
            )
        },
        "polarity": lambda: text.polarity(comments["text"]),
        "Feedback": lambda: recommend.Feedback(feedback.likes, comments, feedback.items),
        "one recommend": lambda: hybrid.recommend(user),
        "one explain": lambda: hybrid.explain(user, item),
        "one similar": lambda: related.similar(item),
        "compare, 3 models": lambda: recommend.compare(
            {"a": recommend.TopPopular(), "b": recommend.ItemKNN(), "c": recommend.SANN()}, feedback
        ),
        "rater.predict": lambda: rater.predict(reviews),
        "one rater.explain": lambda: rater.explain(reviews[0]),
        "segmenter.predict": lambda: segmenter.predict(reviews),
        "summarize_items": lambda: summarize_items(site.reviews, "item", segmenter, rater),
        "save": lambda: thesislib.save(hybrid, folder / "hybrid"),
        "load": lambda: thesislib.load(folder / "hybrid"),
        "view of 10 users": lambda: display.recommendations(hybrid, feedback.user_ids[:10], 10),
    }
    for suffix in ("csv", "parquet", "xlsx"):
        work[f"write .{suffix}"] = lambda suffix=suffix: tables.write_table(
            comments, folder / f"comments.{suffix}"
        )
        work[f"read .{suffix}"] = lambda suffix=suffix: tables.read_table(
            folder / f"comments.{suffix}", ["user"]
        )
    return work


_COMMANDS = [
    "--help",
    "polarity --texts comments.csv",
    "recommend --likes likes.csv --comments comments.csv --items items.csv",
    "recommend --model hybrid --report page.html",
    "compare --likes likes.csv --splits 1",
    "related --items items.csv",
    "train-rater --reviews reviews.csv --save rater",
    "rate --model rater --reviews reviews.csv --report page.html",
    "train-segmenter --reviews reviews.csv --save other",
    "segment --model segmenter --reviews reviews.csv",
    "summarize --reviews reviews.csv --by item --segmenter segmenter --rater rater "
    "--report page.html",
]


def _python(arguments: list[str], folder: Path, **environment: str) -> float:
    command, quiet = [sys.executable, *arguments], subprocess.DEVNULL
    return timed(
        lambda: subprocess.run(
            command,
            cwd=folder,
            env=os.environ | environment,
            check=True,
            stdout=quiet,
            stderr=quiet,
        ),
        0.5,
    )[0]


def run() -> Iterator[dict[str, Any]]:
    """Seconds for each feature at each of ``SIZES``: users, items and reviews."""
    for size, numbers in SIZES.items():
        site = make_community(*numbers, random_state=11)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for feature, work in _library(site, folder).items():
                yield {"feature": feature, "size": size, "seconds": timed(work, 0.5)[0]}
            for file, table in (
                ("likes", site.feedback.likes),
                ("items", site.feedback.items),
                ("reviews", site.reviews),
            ):
                tables.write_table(table, folder / f"{file}.csv")
            for command in _COMMANDS:
                feature = f"thesislib {command.split()[0]}{' --report' * ('--report' in command)}"
                yield {
                    "feature": feature,
                    "size": size,
                    "seconds": _python(["-m", "thesislib.cli", *command.split()], folder),
                }
            if size == "small":
                yield {
                    "feature": "import thesislib.recommend",
                    "size": size,
                    "seconds": _python(["-c", "import thesislib.recommend"], folder),
                }
                first = _python(
                    ["-m", "thesislib.cli", *_COMMANDS[2].split()],
                    folder,
                    NUMBA_CACHE_DIR=str(folder / "empty"),
                )
                yield {"feature": "thesislib recommend, first run", "size": size, "seconds": first}
