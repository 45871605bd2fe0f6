"""Time compiled gradient steps of the peers' NumPyro model. Arguments: TABLE UNITS STEPS."""

import json
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro.infer import SVI, TraceMeanField_ELBO, init_to_median
from numpyro.infer.autoguide import AutoNormal
from numpyro_hnfa import model

BLOCK = 100  # steps in one compiled call, so that Python's overhead does not count


def main(path: str, units: int, steps: int) -> None:
    table = jnp.asarray(np.loadtxt(path, delimiter=",", skiprows=1))
    guide = AutoNormal(model, init_loc_fn=init_to_median)
    svi = SVI(model, guide, numpyro.optim.ClippedAdam(0.01), TraceMeanField_ELBO(), x=table, units=units)
    state = svi.init(jax.random.key(0))
    block = jax.jit(lambda state: jax.lax.scan(lambda s, _: svi.stable_update(s), state, length=BLOCK))
    for _ in range(2):  # the second call compiles again if the first changed the state's weak types
        state, _ = jax.block_until_ready(block(state))
    seconds = []
    for _ in range(0, steps, BLOCK):
        start = time.perf_counter()
        state, _ = jax.block_until_ready(block(state))
        seconds.append((time.perf_counter() - start) / BLOCK)
    json.dump({"seconds": seconds, "version": numpyro.__version__}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
