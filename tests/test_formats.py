"""Files of each model format must open, whole, in every later release."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import thesislib
from thesislib import storage
from thesislib.arrays import dense
from thesislib.mir import AspectRater
from thesislib.recommend import Recommender, RelatedItems
from thesislib.segment import SegmentedRatings, Segmenter
from thesislib.text import RulePolarity, VectorSpace

FOLDER = Path(__file__).with_name("formats")
TEXTS = ["The pace was dreadful. The artwork was superb.", "Whales and reefs."]
BAGS = [[[1.0, 0, 2], [0, 1, 0]], [[0.5, 0.5, 1]]]


def behaviour(model):
    """Some numbers that depend on all of a model's state."""
    if isinstance(model, Recommender):
        found = [model.recommend(n=99)["score"], model.explain("user1", "talk2")["contribution"]]
    elif isinstance(model, RelatedItems):
        new = pd.DataFrame({"item": ["new"], "title": TEXTS[1:]})
        found = [model.similar()["score"], model.similar_to(new)["score"]]
    elif isinstance(model, AspectRater):
        found = [
            model.predict_interval(TEXTS, 0.5)[["rating", "low", "high"]],
            model.top_words(n=2),
        ]
    elif isinstance(model, Segmenter):
        found = model.predict_proba(TEXTS)
    elif isinstance(model, VectorSpace):
        found = [dense(model.transform(TEXTS))[:, :20]]
    elif isinstance(model, RulePolarity):
        found = [model(TEXTS)]
    elif hasattr(model, "predict_proba"):
        found = model.predict_proba(BAGS)
    else:
        found = [model.predict(TEXTS if isinstance(model, SegmentedRatings) else BAGS)]
    return np.concatenate([np.ravel(own) for own in found])


@pytest.mark.parametrize(
    ("version", "name"),
    [*((1, name) for name in sorted(set(storage._PACKAGES) - {"SentenceFeatures"})), (2, "Hybrid")],
)
def test_a_saved_model_gives_what_it_gave(version, name, tmp_path):
    with zipfile.ZipFile(FOLDER / f"{version}.zip") as archive:
        model = thesislib.load(archive.extract(f"{name}.model", tmp_path))
        expected = json.loads(archive.read(f"{name}.json"))
    assert type(model).__name__ == name
    np.testing.assert_allclose(behaviour(model), expected, atol=1e-4)
