from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thesislib.mir import APWeights, Bags
from thesislib.segment import (
    TEMPLATES,
    cross_fitted_features,
    diverse_labels,
    select_templates,
    summary_sentences,
    task_metrics,
    template_features,
    template_importance,
)


@given(st.integers(0, 999), st.integers(3, 5))
def test_assignments_match_brute_force(seed, n):
    scores, rows = np.random.default_rng(seed).random((n, 3)), np.arange(n)
    for required in ([1, 1, 1], [1, 0, 1]):
        allowed = [
            own for own in product(range(3), repeat=n) if set(np.flatnonzero(required)) <= set(own)
        ]
        assert tuple(diverse_labels(scores, np.array(required))) == max(
            allowed, key=lambda own: scores[rows, own].sum()
        )
    assert tuple(summary_sentences(scores)) == max(
        permutations(rows, 3), key=lambda own: scores[own, range(3)].sum()
    )


def test_short_reviews_are_unconstrained():
    scores = np.array([[0.6, 0.3, 0.1], [0.5, 0.1, 0.4]])
    assert diverse_labels(scores).tolist() == [0, 0]
    assert summary_sentences(scores).tolist() == [0, 0, 1]


def test_metrics_by_hand():
    scores = [np.array([[0.6, 0.1, 0.3], [0.7, 0.1, 0.2], [0.1, 0.8, 0.1]]), np.zeros((0, 3))]
    classes = np.array(["food", "none", "staff"], object)
    found = task_metrics(scores, classes, [["food", "staff", "unseen"], []])
    assert found.to_dict() == pytest.approx(
        {"accuracy": 100 / 3, "macro-F1": 200 / 9, "summary": 0, "PR AUC": 50, "ROC AUC": 50}
    )
    assert (
        task_metrics(scores, classes, [["staff", "food", "none"], []], diverse=True)["accuracy"]
        == 100
    )


@pytest.fixture(scope="module")
def rated():
    rng = np.random.default_rng(0)
    return [rng.random((n, 4)) for n in rng.integers(1, 4, 20)], rng.random((20, 2))


def test_templates_are_table_6_2(rated):
    model = APWeights().fit(*rated)
    bags = Bags.of(rated[0])
    for bag, found in zip(rated[0], bags.regroup(template_features(model, bags)), strict=True):
        sw, sp = (
            model.instance_weights([bag])[0],
            bag @ model.coef_ + model.intercept_ - model.mean_,
        )
        cw, cp = (
            (bag @ model.weight_coef_ + model.weight_intercept_).mean(axis=0),
            model.predict([bag])[0] - model.mean_,
        )
        for at in range(len(bag)):
            around = [
                [
                    own[at],
                    own[at - 1] if at else [0, 0],
                    own[at + 1] if at + 1 < len(bag) else [0, 0],
                ]
                for own in (sw, sp)
            ]
            np.testing.assert_allclose(found[at], [*around[0], cw, *around[1], cp], atol=1e-12)


def test_a_reviews_features_ignore_its_own_ratings(rated):
    bags, y = rated
    changed = y.copy()
    changed[0] = 9
    before, after = (cross_fitted_features(APWeights(), bags, own) for own in (y, changed))
    np.testing.assert_array_equal(before[: len(bags[0])], after[: len(bags[0])])
    assert not np.allclose(before, after)


def test_forward_selection():
    worth = dict.fromkeys(TEMPLATES, -1) | {"sw": 5, "cp": 2}
    tried = select_templates(lambda names: sum(worth[name] for name in names))
    assert tried["templates"][0] == ["sw", "cp"]
    assert len(tried) == 1 + 8 + 7 + 6
    assert template_importance(tried)[["sw", "cp"]].tolist() == [1, 1]
