"""Prints, as JSON, what ArviZ finds in a Zarr store. The tests in `arviz.rs` judge it."""

import json
import sys
import warnings
from typing import Any

import arviz
import xarray


def describe(array: xarray.Variable) -> dict[str, Any]:
    return {
        "dims": array.dims,
        "dtype": str(array.dtype),
        # As text, since JSON has no NaN.
        "values": [str(value) for value in array.values.ravel().tolist()],
    }


def main(store: str) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tree = xarray.open_datatree(store, engine="zarr").load()
    found: dict[str, Any] = {
        group: {name: describe(array) for name, array in node.variables.items()}
        for group, node in tree.children.items()
    }
    data = arviz.InferenceData.from_datatree(tree)
    if "posterior" in found:
        summary = arviz.summary(data, round_to="none")
        found["summary"] = {"names": list(summary.index), **summary.to_dict("list")}
        found["bfmi"] = arviz.bfmi(data).tolist()
    if "log_likelihood" in found:
        loo = arviz.loo(data, pointwise=True)
        found["loo"] = {
            "totals": [loo.elpd_loo, loo.se, loo.p_loo],
            "pointwise": loo.loo_i.values.tolist(),
            "pareto_k": loo.pareto_k.values.tolist(),
        }
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
