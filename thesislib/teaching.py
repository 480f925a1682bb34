"""Seeds and self-checks for the book's assignments.

A check prints a verdict on each task and never the expected value. It tries a student's function
on many inputs, so that one which ignores an argument does not pass by luck.
"""

import zlib
from collections.abc import Callable, Mapping
from copy import deepcopy
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from thesislib.arrays import dense
from thesislib.mir import APWeights
from thesislib.recommend import (
    SANN,
    ContentBased,
    Feedback,
    ItemKNN,
    Recommender,
    compare,
    evaluate,
    split_by_user,
)
from thesislib.segment.inference import viterbi
from thesislib.text import TfIdf


def student_seed(name: str) -> int:
    """A seed that follows from a name or student number, however it is cased or spaced.

    >>> student_seed("Ada Lovelace") == student_seed(" ada  lovelace") != student_seed("Bo")
    True
    """
    return zlib.crc32("".join(name.casefold().split()).encode())


def self_check(task: str, answer: Any, expected: Any, tolerance: float = 1e-3) -> None:
    """Say whether an answer matches, without giving the expected value away.

    >>> self_check("a", None, 1), self_check("b", 2, 1), self_check("c", [1.0001], [1])
    a: not attempted yet
    b: not right yet
    c: correct
    (None, None, None)
    """
    print(f"{task}: {_verdict(answer, expected, tolerance)}")


def check_chapter_3(
    content_score: Callable[..., Any],
    best_f: float | None,
    feedback: Feedback,
    candidates: Mapping[str, Recommender],
) -> None:
    """Check Eq. 3.4, and the best F@5 on new items."""
    vectors, ids = TfIdf().fit_transform(feedback.fields["description"]), feedback.item_ids
    cosines, cases = dense(vectors[:10] @ vectors[10:30].T), []
    for k in (1, 3, 30):
        model = ContentBased(fields=["description"], k=k).fit(feedback)
        scores = model.recommend_from(ids[10:30], n=len(ids)).set_index("item")["score"]
        cases += [((row, k), scores[item]) for item, row in zip(ids[:10], cosines, strict=True)]
    _check_function(content_score, cases)
    self_check("Task 2", best_f, compare(candidates, feedback, "item", n=5)["F"].max())


def check_chapter_4(
    shrunk_cosine: Callable[..., Any], inflation: float | None, feedback: Feedback
) -> None:
    """Check Eq. 4.3, and how far a leak inflates MAF."""
    columns, cases = feedback.liked.toarray().T.astype(int), []
    most_liked = np.argsort(columns.sum(axis=1), kind="stable")[-5:]
    for shrinkage in (0, 7):
        model = ItemKNN(shrinkage=shrinkage, max_neighbours=len(columns)).fit(feedback)
        cases += [
            ((columns[i], columns[j], shrinkage), model.similarity_[i, j])
            for i, j in combinations(most_liked, 2)
        ]
    _check_function(shrunk_cosine, cases)
    kept, removed = (
        evaluate(SANN("sign", own_neighbour=True).fit(split.train), split).metrics["MAF"]
        for split in (split_by_user(feedback, leak_comments=keep) for keep in (True, False))
    )
    self_check("Task 2", inflation, kept / removed, tolerance=0.01)


def check_chapter_5(
    predict_bag: Callable[..., Any], test_mse: float | None, model: APWeights, bags: Any, y: Any
) -> None:
    """Check Eq. 5.9 and 5.10, and the error on some test bags."""
    cases = []
    # A fitted model seldom has a weight to clip, so these have some, and then all, below zero.
    for intercept in (10.0, 0.0, -100.0):
        varied = deepcopy(model)
        varied.weight_coef_ = np.random.default_rng(0).normal(size=model.weight_coef_.shape)
        varied.weight_intercept_ = np.array([intercept])
        given = model.coef_[:, 0], model.intercept_[0], varied.weight_coef_[:, 0], intercept
        guesses = varied.predict(bags)
        cases += [((bag, *given), guess) for bag, guess in zip(bags, guesses, strict=True)]
    _check_function(predict_bag, cases)
    self_check("Task 2", test_mse, np.mean((model.predict(bags) - y) ** 2), tolerance=0.006)


def check_chapter_6(best_path: Callable[..., Any], baseline: float | None, labels: Any) -> None:
    """Check Viterbi's algorithm, and the share of the commonest label."""
    rng = np.random.default_rng(sum(map(len, labels)))
    # The chapter's example, where the best path is not the best label of each sentence.
    chains = [(np.log([[4, 1], [1, 2]]), np.log([[3, 1], [1, 3]]))]
    for length, n_labels in product((1, 2, 8), (2, 4)):  # short, so that brute force ends too
        unary, moves = rng.normal(size=(length, n_labels)), rng.normal(size=(n_labels, n_labels))
        chains += [(unary, moves), (unary, 3 * moves)]
    _check_function(best_path, [(chain, viterbi(*chain)) for chain in chains])
    shares = pd.Series(np.concatenate(labels)).value_counts(normalize=True)
    self_check("Task 2", baseline, 100 * shares.max(), tolerance=0.1)


def _verdict(answer: Any, expected: Any, tolerance: float) -> str:
    if answer is None:
        return "not attempted yet"
    if np.shape(answer) != np.shape(expected):
        return f"should have shape {np.shape(expected)}, not {np.shape(answer)}"
    if np.allclose(answer, expected, 0, tolerance):
        return "correct"
    if any(np.allclose(np.multiply(answer, by), expected, 0.01, 0) for by in (100, 0.01)):
        return "out by a factor of 100: a fraction, or a percentage?"
    return "not right yet"


def _check_function(function: Callable[..., Any], cases: list[tuple[tuple, Any]]) -> None:
    # Copies, since a right answer may well sort or add in place.
    verdicts = (_verdict(function(*deepcopy(given)), wanted, 1e-3) for given, wanted in cases)
    print("Task 1:", next((each for each in verdicts if each != "correct"), "correct"))
