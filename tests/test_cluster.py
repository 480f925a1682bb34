import joblib
import pandas as pd
from distributed import Client

from thesislib.recommend import SANN, ItemKNN, compare, folds_by_user, grid_search


def test_a_dask_cluster_gives_the_local_results(community):
    def work(n_jobs):
        grid = grid_search(
            ItemKNN(),
            {"k": [2, 5], "shrinkage": [1, 10]},
            folds_by_user(community.feedback, 2),
            n_jobs=n_jobs,
        )
        table = compare(
            {"nn": ItemKNN(), "sann": SANN()}, community.feedback, n_splits=2, n_jobs=n_jobs
        )
        return grid, table.drop(columns=["fit_seconds", "rank_seconds"])

    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        with joblib.parallel_config(backend="dask"):
            remote = work(-1)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    for there, here in zip(remote, work(None), strict=True):
        pd.testing.assert_frame_equal(there, here)
