"""Runs in pystruct's own Python 3.6: times it on its letters, and hands the letters over."""

import json
import resource
import sys
import time

import numpy as np
from pystruct.datasets import load_letters
from pystruct.learners import FrankWolfeSSVM
from pystruct.models import ChainCRF

letters = load_letters()
x, y, folds = (
    np.array(letters["data"], object),
    np.array(letters["labels"], object),
    letters["folds"],
)
offsets = np.cumsum([0, *map(len, y)])
np.savez(sys.argv[1], x=np.vstack(x), y=np.concatenate(y), offsets=offsets, folds=folds)

times = []
for _ in range(2):
    start = time.perf_counter()
    model = FrankWolfeSSVM(ChainCRF(), C=0.1, max_iter=11, random_state=0).fit(
        x[folds == 1], y[folds == 1]
    )
    times.append(time.perf_counter() - start)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
    2**20 if sys.platform == "darwin" else 2**10
)
quality = 100 * model.score(x[folds != 1], y[folds != 1])
print(json.dumps({"seconds": min(times), "peak MB": round(peak), "quality": quality}))
