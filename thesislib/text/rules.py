"""The rule-based polarity classifier of Section 4.3."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, TypeAlias

import numba
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from thesislib.arrays import Array, map_threads
from thesislib.text.lexicon import default_lexicon
from thesislib.text.tokens import WORD, Tokens, as_texts, normalize

Classifier: TypeAlias = Callable[[list[str]], Any]

_PLAIN, _NEGATOR, _SHIFTER, _CONTRAST, _MODAL, _PAUSE, _END, _QUESTION, _SYMBOL = range(9)
_ROLES = {
    word: role
    for role, words in {
        _NEGATOR: "not no never none nobody nothing neither nor nowhere cannot without dont doesnt "
        "didnt isnt wasnt arent werent cant couldnt wont wouldnt shouldnt aint",
        _SHIFTER: "hardly barely scarcely rarely seldom less least lack lacks lacking fails failed",
        _CONTRAST: "but however yet",
        _MODAL: "if would could should might unless supposed supposedly expected hoping hoped",
        _PAUSE: ", ; : ( ) —",
        _END: ". !",
        _QUESTION: "?",
    }.items()
    for word in words.split()
}
_INTENSITY = dict.fromkeys(
    """very really so extremely absolutely truly totally utterly completely incredibly highly
    deeply especially exceptionally super most such simply thoroughly too""".split(),  # noqa: SIM905
    1.5,
) | dict.fromkeys(["slightly", "somewhat", "fairly", "kinda", "mildly", "bit", "little"], 0.6)
_RULE_NAMES = ["negation", "shifter", "intensifier", "contrast", "hypothetical", "question"]
_TOKEN = re.compile(rf"https?://\S+|\d+(?:[.,]\d+)+|{WORD}|[:;=]-?[()dp](?![a-z])|[^\w\s]")


class RulePolarity(BaseEstimator):
    """Sentiment from a lexicon and rules of context, with a trace of every decision.

    A polar word takes its value from the lexicon. Then, within its clause, a *negation* in the four
    words before reverses it, a *shifter* such as "hardly" reverses and weakens it, an
    *intensifier* scales it, and a *hypothetical* such as "would" weakens praise. What comes before
    a *contrast* ("but") counts less, and praise in a *question* counts less. A text's
    score is the sum of its sentences' scores, each divided by its number of words. Case is ignored.

    Parameters
    ----------
    lexicon : mapping of str to float, optional
        Words, two-word phrases and emoticons. See :func:`read_mpqa` for the thesis's.
    negative_weight : float
        Negative values are multiplied by this, because people praise more readily than they blame.

    Examples
    --------
    >>> rules = RulePolarity({"good": 2.0}, negative_weight=1)
    >>> rules(["A very good talk.", "Not good."])
    array([ 0.75, -0.75])
    """

    def __init__(
        self,
        lexicon: Mapping[str, float] | None = None,
        negative_weight: float = 1.5,
    ) -> None:
        self.lexicon = lexicon
        self.negative_weight = negative_weight

    def __call__(self, texts: Iterable[Any]) -> Array:
        """One signed number a text: positive for praise, 0 for no opinion."""
        checked = as_texts(texts)
        batches = [checked[start : start + 50_000] for start in range(0, len(checked) or 1, 50_000)]
        return np.concatenate(map_threads(lambda batch: self._apply(batch)[1], batches))

    def trace(self, text: str) -> pd.DataFrame:
        """A row for each word that counted. ``contribution`` sums to the text's score.

        ``prior`` is the lexicon's value and ``value`` the one after the ``rules``. The values of
        a sentence sum to its raw score.
        """
        tokens, _, (prior, value, share, sentence, rules, paired) = self._apply([text])
        words = tokens.lists()[0]
        rows = [
            (
                sentence[at],
                " ".join(words[at : at + 1 + paired[at]]),
                prior[at],
                ", ".join(name for bit, name in enumerate(_RULE_NAMES) if rules[at] >> bit & 1),
                value[at],
                share[at],
            )
            for at in np.flatnonzero(value)
        ]
        columns = ["sentence", "word", "prior", "rules", "value", "contribution"]
        return pd.DataFrame(rows, columns=columns)

    def set_params(self, **params: Any) -> "RulePolarity":
        self.__dict__.pop("_entries", None)
        return super().set_params(**params)

    @cached_property
    def _entries(self) -> tuple[dict[str, float], dict[tuple[str, ...], float]]:
        """The lexicon's single tokens, and its pairs of words."""
        given = default_lexicon() if self.lexicon is None else self.lexicon
        singles, pairs = {}, {}
        for entry, value in given.items():
            parts = re.split(r"(?<=\w)[ -](?=\w)", normalize(entry))
            if len(parts) == 2:
                pairs[tuple(parts)] = float(value)
            else:
                singles[normalize(entry)] = float(value)
        return singles, pairs

    def _apply(self, texts: list[str]) -> tuple[Tokens, Array, tuple[Array, ...]]:
        singles, pairs = self._entries

        def split(chunk: str) -> list[str]:
            if chunk.isascii() and chunk.isalpha():  # most are, and need no more than this
                return [chunk.lower()]
            return [
                token
                for part in normalize(chunk).split()
                for token in ([part] if part in singles else _TOKEN.findall(part))
                if token not in "-\"'"
            ]

        tokens = Tokens.split(texts).refine(split)
        words, ids = tokens.vocabulary, tokens.ids
        prior = np.array([singles.get(word, 0.0) for word in words])[ids]
        role = np.array([_role(word) for word in words], np.int8)[ids]
        intensity = np.array([_INTENSITY.get(word, 1.0) for word in words])[ids]
        paired = _mark_phrases(tokens, pairs, prior, role)
        negative = float(self.negative_weight)
        scores, *details = _score(tokens.offsets, prior, role, intensity, negative)
        return tokens, scores, (prior, *details, paired)


