"""Times summary and LOO in probity and in the installed ArviZ, on the same draws.

Usage: `python benches/arviz/compare.py [VARIABLES ...]`. Times are CPU time over all threads.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import arviz
import xarray

REPEATS = 5
# A task that has taken this many seconds is not repeated further.
BUDGET = 10.0


def seconds(task: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < BUDGET:
        start = time.process_time()
        task()
        times.append(time.process_time() - start)
    return min(times)


def run_probity(variables: int) -> tuple[dict[str, float], Any]:
    """Returns probity's figures, and its draws in memory as ArviZ takes them."""
    manifest = Path(__file__).with_name("Cargo.toml")
    with tempfile.TemporaryDirectory() as folder:
        store = f"{folder}/fit.zarr"
        command = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(manifest)]
        figures = json.loads(subprocess.check_output([*command, str(variables), store]))
        tree = xarray.open_datatree(store, engine="zarr").load()
    is_old = arviz.__version__.startswith("0.")
    return figures, arviz.InferenceData.from_datatree(tree) if is_old else tree


def compare(variables: int) -> None:
    ours, data = run_probity(variables)
    loo = arviz.loo(data)
    elpd = loo["elpd_loo"] if arviz.__version__.startswith("0.") else loo.elpd
    if not math.isclose(elpd, ours["elpd"], rel_tol=1e-3):
        sys.exit(f"the estimates differ: elpd {ours['elpd']} against ArviZ's {elpd}")
    summary_time = seconds(lambda: arviz.summary(data))
    loo_time = seconds(lambda: arviz.loo(data))
    known_efficiency_time = seconds(lambda: arviz.loo(data, reff=1 / 3))
    for task, own, theirs in [
        ("summary", ours["summary"], summary_time),
        ("LOO", ours["loo"], loo_time),
        ("LOO, given `r_eff`", ours["loo_given"], known_efficiency_time),
    ]:
        cells = f"{variables} | {task} | {own * 1e3:.2f} | {theirs * 1e3:.1f} | {theirs / own:.1f}"
        print(f"| {cells} |", flush=True)


def main() -> None:
    warnings.simplefilter("ignore")
    print(f"ArviZ {arviz.__version__}, {'with' if find_spec('numba') else 'without'} Numba\n")
    print("| Variables | Task | probity, ms | ArviZ, ms | Ratio |\n|---|---|---|---|---|")
    for variables in sys.argv[1:] or ["10", "4000"]:
        compare(int(variables))


if __name__ == "__main__":
    main()
