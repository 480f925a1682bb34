import pandas as pd
import pytest

from thesislib.datasets import results
from thesislib.experiments import STUDIES, check, registry
from thesislib.experiments.related_talks import link_split
from thesislib.experiments.study import Study
from thesislib.text import encode


@pytest.mark.parametrize("study", STUDIES)
def test_every_study_has_all_its_splits_stored(study):
    sizes = results(study).groupby("split").size()
    assert sizes.index.tolist() == list(range(STUDIES[study].n_splits))
    assert sizes.nunique() == 1


@pytest.mark.parametrize(("column", "too_far"), [("F", 0.02), ("rare", 0.05)])
def test_a_stale_result_fails_its_check(monkeypatch, column, too_far):
    def rows(run):
        yield {"model": "a", "F": 0.5 + run.settings["a"]["k"], "rare": 0.5}

    monkeypatch.setitem(STUDIES, "toy", Study(rows, tolerance=0.01, jumpy=("rare",)))
    stored = registry.run_split("toy", 0, {"a": {"k": 1}})
    monkeypatch.setattr(registry, "results", lambda _: stored)
    stored["rare"] += 0.012
    assert "match" in check("toy")
    stored[column] += too_far
    with pytest.raises(AssertionError, match="stale"):
        check("toy")


def test_no_training_link_touches_a_test_talk(public_data):
    train, test = link_split(0)
    assert not pd.concat([train["item"], train["related"]]).isin(test["item"]).any()


@pytest.mark.parametrize("study", [name for name in STUDIES if name.endswith("_encoder")])
def test_results_with_the_encoder_are_current(study, public_data):
    try:
        encode(["a"], "minilm")
    except OSError as error:
        pytest.skip(f"the encoder cannot be downloaded: {error}")
    assert "match" in check(study)