def _role(word: str) -> int:
    if word.endswith("n't"):
        return _NEGATOR
    return _ROLES.get(word, _PLAIN if word[0].isalnum() else _SYMBOL)


def _mark_phrases(
    tokens: Tokens, pairs: dict[tuple[str, ...], float], prior: Array, role: Array
) -> Array:
    """Give each phrase's value to its first word, and strip both words of their own meanings."""
    number = {word: at for at, word in enumerate(tokens.vocabulary)}
    known = {
        number[first] * len(number) + number[second]: value
        for (first, second), value in pairs.items()
        if first in number and second in number
    }
    keys = tokens.ids[:-1].astype(np.int64) * len(number) + tokens.ids[1:]
    found = pd.Index(list(known), dtype=np.int64).get_indexer(keys)
    starts = np.flatnonzero(found >= 0)
    starts = starts[~np.isin(starts + 1, tokens.offsets)]
    prior[starts + 1], role[starts], role[starts + 1] = 0, _PLAIN, _PLAIN
    prior[starts] = np.array(list(known.values()))[found[starts]]
    paired = np.zeros(len(prior), np.int8)
    paired[starts] = 1
    return paired


@numba.njit(cache=True, nogil=True)
def _score(
    offsets: Array, prior: Array, role: Array, intensity: Array, negative: float
) -> tuple[Array, Array, Array, Array, Array]:
    scores, value, share = np.zeros(len(offsets) - 1), np.zeros(len(prior)), np.zeros(len(prior))
    sentence, rules = np.zeros(len(prior), np.int32), np.zeros(len(prior), np.int8)
    for text in range(len(scores)):
        start, end, number = offsets[text], offsets[text + 1], 0
        while start < end:
            stop, words, contrast, question = start, 0, -1, False
            while stop < end and role[stop] != _END and role[stop] != _QUESTION:
                words += role[stop] < _PAUSE
                contrast = stop if role[stop] == _CONTRAST else contrast
                stop += 1
            while stop < end and (role[stop] == _END or role[stop] == _QUESTION):
                question |= role[stop] == _QUESTION
                stop += 1
            for at in range(start, stop):
                if prior[at] == 0 and role[at] != _NEGATOR:
                    continue
                own, applied = _in_clause(at, start, stop, prior, role, intensity)
                if at < contrast:
                    own, applied = own * 0.5, applied | 8
                if question and own > 0:
                    own, applied = own * 0.25, applied | 32
                value[at] = own * negative if own < 0 else own
                share[at] = value[at] / max(words, 1)
                sentence[at], rules[at] = number, applied
                scores[text] += share[at]
            start, number = stop, number + 1
    return scores, value, share, sentence, rules


@numba.njit(cache=True, nogil=True)
def _in_clause(
    at: int, start: int, stop: int, prior: Array, role: Array, intensity: Array
) -> tuple[float, int]:
    """A word's value after the rules of its clause, and a bit for each rule that applied."""
    if role[at] == _NEGATOR:
        for later in range(at + 1, min(at + 5, stop)):
            if _ends_scope(role[later]):
                break
            if prior[later] != 0:
                return 0.0, 0
        return -0.6, 1  # a denial with no polar word to reverse, as in "it does not fit"
    own, applied = prior[at], 0
    if role[at] == _SYMBOL:
        return own, applied
    for before in range(at - 1, max(start, at - 4) - 1, -1):
        if _ends_scope(role[before]):
            break
        if role[before] == _NEGATOR and not applied & 1:
            own, applied = own * (-0.75 if own > 0 else -0.4), applied | 1
        elif role[before] == _SHIFTER and at - before <= 3:
            own, applied = own * -0.5, applied | 2
        elif intensity[before] != 1 and at - before <= 2:
            own, applied = own * intensity[before], applied | 4
        elif role[before] == _MODAL and own > 0:
            own, applied = own * 0.25, applied | 16
    return own, applied


@numba.njit(cache=True, nogil=True)
def _ends_scope(role: int) -> bool:
    return role in (_CONTRAST, _PAUSE)


@cache
def _default_rules() -> RulePolarity:
    return RulePolarity()


def polarity(texts: Iterable[Any], classifier: Classifier | None = None) -> Array:
    """One signed number a text: positive for praise, negative for blame, 0 for neither.

    The default classifier is :class:`RulePolarity`, which knows English only. Any function from a
    list of texts to as many numbers can take its place.

    >>> np.sign(polarity(["What a great talk!", "It was not helpful.", "It is on Monday."]))
    array([ 1., -1.,  0.])
    """
    checked = as_texts(texts)
    scores = np.asarray((_default_rules() if classifier is None else classifier)(checked), float)
    if scores.shape != (len(checked),):
        raise ValueError(
            f"The classifier must return one finite number for each of the {len(checked)} texts; "
            f"its result has shape {scores.shape}."
        )
    for row in np.flatnonzero(~np.isfinite(scores))[:1]:
        raise ValueError(f"The classifier gave {scores[row]} for text {row}, not a finite number.")
    return scores
