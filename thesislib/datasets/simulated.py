"""A simulated lecture site, which keeps the truth that was planted in it."""

import random
from dataclasses import dataclass

import numpy as np
import pandas as pd

from thesislib.arrays import Array
from thesislib.datasets import phrases
from thesislib.datasets.labelled import Reviews
from thesislib.recommend import Feedback

_CONCEPTS = [[pair.split("/") for pair in words.split()] for words in phrases.TOPICS.values()]
_OPINIONS = [words.split() for words in phrases.OPINIONS]
# The chance of a positive, neutral and negative comment on an item that suits the user's taste.
_HABITS = {"sincere": [0.8, 0.15, 0.05], "debater": [0.1, 0.15, 0.75]}


@dataclass(frozen=True)
class Community:
    """What :func:`make_community` returns. All of it is simulated.

    Attributes
    ----------
    feedback : Feedback
        Dated likes and comments, and the items' title, description, speaker, event and tags.
    links : DataFrame
        ``item``, ``related``: up to three for each item.
    reviews : DataFrame
        ``item``, ``text``, and a rating from 1 to 5 for content, delivery and visuals.
    sentences : DataFrame
        Planted: each review's sentences, with ``review``, ``sentence``, ``aspect``, and the
        ``weight`` of the sentence in that aspect's rating.
    topics : Series
        Planted: each item's topic.
    habits : Series
        Planted: a "sincere" user praises what suits them, and a "debater" argues with it.
    concepts : Series
        A small encyclopedia of the topics, for ESA.
    """

    feedback: Feedback
    links: pd.DataFrame
    reviews: pd.DataFrame
    sentences: pd.DataFrame
    topics: pd.Series
    habits: pd.Series
    concepts: pd.Series

    @property
    def labelled(self) -> Reviews:
        """The reviews as sentence lists, with their ratings and planted labels."""
        by_review = self.sentences.groupby("review")
        texts, labels = (by_review[name].agg(list).tolist() for name in ("sentence", "aspect"))
        return Reviews(texts, self.reviews[list(phrases.ASPECTS)], labels, self.reviews[["item"]])


