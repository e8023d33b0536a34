"""Times optimisation, Pathfinder and ADVI against CmdStan's with its default settings.

Times are CPU seconds, the least of several repeats, and medians over seeds. `whole` is that of a
process which reads the data and writes its result. `net` leaves out starting, reading and writing;
ours still includes preparing the data. An error is the root mean square, over the parameters, of
the errors in the mean and the sd, in posterior sds; for a mode, of its distance from the best that
Stan's BFGS finds with tolerances of 1e-14.
"""

import argparse
import csv
import json
import math
import resource
import subprocess
import tempfile
from pathlib import Path
from statistics import fmean, median, pstdev

from ours import Record, measure

METHODS = {
    "optimize": "optimize",
    "pathfinder": "pathfinder",
    "meanfield": "variational algorithm=meanfield",
    "fullrank": "variational algorithm=fullrank",
}
TOLERANCES = ("obj", "rel_obj", "grad", "rel_grad", "param")
EXACT = "optimize algorithm=bfgs " + " ".join(f"tol_{name}=1e-14" for name in TOLERANCES)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def least_seconds(command: list[str], repeats: int) -> float:
    times: list[float] = []
    while len(times) < repeats and sum(times) < 0.5:
        start = children_seconds()
        subprocess.run(command, capture_output=True, check=False)
        times.append(children_seconds() - start)
    return min(times)


def our_name(column: str) -> str:
    name, *index = column.split(".")
    return name + "".join(f"[{int(position) - 1}]" for position in index)


def stan(program: Path, data: Path, method: str, seed: int, repeats: int) -> Record:
    """One run; it has no moments if Stan gave up."""
    with tempfile.TemporaryDirectory() as folder:
        draws = Path(folder) / "draws.csv"
        digits = 17 if method.startswith("optimize") else 8
        options = f"random seed={seed} {method} output refresh=0 sig_figs={digits}".split()
        command = [str(program), *options, f"file={draws}", "data", f"file={data}"]
        seconds = least_seconds(command, repeats)
        lines = [line for line in draws.read_text().splitlines() if not line.startswith("#")]
    # The first row of ADVI's is its mean.
    rows = list(csv.DictReader(lines))[method.startswith("variational") :]
    columns = {name: [float(row[name]) for row in rows] for name in (rows[0] if rows else ())}
    moments = {our_name(name): [fmean(x), pstdev(x)] for name, x in columns.items()}
    return {"seconds": seconds, "moments": moments}


def error(run: Record, reference: Record, mode: Record | None) -> float:
    def square(name: str) -> float:
        (mean, sd), known = run["moments"][name], reference[name]
        gaps = [mean - mode[name][0]] if mode else [mean - known["mean"], sd - known["sd"]]
        return float((math.hypot(*gaps) / known["sd"]) ** 2)

    return math.sqrt(fmean(map(square, reference))) if run["moments"] else math.inf


def compare(model: str, method: str, arguments: argparse.Namespace) -> str:
    data, program = arguments.suite / f"data/{model}.json", arguments.programs / model
    reference = json.loads((arguments.suite / f"reference/{model}.json").read_text())["parameters"]
    is_mode = method == "optimize"
    tops = (stan(program, data, EXACT, seed, 1)["moments"] for seed in range(1, 9) if is_mode)
    mode = max(filter(None, tops), key=lambda top: top["lp__"][0], default=None)
    repeats, draws = (15, 1) if is_mode else (2, 1000)
    idle = f"sample algorithm=fixed_param num_warmup=0 num_samples={draws}"
    overhead = stan(program, data, idle, 1, 5 * repeats)["seconds"]
    seeds = range(1, arguments.seeds + 1)
    theirs = [stan(program, data, METHODS[method], seed, repeats) for seed in seeds]
    ours = measure(arguments.bench, data, method, arguments.seeds)
    with tempfile.TemporaryDirectory() as folder:
        saving = [str(arguments.bench), str(data), method, "--save", f"{folder}/draws.csv"]
        own_whole = least_seconds(saving, 5 * repeats)
    whole, own = (median(run["seconds"] for run in runs) for runs in (theirs, ours))
    errors = [median(error(run, reference, mode) for run in runs) for runs in (theirs, ours)]
    if errors[0] == math.inf:
        return f"{model:9}{method:11}Stan gave up; ours {1e3 * own:.2f} net, off {errors[1]:.2g}"
    return (
        f"{model:9}{method:11}{1e3 * whole:11.2f}{1e3 * own_whole:8.2f}{whole / own_whole:7.1f}"
        f"{1e3 * (whole - overhead):11.2f}{1e3 * own:8.2f}{(whole - overhead) / own:7.1f}"
        f"{errors[0]:10.2g}{errors[1]:10.2g}"
        f"{sum(bool(run['warnings']) for run in ours):7}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the built `approximations-bench`")
    parser.add_argument("suite", type=Path, help="the folder that has data/ and reference/")
    parser.add_argument("programs", type=Path, help="the folder of the built Stan programs")
    parser.add_argument("--models", default="wells,garch,radon,diamonds")
    parser.add_argument("--methods", default=",".join(METHODS))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    times = " whole Stan    ours  ratio   net Stan    ours  ratio"
    print(f"{'milliseconds':20}{times}  Stan off  ours off  warns")
    for method in arguments.methods.split(","):
        for model in arguments.models.split(","):
            print(compare(model, method, arguments), flush=True)


if __name__ == "__main__":
    main()
