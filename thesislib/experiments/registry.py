"""Every study of the book, and how to run, store and check them."""

import json
from functools import partial

import pandas as pd

from thesislib.datasets import FEATURE_SETS, results
from thesislib.experiments import (
    articles,
    bags,
    comments,
    ratings,
    related_talks,
    segments,
    sentiment,
)
from thesislib.experiments.study import Run, Study

_BY_LABEL = ("macro-F1", "summary", "PR AUC")
# Tolerances are in each table's own units. They allow for other processors, on which a few
# near ties in a ranking fall the other way.
STUDIES = {
    "related_talks": Study(related_talks.related, tolerance=0.006),
    "related_talks_encoder": Study(related_talks.related_with_encoder, tolerance=0.006),
    "related_fields": Study(related_talks.fields, tolerance=0.006),
    "related_overlap": Study(related_talks.overlap, tolerance=0.01),
    "articles_warm": Study(articles.warm, tolerance=0.3),
    "articles_cold": Study(articles.cold, tolerance=0.3),
    "polarity": Study(sentiment.classifiers, n_splits=1),
    "recommend_instruments": Study(partial(comments.recommenders, "instruments"), tolerance=0.2),
    "recommend_foursquare": Study(partial(comments.recommenders, "foursquare"), tolerance=0.2),
    "recommend_citeulike": Study(partial(comments.recommenders, "citeulike"), tolerance=0.3),
    "leak_instruments": Study(partial(comments.leak, "instruments"), tolerance=0.05),
    "leak_foursquare": Study(partial(comments.leak, "foursquare"), tolerance=0.05),
    "comment_quantity": Study(comments.quantity, tolerance=0.2),
    **{f"bags_{name}": Study(partial(bags.tables, name), tolerance=0.1) for name in FEATURE_SETS},
    "rate_ted": Study(partial(ratings.rater, "ted_comments"), tolerance=0.08),
    "rate_ted_encoder": Study(ratings.rater_with_encoder, tolerance=0.08),
    "rate_lounges": Study(partial(ratings.rater, "lounges"), tolerance=0.04),
    "rate_spanish": Study(partial(ratings.rater, "ratebeer_es", language="es"), tolerance=0.1),
    "rate_emotions": Study(partial(ratings.rater, "emotions"), tolerance=0.1),
    "explain_deletion": Study(ratings.deletion, tolerance=0.05),
    "explain_sentences": Study(ratings.sentence_labels, tolerance=0.02),
    "segment_oposum": Study(segments.oposum, tolerance=1.5, jumpy=_BY_LABEL),
    "segment_oposum_encoder": Study(segments.oposum_with_encoder, tolerance=1.5, jumpy=_BY_LABEL),
    "segment_disapere": Study(segments.disapere, tolerance=1, jumpy=_BY_LABEL),
    "segment_lounges": Study(segments.lounges, tolerance=1, jumpy=_BY_LABEL),
    "segment_ratings": Study(segments.lounge_ratings, n_splits=3, tolerance=0.04),
}


def run_split(study: str, split: int, settings: dict | None = None) -> pd.DataFrame:
    """One split of a study, seeded by its number. Models with no ``settings`` are tuned."""
    run = Run(split, dict(settings or {}))
    table = pd.DataFrame(STUDIES[study].rows(run))
    own = [
        json.dumps(
            {
                name: each
                for name, each in run.settings.items()
                if name == model or name.startswith(f"{model}, ")
            }
        )
        for model in table["model"]
    ]
    return table.assign(split=split, seed=split, settings=own)


def check(study: str, split: int = 0) -> str:
    """Recompute one split with its stored settings, and fail unless it matches the stored rows."""
    stored = results(study).query("split == @split").reset_index(drop=True)
    settings = {
        name: each for cell in stored["settings"] for name, each in json.loads(cell).items()
    }
    tolerance, fresh = STUDIES[study].tolerance, run_split(study, split, settings)
    jumpy = list(STUDIES[study].jumpy)
    for table in (fresh, stored):
        table[jumpy] /= 4
    pd.testing.assert_frame_equal(
        fresh, stored, check_dtype=False, rtol=0, atol=tolerance, obj=f"The stale study {study}"
    )
    figures = stored.select_dtypes(float).columns
    drift = (fresh[figures] - stored[figures]).abs().mean().max()
    if drift > tolerance / 3:  # chance moves a few figures; a change of method moves them all
        raise AssertionError(f"The stale study {study} is off by {drift:.3g} on average.")
    wider = f" ({4 * tolerance:g} for {', '.join(jumpy)})" * bool(jumpy)
    return f"{study}: the {len(stored)} rows of split {split} match to within {tolerance}{wider}"
