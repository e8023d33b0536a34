"""Seeded data for each model, with `n` rows, in Stan's JSON format."""

from collections.abc import Callable
from typing import Any

import numpy as np

Data = dict[str, Any]


def crossed(rng: np.random.Generator, n: int) -> Data:
    sizes = {"G": n // 20, "H": 7 + n // 100}
    g, h = (rng.integers(size, size=n) for size in sizes.values())
    a, b, x = rng.normal(0, 0.6, sizes["G"]), rng.normal(0, 0.4, sizes["H"]), rng.normal(size=n)
    mean = np.exp(1.5 + a[g] + b[h] + 0.3 * x)
    return sizes | {"g": g + 1, "h": h + 1, "x": x, "y": rng.negative_binomial(4, 4 / (4 + mean))}


def ordinal(rng: np.random.Generator, n: int) -> Data:
    x = rng.normal(size=(n, 5))
    latent = x @ [1.0, -0.5, 0.3, 0.0, 0.8] + rng.logistic(size=n)
    return {"p": 5, "K": 5, "x": x, "y": np.searchsorted([-2.0, -0.5, 0.5, 1.5], latent) + 1}


def volatility(rng: np.random.Generator, n: int) -> Data:
    h = np.zeros(n)
    for t in range(1, n):
        h[t] = 0.93 * h[t - 1] + 0.3 * rng.normal()
    return {"y": rng.normal(0, np.exp((h - 1) / 2))}


def softmax(rng: np.random.Generator, n: int) -> Data:
    x = rng.normal(size=(n, 5))
    utility = x @ rng.normal(0, 0.7, (5, 4)) + rng.gumbel(size=(n, 4))
    return {"p": 5, "K": 4, "x": x, "y": utility.argmax(axis=1) + 1}


def survival(rng: np.random.Generator, n: int) -> Data:
    x = rng.normal(size=(n, 4))
    event = np.exp(1 + x @ [0.5, -0.3, 0.0, 0.2]) * rng.weibull(1.4, n)
    end = rng.uniform(1, 8, n)
    return {"p": 4, "x": x, "time": np.minimum(event, end), "censored": (end < event).astype(int)}


def slopes(rng: np.random.Generator, n: int) -> Data:
    groups = n // 15
    effect = rng.multivariate_normal([1.0, 0.5], [[1.0, 0.25], [0.25, 0.25]], groups)
    g, x = rng.integers(groups, size=n), rng.normal(size=n)
    return {"G": groups, "g": g + 1, "x": x, "y": rng.normal(effect[g, 0] + effect[g, 1] * x)}


MODELS: dict[str, Callable[[np.random.Generator, int], Data]] = {
    model.__name__: model for model in (crossed, ordinal, volatility, softmax, survival, slopes)
}


def data(model: str, n: int) -> Data:
    values = MODELS[model](np.random.default_rng(n), n) | {"n": n}
    return {name: np.asarray(value).tolist() for name, value in values.items()}
