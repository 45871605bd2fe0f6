"""Times scikit-learn's FastICA, with its defaults, on centred patches, and prints its features."""

import json
import sys
import time

import numpy as np
from sklearn.decomposition import FastICA
from threadpoolctl import threadpool_limits

path, seed, threads = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
patches = np.loadtxt(path, delimiter=",", skiprows=1)
with threadpool_limits(threads or None):
    began, used = time.perf_counter(), time.process_time()
    ica = FastICA(patches.shape[1] - 1, random_state=seed).fit(patches)
    seconds, cpu = time.perf_counter() - began, time.process_time() - used
json.dump({"seconds": seconds, "cpu": cpu, "features": ica.mixing_.T.tolist()}, sys.stdout)