def make_community(
    n_users: int = 600,
    n_items: int = 300,
    n_reviews: int = 600,
    likes_per_user: float = 10,
    comments_per_user: float = 10,
    random_state: int = 0,
) -> Community:
    """Simulate a lecture site of any size.

    Each item has a topic, a niche within it, and a long-tailed popularity. Each user favours a few
    niches. The numbers of likes and comments are means, before repeats are dropped.

    >>> make_community(n_users=50, n_items=40, n_reviews=5).reviews.columns.tolist()
    ['item', 'text', 'content', 'delivery', 'visuals']
    """
    if min(n_users, n_items) < 1 or min(n_reviews, likes_per_user, comments_per_user) < 0:
        raise ValueError("A community needs a user and an item, and no count can be negative.")
    rng, words = np.random.default_rng(random_state), random.Random(int(random_state))
    niche = rng.integers(len(_CONCEPTS) * max(3, n_items // 150), size=n_items)
    site = _Site(niche, rng.lognormal(0, 1.1, n_items), rng)
    item_ids, user_ids = _ids("talk", n_items), _ids("user", n_users)
    tastes = niche[rng.integers(n_items, size=(n_users, 3))]
    habits = rng.choice(list(_HABITS), n_users, p=[0.8, 0.2])
    activity = rng.lognormal(-0.18, 0.6, n_users)

    def visits(mean: float, suited_share: float) -> tuple[Array, Array, Array]:
        users = np.repeat(np.arange(n_users), rng.poisson(mean * activity))
        suited = rng.random(len(users)) < suited_share
        wanted = tastes[users, rng.choice(3, len(users), p=[0.5, 0.3, 0.2])]
        return users, np.where(suited, site.near(wanted), site.anywhere(len(users))), suited

    def dated(users: Array, items: Array) -> pd.DataFrame:
        days = pd.to_timedelta((users * 7919 + items * 104729 + random_state) % 1000, unit="D")
        return pd.DataFrame(
            {
                "user": user_ids[users],
                "item": item_ids[items],
                "date": pd.Timestamp("2020-01-01") + days,
            }
        )

    fans, liked, _ = visits(likes_per_user, 0.7)
    authors, discussed, suited = visits(comments_per_user * 0.75, 0.6)
    also = rng.random(len(fans)) < 0.25 * comments_per_user / max(likes_per_user, 1e-9)
    authors, discussed = np.append(authors, fans[also]), np.append(discussed, liked[also])
    chances = pd.DataFrame(_HABITS)[habits].to_numpy().T[authors]
    chances[np.flatnonzero(~suited)] = [0.1, 0.3, 0.6]
    signs = 1 - (rng.random(len(authors))[:, None] > chances.cumsum(axis=1)[:, :2]).sum(axis=1)
    texts = [
        _comment(words, *pair)
        for pair in zip(niche[discussed].tolist(), signs.tolist(), strict=True)
    ]
    items = pd.DataFrame([_item(words, own) for own in niche.tolist()]).assign(item=item_ids)
    sources = np.repeat(np.arange(n_items), 3)
    links = pd.DataFrame(
        {"item": item_ids[sources], "related": item_ids[site.near(niche[sources])]}
    )
    return Community(
        Feedback(dated(fans, liked), dated(authors, discussed).assign(text=texts), items),
        links[links["item"] != links["related"]].drop_duplicates(ignore_index=True),
        *_reviews(words, item_ids, site.anywhere(n_reviews), rng.normal(0, 0.6, (n_items, 3))),
        pd.Series(np.array(list(phrases.TOPICS))[niche % len(_CONCEPTS)], item_ids, name="topic"),
        pd.Series(habits, user_ids, name="habit"),
        pd.Series(
            {
                pair[0]: (
                    f"{pair[0]} or {pair[1]}: {' and '.join(pair)} belong with {topic[0][0]} and "
                    f"{topic[at - 1][1]}."
                )
                for topic in _CONCEPTS
                for at, pair in enumerate(topic)
            }
        ),
    )


class _Site:
    """Draws items in proportion to their popularity."""

    def __init__(self, niche: Array, popularity: Array, rng: np.random.Generator) -> None:
        self.rng, self.order = rng, np.lexsort((niche, niche % len(_CONCEPTS)))
        self.niche, self.mass = niche[self.order], np.append(0, popularity[self.order].cumsum())

    def anywhere(self, n: int) -> Array:
        return self._between(np.zeros(n, int), np.full(n, len(self.order)))

    def near(self, niches: Array) -> Array:
        """An item of each niche, or one time in four, of the same topic."""
        size = self.niche.max() + 1
        keys, topic = (
            self.niche % len(_CONCEPTS) * size + self.niche,
            niches % len(_CONCEPTS) * size,
        )
        wide = self.rng.random(len(niches)) < 0.25
        first, last = topic + np.where(wide, 0, niches), topic + np.where(wide, size - 1, niches)
        return self._between(np.searchsorted(keys, first), np.searchsorted(keys, last, "right"))

    def _between(self, first: Array, last: Array) -> Array:
        spots = self.rng.uniform(self.mass[first], self.mass[last])
        return self.order[np.searchsorted(self.mass, spots, "right") - 1]


def _ids(kind: str, n: int) -> pd.Index:
    return pd.Index(
        [f"{kind}{number:0{len(str(n))}}" for number in range(n)], name=kind.replace("talk", "item")
    )


def _term(words: random.Random, niche: int, focus: float = 0.4) -> str:
    """A word of the niche, or else of its topic, of another topic, or of no topic."""
    place, topic = divmod(niche, len(_CONCEPTS))
    concepts, draw = _CONCEPTS[topic], words.random()
    if draw < focus:
        return words.choice(concepts[(2 * place + words.randrange(2) * (1 + place // 3)) % 6])
    if draw < focus + 0.3:
        return words.choice(
            words.choice(concepts if draw < focus + 0.2 else words.choice(_CONCEPTS))
        )
    return words.choice(phrases.GENERAL.split())


def _item(words: random.Random, niche: int) -> dict[str, str]:
    def filled(templates: list[str], focus: float) -> str:
        first = _term(words, niche, focus)
        while (second := _term(words, niche, focus)) == first:
            pass
        return words.choice(templates).format(first, second)

    speaker = random.Random(niche * 1000 + words.randrange(8))  # a niche has its regular speakers
    return {
        "title": filled(phrases.TITLES, 0.5),
        "description": f"{filled(phrases.DESCRIPTIONS, 0.4)} {filled(phrases.DESCRIPTIONS, 0.4)}",
        "speaker": (
            f"{speaker.choice(phrases.FIRST_NAMES.split())} "
            f"{speaker.choice(phrases.LAST_NAMES.split())}"
        ),
        "event": f"Forum{words.randrange(2015, 2023)}",
        "tags": ", ".join(dict.fromkeys(_term(words, niche) for _ in range(3))),
    }


def _opinion(words: random.Random, level: int) -> str:
    """Words for a sentiment from -2 to 2, now and then by negation or with an intensifier."""
    draw = words.random()
    if level == -1 and draw < 0.3:
        return f"not {words.choice(_OPINIONS[3])}"
    if level == 1 and draw < 0.1:
        return "not bad"
    if abs(level) == 2 and draw < 0.3:
        return f"{words.choice(['very', 'really'])} {words.choice(_OPINIONS[2 + level // 2])}"
    return words.choice(_OPINIONS[2 + level])


def _comment(words: random.Random, niche: int, sign: int) -> str:
    text = words.choice(phrases.COMMENTS).format(
        _term(words, niche), _opinion(words, sign * words.randint(1, 2))
    )
    return f"{text} {words.choice(phrases.ASIDES)}" if words.random() < 0.2 else text


def _reviews(
    words: random.Random, item_ids: pd.Index, items: Array, quality: Array
) -> tuple[pd.DataFrame, pd.DataFrame]:
    reviews, sentences = [], []
    for number, item in enumerate(items):
        mood, ratings = words.gauss(0.3, 0.7), []
        own = [
            (words.choice(phrases.ASIDES), "none", 0.0) for _ in range(words.choice([0, 1, 1, 2]))
        ]
        for aspect, merit in zip(phrases.ASPECTS, quality[item], strict=True):
            feeling = mood + merit + words.gauss(0, 0.8)
            remarks, felt = (
                _remarks(words, aspect, feeling) if words.random() < 0.85 else ([], feeling)
            )
            ratings.append(min(5, max(1, round(3 + felt + words.gauss(0, 0.3)))))
            own += remarks
        if not own or words.random() < 0.4:
            own.append((words.choice(phrases.ASIDES), "none", 0.0))
        reviews.append((item_ids[item], " ".join(text for text, *_ in own), *ratings))
        sentences += [(number, *each) for each in own]
    return (
        pd.DataFrame(reviews, columns=["item", "text", *phrases.ASPECTS]),
        pd.DataFrame(sentences, columns=["review", "sentence", "aspect", "weight"]),
    )


def _remarks(
    words: random.Random, aspect: str, feeling: float
) -> tuple[list[tuple[str, str, float]], float]:
    """Some sentences on an aspect with their weights, and the weighted mean of their sentiment."""
    kinds = [(phrases.REMARKS, 1.0)]
    kinds = [(phrases.FIRST_IMPRESSIONS, 0.2)] * (words.random() < 0.25) + kinds
    kinds += [(phrases.FOLLOW_UPS, 0.5)] * (words.random() < 0.35)
    kinds += [(phrases.VERDICTS, 3.0)] * (words.random() < 0.25)
    total, felt, remarks = sum(weight for _, weight in kinds), 0.0, []
    for templates, weight in kinds:
        level = min(2, max(-2, round(feeling + words.gauss(0, 0.4 / weight**0.5))))
        # One sentence in eight names no aspect, so that no model can be sure.
        noun = words.choice(phrases.ASPECTS[aspect].split("/")) if words.random() > 0.12 else "rest"
        remarks.append(
            (words.choice(templates).format(noun, _opinion(words, level)), aspect, weight / total)
        )
        felt += weight / total * level
    return remarks, felt
