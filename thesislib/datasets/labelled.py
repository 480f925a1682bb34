"""Readers for public text with ratings or sentence labels. None returns a reviewer's name."""

import json
import re
import zipfile
from typing import NamedTuple

import numpy as np
import pandas as pd

from thesislib.datasets.cache import fetch
from thesislib.text import read_mpqa

OPOSUM_DOMAINS = ["bags_and_cases", "bluetooth", "boots", "keyboards", "tv", "vacuums"]
_LOUNGE_ASPECTS = {
    "comfort_rating": "comfort",
    "cleanliness_rating": "cleanliness",
    "bar_beverages_rating": "drinks",
    "catering_rating": "food",
    "washrooms_rating": "washrooms",
    "wifi_connectivity_rating": "wifi",
    "staff_service_rating": "staff",
}


class Reviews(NamedTuple):
    """Reviews as strings or sentence lists, with whatever else the set has for each.

    ``ratings`` has a column an aspect, ``labels`` a label for each sentence, and ``about`` says
    what was reviewed.
    """

    texts: list
    ratings: pd.DataFrame
    labels: list[list[str]]
    about: pd.DataFrame


def load_lounges() -> Reviews:
    """Airport lounge reviews with seven aspects rated 1 to 5.

    A 0 appears to mean unrated and becomes NaN. The overall rating is left out: it changed from
    five points to ten in June 2015.

    Examples
    --------
    >>> load_lounges().ratings.shape
    (2264, 7)
    """
    table = pd.read_csv(fetch("lounges", "lounge.csv"))
    ratings = table[list(_LOUNGE_ASPECTS)].rename(columns=_LOUNGE_ASPECTS).astype(float)
    about = table[["airline_name", "airport"]].rename(columns={"airline_name": "airline"})
    return Reviews(table["content"].tolist(), ratings.replace(0, np.nan), [], about)


def load_finegrained() -> Reviews:
    """Starred reviews. People labelled each sentence pos, neg, neu, mix or nr (off topic).

    Examples
    --------
    >>> len(load_finegrained().texts)
    294
    """
    text = fetch("finegrained", "finegrained.txt").read_text(encoding="utf-8")
    texts, labels, heads = [], [], []
    for block in text.strip().split("\n\n"):
        head, *rows = (line.split("\t", 1) for line in block.strip().split("\n")[1:])
        heads.append(head)
        labels.append([label for label, _ in rows])
        texts.append([sentence for _, sentence in rows])
    table = pd.DataFrame(heads, columns=["domain", "stars"])
    return Reviews(texts, table[["stars"]].astype(float), labels, table[["domain"]])


def load_oposum(domain: str) -> Reviews:
    """100 reviews of one domain, cut into segments, each with the first of its human labels.

    ``OPOSUM_DOMAINS`` are bags_and_cases, bluetooth, boots, keyboards, tv and vacuums.

    Examples
    --------
    >>> labels = pd.Series(load_oposum("boots").labels).explode()
    >>> labels.value_counts().head(3).to_dict()
    {'none': 566, 'comfort': 229, 'size': 103}
    """
    if domain not in OPOSUM_DOMAINS:
        raise ValueError(f"domain is one of {', '.join(OPOSUM_DOMAINS)}; got {domain!r}.")
    texts, labels, products = [], [], []
    for part in ("dev", "tst"):
        text = fetch("oposum", f"{domain}-{part}.asp").read_text(encoding="utf-8")
        header, *blocks = text.strip().split("\n\n")
        aspects = header.lower().split("|")
        for block in blocks:
            name, *rows = block.strip().split("\n")
            segments = [row.rsplit("\t", 1) for row in rows]
            texts.append([segment for segment, _ in segments])
            labels.append([aspects[int(numbers.split()[0])] for _, numbers in segments])
            products.append(name.split("-")[0])
    about = pd.DataFrame({"product": products})
    return Reviews(texts, about[[]], labels, about)


def load_disapere() -> Reviews:
    """Peer reviews with human aspect labels. Each year's ratings are put on a scale of 0 to 1.

    Examples
    --------
    >>> len(load_disapere().texts)
    506
    """
    with zipfile.ZipFile(fetch("disapere", "DISAPERE.zip")) as archive:
        names = sorted(filter(re.compile(r".*/final_dataset/.*\.json").match, archive.namelist()))
        reviews = [json.loads(archive.read(name)) for name in names]
    heads = pd.DataFrame([review["metadata"] for review in reviews])
    top = heads["conference"].map({"ICLR2019": 10, "ICLR2020": 8})
    sentences = [review["review_sentences"] for review in reviews]
    return Reviews(
        [[sentence["text"] for sentence in own] for own in sentences],
        ((heads["rating"] - 1) / (top - 1)).to_frame("rating"),
        [[sentence["aspect"].split("_")[-1] for sentence in own] for own in sentences],
        heads[["forum_id"]].rename(columns={"forum_id": "paper"}),
    )


def load_ted_judgements() -> pd.DataFrame:
    """Study 1 of Section 4.3.2: ``kind``, ``judge``, ``text`` and ``label`` (p, n or u).

    Examples
    --------
    >>> load_ted_judgements()["kind"].value_counts().to_dict()
    {'sentence': 840, 'comment': 357}
    """
    entry = re.compile(r"\s*\d+\. ?(.*?)\n--->[ \t]*(\w?)", re.DOTALL)
    rows = [
        (kind, judge, " ".join(text.split()), label.lower())
        for kind in ("sentence", "comment")
        for judge in range(1, 7)
        for text, label in entry.findall(
            fetch("ted_judgements", f"{kind}_{judge}.txt").read_text(encoding="utf-8")
        )
        if label
    ]
    return pd.DataFrame(rows, columns=["kind", "judge", "text", "label"])


def load_mpqa() -> dict[str, float]:
    """The lexicon of the thesis's rules, for ``RulePolarity(lexicon)``.

    Examples
    --------
    >>> load_mpqa()["superb"]
    2.0
    """
    return read_mpqa(fetch("mpqa", "subjclueslen1-HLTEMNLP05.tff"))
