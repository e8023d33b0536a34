"""Times probity against CmdStan on six models, by the least bulk ESS per CPU second."""

import argparse
import json
import resource
import shutil
import statistics
import subprocess
from pathlib import Path
from typing import Any

import arviz
import numpy as np
import pandas as pd
import simulate

Record = dict[str, Any]
ROWS = (300, 3000)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def stan(model: str, data: Path, cmdstan: Path) -> Record:
    """Four default chains in turn, described as `others-bench` describes its own."""
    program = data.parent / model
    if not program.exists():
        shutil.copy(Path(__file__).parent / f"stan/{model}.stan", data.parent)
        subprocess.run(["make", "-C", cmdstan, program], check=True, capture_output=True)
    start, chains = children_seconds(), []
    for chain in range(1, 5):
        draws = data.with_suffix(".csv")
        options = f"id={chain} random seed=1 sample output file={draws} data file={data}"
        subprocess.run([program, *options.split()], check=True, capture_output=True)
        chains.append(pd.read_csv(draws, comment="#"))
    seconds, elements = children_seconds() - start, dict[str, list[list[float]]]()
    names = [name for name in chains[0].columns if not name.endswith("__")]
    for name in sorted(names, key=lambda name: [int(k) for k in name.split(".")[1:]]):
        x = np.array([chain[name] for chain in chains])
        described = [x.mean(), arviz.mcse(x), arviz.ess(x), arviz.rhat(x)]
        numbers = [v.item() for v in map(np.asarray, described)]
        elements.setdefault(name.split(".")[0], []).append(numbers)
    divergences = sum(int(chain["divergent__"].sum()) for chain in chains)
    return {"seconds": seconds, "divergences": divergences, "elements": elements}


def table(record: Record, like: Record) -> "np.ndarray[Any, Any]":
    """Mean, MCSE, ESS and R-hat of each element, in the order of `like`."""
    return np.array([row for name in like["elements"] for row in record["elements"][name]], float)


def report(peer: Record, runs: list[Record]) -> str:
    theirs = table(peer, peer)
    varies = theirs[:, 1] > 1e-12
    theirs, ours = theirs[varies], [table(run, peer)[varies] for run in runs]
    rate = statistics.median(t[:, 2].min() / r["seconds"] for t, r in zip(ours, runs, strict=True))
    peer_rate = theirs[:, 2].min() / peer["seconds"]
    gap = max((abs(t[:, 0] - theirs[:, 0]) / np.hypot(t[:, 1], theirs[:, 1])).max() for t in ours)
    return (
        f"{peer_rate:9.0f} {rate:9.0f} {rate / peer_rate:7.1f}"
        f"  R-hat {theirs[:, 3].max():.3f} {max(t[:, 3].max() for t in ours):.3f}"
        f"  divergences {peer['divergences']} {max(run['divergences'] for run in runs)}"
        f"  worst gap {gap:.1f} se"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the built others-bench")
    parser.add_argument("cmdstan", type=Path, help="a CmdStan folder")
    parser.add_argument("work", type=Path, help="a folder that keeps the data and Stan's results")
    parser.add_argument("models", nargs="*", default=list(simulate.MODELS))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    print("model       rows  Stan ESS/s  probity   ratio")
    for model in args.models:
        for rows in ROWS:
            data = args.work.resolve() / f"{model}-{rows}.json"
            data.write_text(json.dumps(simulate.data(model, rows)))
            kept = data.with_suffix(".result")
            if not kept.exists():
                kept.write_text(json.dumps(stan(model, data, args.cmdstan)))
            commands = [[args.bench, model, data, str(seed)] for seed in (1, 2, 3)]
            runs = [json.loads(subprocess.check_output(command)) for command in commands]
            print(f"{model:10} {rows:5} {report(json.loads(kept.read_text()), runs)}", flush=True)


if __name__ == "__main__":
    main()
