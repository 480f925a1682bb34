import numpy as np
import pandas as pd
import pytest
from scipy import stats

from thesislib.stats import bootstrap_means, fleiss_kappa, mean_interval, summarize


def test_interval_and_test_match_scipy():
    values = np.random.default_rng(0).normal(0.5, 1, 12)
    peer = stats.ttest_1samp(values, 0)
    assert mean_interval(values)[1:] == pytest.approx([*peer.confidence_interval(), peer.pvalue])


def test_bootstrap_spread_is_the_standard_error():
    values = np.random.default_rng(0).normal(size=400)
    assert bootstrap_means(values).std() == pytest.approx(stats.sem(values), rel=0.06)


def test_summarize_pairs_by_split_not_by_position():
    rows = [("a", 0, 1.0), ("a", 1, 5), ("a", 2, 9), ("b", 2, 10.5), ("b", 0, 2), ("b", 1, 6)]
    table = summarize(pd.DataFrame(rows, columns=["model", "split", "F"]), "F", versus="a")
    assert table.loc["b", "p"] == pytest.approx(stats.ttest_rel([2, 6, 10.5], [1, 5, 9]).pvalue)


def test_fleiss_kappa_by_hand():
    # Agreement is (1 + 1/3) / 2 and chance is (2/3)^2 + (1/3)^2. The lone judgement is ignored.
    kappa = fleiss_kappa([1, 1, 1, 2, 2, 2, 3], list("pppnnpn"))
    assert kappa == pytest.approx((2 / 3 - 5 / 9) / (1 - 5 / 9))
