"""Prints the table of docs/performance.md from runs on one machine."""

import argparse
import json
import math
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def run(bench: Path, *arguments: str | Path) -> list[Record]:
    output = subprocess.run(
        [bench, *arguments], stdout=subprocess.PIPE, text=True, check=False
    ).stdout
    return [json.loads(line) for line in output.splitlines()]


def median_rates(records: list[Record], key: str) -> dict[str, float]:
    rates = defaultdict(list)
    for record in records:
        rates[record[key]].append(record.get("min_ess_per_cpu_s", 0.0))
    return {name: statistics.median(values) for name, values in rates.items()}


def baseline_nanoseconds(baseline: Path, suite: Path, model: str) -> str:
    """The hand-written gradient's time, where there is one."""
    result = subprocess.run(
        [baseline, suite / "data", model], capture_output=True, text=True, check=False
    )
    times = [float(line.split()[2]) for line in result.stdout.splitlines()[1:]]
    return f"{min(times):,.0f}" if times else ""


def rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}" if number < 1e3 else f"{float(f'{number:.3g}'):,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the built suite-bench")
    parser.add_argument("suite", type=Path, help="the suite's folder")
    parser.add_argument("baseline", type=Path, help="the suite's built baseline")
    parser.add_argument("peers", type=Path, help="the file that the suite's peers/run.py wrote")
    args = parser.parse_args()
    peers = json.loads(args.peers.read_text())["results"]
    runs = run(args.bench, "sample", args.suite, "3")
    ours = median_rates(runs, "model")
    columns = "Model, ESS/s, Best peer, Its ESS/s, Ratio, Gradients/ESS, Loops, Arrays, By hand"
    print(f"| {columns.replace(',', ' |')} |\n|---|--:|---|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for model, rate in ours.items():
        rates = median_rates([record for record in peers if record["model"] == model], "peer")
        best = max(rates, key=rates.__getitem__)
        ratios.append(rate / rates[best])
        [times] = run(args.bench, "gradient", args.suite, "1", model)
        effort = statistics.median(
            r["gradients"] / r["min_ess"] for r in runs if r["model"] == model
        )
        print(
            f"| `{model}` | {rounded(rate)} | {best} | {rounded(rates[best])} "
            f"| {rounded(ratios[-1])} | {rounded(effort)} "
            f"| {times['loops_ns']:,.0f} | {times['arrays_ns']:,.0f} "
            f"| {baseline_nanoseconds(args.baseline, args.suite, model)} |"
        )
    print(f"\nGeometric mean: {math.exp(statistics.mean(map(math.log, ratios))):.0f}")


if __name__ == "__main__":
    main()
