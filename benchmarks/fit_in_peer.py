"""python fit_in_peer.py PEER DATA.csv FORMULA: print the CPU seconds and log-likelihood of a REML fit, as JSON.

PEER is "glmm" or "lme-python". This does not import xclass, so it can run in any Python that has the peer.
"""

import json
import sys
import time
from functools import partial

import pandas as pd


def main(peer: str, path: str, formula: str) -> None:
    data = pd.read_csv(path)
    labels = data.select_dtypes("integer").columns
    if peer == "glmm":
        import glmm

        data = data.astype(dict.fromkeys(labels, "category"))
        fit = partial(glmm.fit, data, formula, "gaussian", satterthwaite=False, anova_test="Wald")
    else:
        import lme_python
        import polars

        fit = partial(lme_python.lmer, formula, polars.from_pandas(data.astype(dict.fromkeys(labels, str))), reml=True)
    seconds: list[float] = []
    while len(seconds) < 3 and sum(seconds) < 2:  # a fast fit is repeated, and the least time counts
        start = time.process_time()
        result = fit()
        seconds.append(time.process_time() - start)
    print(json.dumps({"seconds": min(seconds), "loglik": result.loglik if peer == "glmm" else result.log_likelihood}))


if __name__ == "__main__":
    main(*sys.argv[1:])
