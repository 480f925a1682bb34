"""Chapter 4: polarity classifiers against people's labels (Table 4.3)."""

from collections.abc import Iterator

import numpy as np
from sklearn import metrics

from thesislib.arrays import Array
from thesislib.datasets import load_mpqa, load_ted_judgements, load_thesis_features
from thesislib.experiments.study import Row, Run
from thesislib.stats import fleiss_kappa
from thesislib.text import RulePolarity


def _labelled_sets() -> Iterator[tuple[str, list[str], Array]]:
    """Texts with a clear majority for positive or negative, and whether it is positive."""
    for kind, judged in load_ted_judgements().groupby("kind"):
        modes = judged.groupby("text")["label"].agg(lambda labels: "".join(labels.mode()))
        clear = modes[modes.isin(["p", "n"])]
        yield f"Study 1 {kind}s", clear.index.tolist(), (clear == "p").to_numpy()
    comments = load_thesis_features("ted_comments")
    stars = np.round(5 * comments.ratings[:, 0])
    texts = [
        " ".join(own)
        for own, star in zip(comments.sentences or [], stars, strict=True)
        if star != 3
    ]
    yield "Study 2 comments", texts, stars[stars != 3] > 3


def _measures(positive: Array, scores: Array) -> Row:
    # Each class weighs half, which is the thesis's balanced set without throwing labels away.
    said, weights = scores > 0, 1 / np.bincount(positive)[positive.astype(int)]
    precision, recall, f, _ = metrics.precision_recall_fscore_support(
        positive, said, average="binary", sample_weight=weights
    )
    return {
        "precision": precision,
        "recall": recall,
        "F": f,
        "kappa": fleiss_kappa(np.tile(np.arange(len(said)), 2), np.concatenate([positive, said])),
        "balanced accuracy": metrics.balanced_accuracy_score(positive, said),
        "AUC": metrics.roc_auc_score(positive, scores),
    }


def classifiers(run: Run) -> Iterator[Row]:
    """Each classifier on each labelled set, with 95% bootstrap intervals. Zero is not positive."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader, rng = SentimentIntensityAnalyzer(), np.random.default_rng(run.split)
    for name, texts, positive in _labelled_sets():
        scores = {
            "VADER": np.array([vader.polarity_scores(text)["compound"] for text in texts]),
            "random": rng.choice([-1, 1], len(texts)),
            "rules with MPQA": RulePolarity(load_mpqa(), negative_weight=1)(texts),
            "polarity": RulePolarity()(texts),
        }
        samples = rng.integers(len(texts), size=(400, len(texts)))
        areas = {
            model: np.array([metrics.roc_auc_score(positive[at], own[at]) for at in samples])
            for model, own in scores.items()
        }
        for model, own in scores.items():
            right, truth = ((own > 0) == positive)[samples], positive[samples]
            balanced = (right.mean(axis=1, where=truth) + right.mean(axis=1, where=~truth)) / 2
            row = {"set": name, "model": model, "texts": len(texts)} | _measures(positive, own)
            row["accuracy low"], row["accuracy high"] = np.quantile(balanced, [0.025, 0.975])
            gain = np.quantile(areas[model] - areas["VADER"], [0.025, 0.975])
            yield row | {"AUC over VADER low": gain[0], "AUC over VADER high": gain[1]}
