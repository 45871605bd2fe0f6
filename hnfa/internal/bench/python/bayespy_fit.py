"""Time and score the peers' BayesPy model on one masked table. Arguments: NAME LIMIT."""

import impute_peers  # first, because it sets BLAS's threads before NumPy loads

# isort: split
import json
import sys
import time

import bayespy  # here, so that importing it is not timed
import numpy as np
from threadpoolctl import threadpool_info


def main(name: str, limit: float) -> None:
    truth, masked = impute_peers.load(name)
    start = time.perf_counter()
    predictive, note = impute_peers.bayespy(masked, cap=limit)
    seconds = time.perf_counter() - start
    nlpd = impute_peers.score(predictive, truth, np.isnan(masked) & ~np.isnan(truth))["nlpd"]
    kernels = ", ".join(sorted({pool["architecture"] for pool in threadpool_info() if "architecture" in pool}))
    result = {"seconds": seconds, "nlpd": nlpd, "note": note, "version": bayespy.__version__, "kernels": kernels}
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
