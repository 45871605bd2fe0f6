"""Sample with NUTS the posterior that nuts.go exported, and judge both with ArviZ.

Arguments: DIRECTORY WARMUP ITERATIONS SEED. With N(mean, variance), and for two sources s:

    x ~ N(A s + a, exp(-u))    u ~ N(b, 1/precision)
    s ~ N(0, exp(-v))          v ~ N(0, 1/precision)
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import arviz as az
import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer.hmc import HMCState, hmc
from numpyro.infer.util import initialize_model
from xarray import DataTree

SOURCES = 2
TRACED_ROWS = 256  # as in package mcmc

type Model = Callable[[jax.Array], None]
type Sites = dict[str, jax.Array]


def normal(name: str, shape: tuple[int, ...], sd: float | jax.Array = 1.0) -> jax.Array:
    return numpyro.sample(name, dist.Normal(jnp.zeros(shape), sd).to_event())


def sigmas(name: str, count: int, width: float, alpha: float) -> jax.Array:
    """Draw the sub-group sigmas of Neal's width::alpha."""
    precisions = dist.Gamma(jnp.full(count, alpha / 2), alpha / 2 * width**2)
    return numpyro.sample(name, precisions.to_event()) ** -0.5


def all_but_sources(rows: int, columns: int) -> tuple[jax.Array, jax.Array, jax.Array, jax.Array]:
    """Draw A, a, u and v. One cell says little of its variance neuron, so those are not centred."""
    weights = normal("A", (columns, SOURCES), sigmas("A_precision", SOURCES, 0.1, 0.5))
    u = normal("b", (columns,), 5) + sigmas("u_precision", columns, 0.7, 2) * normal("u_raw", (rows, columns))
    v = sigmas("v_precision", SOURCES, 0.7, 2) * normal("v_raw", (rows, SOURCES))
    return weights, normal("a", (columns,), 5), numpyro.deterministic("u", u), numpyro.deterministic("v", v)


def non_centred(x: jax.Array) -> None:
    weights, bias, u, v = all_but_sources(*x.shape)
    sources = jnp.exp(-v / 2) * normal("s_raw", v.shape)
    numpyro.sample("x", dist.Normal(sources @ weights.T + bias, jnp.exp(-u / 2)).to_event(), obs=x)


def collapsed(x: jax.Array) -> None:
    """Integrate the sources out. Their 2 x 2 posterior precision P is inverted by hand, which is fastest."""
    weights, bias, u, v = all_but_sources(*x.shape)
    first, second = weights.T
    noise, prior, centred = jnp.exp(u), jnp.exp(v), x - bias
    p11, p12, p22 = prior[:, 0] + noise @ first**2, noise @ (first * second), prior[:, 1] + noise @ second**2
    h1, h2 = (noise * centred) @ first, (noise * centred) @ second
    determinant = p11 * p22 - p12**2
    mode = jnp.stack([p22 * h1 - p12 * h2, p11 * h2 - p12 * h1], axis=1) / determinant[:, None]
    squares = jnp.sum(noise * (centred - mode @ weights.T) ** 2) + jnp.sum(prior * mode**2)
    numpyro.factor("x", (u.sum() + v.sum() - jnp.log(determinant).sum() - squares) / 2)


def sample(model: Model, x: jax.Array, warmup: int, iterations: int, seed: int) -> tuple[Sites, float]:
    """Run a chain on each device. Compiling is kept out of the time, which numpyro.infer.MCMC cannot do."""
    start_keys, keys = jax.random.split(jax.random.PRNGKey(seed), (2, jax.device_count()))
    start, potential, constrain, _ = initialize_model(start_keys, model, model_args=(x,))
    begin, advance = hmc(potential, algo="NUTS")

    def step(state: HMCState, _: None) -> tuple[HMCState, Sites]:
        state = advance(state)
        sites = constrain(state.z)
        return state, {"A": sites["A"], "u": sites["u"], "v": sites["v"], "divergent": state.diverging}

    def chain(position: Sites, key: jax.Array) -> Sites:
        _, draws = jax.lax.scan(step, begin(position, warmup, rng_key=key), length=warmup + iterations)
        return {name: values[warmup:] for name, values in draws.items()}

    compiled = jax.pmap(chain).lower(start.z, keys).compile()
    began = time.perf_counter()
    draws = jax.block_until_ready(compiled(start.z, keys))
    return draws, time.perf_counter() - began


def quantities(draws: Sites) -> dict[str, np.ndarray]:
    """Compute what hnfa.Trace describes, by chain and draw."""
    weights, u, v = (np.asarray(draws[name], dtype=float) for name in "Auv")
    rows, columns = u.shape[-2:]
    count = min(rows, TRACED_ROWS)
    traced = (2 * np.arange(count) + 1) * rows // (2 * count)
    u, v = u[..., traced, :], v[..., traced, :]
    typical = (weights * np.exp(-v.mean(-2, keepdims=True))) @ weights.mT
    typical += np.exp(-u.mean(-2, keepdims=True)) * np.eye(columns)
    kinds = {
        "spread": np.linalg.diagonal(typical) ** 0.5,
        "residual spread": np.linalg.diagonal(np.linalg.inv(typical)) ** -0.5,
        "volatility": np.std(np.log(np.exp(-u) + np.exp(-v) @ (weights**2).mT) / 2, axis=-2),
    }
    return {f"{kind} of x{i + 1}": values[..., i] for kind, values in kinds.items() for i in range(columns)}


def read(path: Path) -> DataTree:
    posterior = json.loads(path.read_text())["posterior"]
    return az.from_dict({"posterior": {name: np.array(draws, float) for name, draws in posterior.items()}})


def estimates(tree: DataTree, names: list[str]) -> list[dict[str, float]]:
    figures = {
        "mean": tree.posterior.mean(),
        "error": az.mcse(tree),
        "rhat": az.rhat(tree),
        "bulkess": az.ess(tree),
        "tailess": az.ess(tree, method="tail", prob=(0.05, 0.95)),  # Vehtari and others' quantiles
    }
    return [{figure: float(values[name]) for figure, values in figures.items()} for name in names]


def main(directory: Path, warmup: int, iterations: int, seed: int) -> None:
    traces = read(directory / "traces.json")
    parameters = read(directory / "draws.json").posterior
    numpyro.set_host_device_count(parameters.sizes["chain"])
    x = jnp.asarray(np.loadtxt(directory / "table.csv", delimiter=",", skiprows=1))
    names = (directory / "names.txt").read_text().splitlines()
    ours, theirs = estimates(traces, names), []
    for name, model in {"NUTS, non-centred": non_centred, "NUTS, sources integrated out": collapsed}.items():
        draws, seconds = sample(model, x, warmup, iterations, seed)
        judged = estimates(az.from_dict({"posterior": quantities(draws)}), names)
        theirs.append(
            {"name": name, "seconds": seconds, "divergent": int(draws["divergent"].sum()), "estimates": judged}
        )
    shapes = {name: values.shape for name, values in parameters.data_vars.items()}
    json.dump({"ours": ours, "theirs": theirs, "parameters": shapes}, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
