"""Times nested sampling against dynesty's static sampler, with its default settings.

The ratio is that of CPU time multiplied by the squared error, so it is the speed at equal error.
Each side's error is the greater of the one that it states and its root mean square distance, over
seeds, from the far more precise estimate of SMC.
"""

import argparse
import json
import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import Any

# Idle BLAS threads would add to dynesty's CPU time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import dynesty
import numpy as np
from ours import Record, measure
from scipy import special

Array = Any
# The dimension, the map from the unit cube to the prior, and the log likelihood.
Model = tuple[int, Callable[[Array], Array], Callable[[Array], Array]]
LN_ROOT_TAU = 0.5 * math.log(math.tau)


def eight_schools(data: Record) -> Model:
    y, sigma = np.array(data["y"]), np.array(data["sigma"])
    constant = -np.log(sigma).sum() - len(y) * LN_ROOT_TAU

    def prior(u: Array) -> Array:
        x = special.ndtri(u)
        x[0], x[1] = 5 * x[0], 5 * math.tan(0.5 * math.pi * u[1])
        return x

    def likelihood(x: Array) -> Array:
        z = (y - x[0] - x[1] * x[2:]) / sigma
        return constant - 0.5 * (z @ z)

    return 2 + len(y), prior, likelihood


def mixture(data: Record) -> Model:
    y = np.array(data["y"])

    def prior(u: Array) -> Array:
        # The two order statistics of a uniform pair, so that only one labelling is left.
        high = math.sqrt(u[1])
        x = 2 * special.ndtri([u[0] * high, high, 0.5 + 0.5 * u[2], 0.5 + 0.5 * u[3], 0.5])
        x[4] = special.betaincinv(5, 5, u[4])
        return x

    def likelihood(x: Array) -> Array:
        first = math.log(x[4] / x[2]) - 0.5 * ((y - x[0]) / x[2]) ** 2
        second = math.log((1 - x[4]) / x[3]) - 0.5 * ((y - x[1]) / x[3]) ** 2
        return np.logaddexp(first, second).sum() - len(y) * LN_ROOT_TAU

    return 5, prior, likelihood


def gp(data: Record) -> Model:
    counts, squares = np.array(data["k"]), np.subtract.outer(data["x"], data["x"]) ** 2.0
    jitter, constant = 1e-10 * np.eye(len(counts)), -special.gammaln(counts + 1).sum()

    def prior(u: Array) -> Array:
        x = special.ndtri(u)
        x[0], x[1] = special.gammaincinv(25, u[0]) / 4, 2 * special.ndtri(0.5 + 0.5 * u[1])
        return x

    def likelihood(x: Array) -> Array:
        f = np.linalg.cholesky(x[1] ** 2 * np.exp(squares / (-2 * x[0] ** 2)) + jitter) @ x[2:]
        return counts @ f - np.exp(f).sum() + constant

    return 2 + len(counts), prior, likelihood


# The live points keep dynesty's runs to a few minutes.
MODELS = {
    "eight_schools": (eight_schools, 500),
    "mixture": (mixture, 250),
    "gp": (gp, 250),
}


def peer(model: Model, live: int, seed: int) -> Record:
    dim, prior, likelihood = model
    start, rng = time.process_time(), np.random.default_rng(seed)
    sampler = dynesty.NestedSampler(likelihood, prior, dim, nlive=live, rstate=rng)
    sampler.run_nested(print_progress=False)
    seconds, results = time.process_time() - start, sampler.results
    return {"seconds": seconds, "evidence": [results.logz[-1], results.logzerr[-1]]}


def compare(name: str, arguments: argparse.Namespace) -> str:
    (build, live), data = MODELS[name], arguments.suite / f"data/{name}.json"
    model = build(json.loads(data.read_text()))
    truth = fmean(run["evidence"][0] for run in measure(arguments.bench, data, "smc", 2))
    sides = {
        "dynesty": [peer(model, live, seed) for seed in range(1, arguments.seeds + 1)],
        "ours": measure(arguments.bench, data, "nested", 4 * arguments.seeds, live),
    }
    line, costs = f"{name:14} SMC {truth:8.2f}", []
    for side, runs in sides.items():
        values, errors = zip(*(run["evidence"] for run in runs), strict=True)
        seconds = median(run["seconds"] for run in runs)
        stated, actual = fmean(errors), math.sqrt(fmean((x - truth) ** 2 for x in values))
        line += f"  {side} {fmean(values):8.2f} ± {stated:.3f}, off {actual:.3f}, {seconds:.3f} s"
        costs.append(seconds * max(stated, actual) ** 2)
    return f"{line}  ratio {costs[0] / costs[1]:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the built `approximations-bench`")
    parser.add_argument("suite", type=Path, help="the folder that has data/")
    parser.add_argument("--models", default=",".join(MODELS))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    for name in arguments.models.split(","):
        print(compare(name, arguments), flush=True)


if __name__ == "__main__":
    main()
