"""Runs `approximations-bench`."""

import json
import subprocess
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def measure(bench: Path, data: Path, method: str, seeds: int, *more: int) -> list[Record]:
    command = [str(part) for part in (bench, data, method, seeds, *more)]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in printed.splitlines()]
