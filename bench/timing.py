"""Times a run of tmorph against a Python baseline, each in a process of its own that prints JSON."""

import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mebibytes: float
    printed: dict[str, Any]


def measure(*command: str | Path, **environment: str) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 2**20, json.loads(printed))


def measure_baseline(*arguments: str | Path) -> Run:
    """The script prints its own times, which leave out starting Python."""
    run = measure(sys.executable, *arguments)
    run.seconds, run.cpu_seconds = run.printed["seconds"], run.printed["cpu_seconds"]
    return run


def report(label: str, found: list[float]) -> None:
    print(f"    {label:24} {statistics.median(found):8.2f} ({min(found):.2f} to {max(found):.2f})", flush=True)


def report_pairs(pairs: list[tuple[Run, Run]]) -> None:
    report("tmorph, s", [ours.seconds for ours, _ in pairs])
    report("NumPy, s", [theirs.seconds for _, theirs in pairs])
    report("times as fast", [theirs.seconds / ours.seconds for ours, theirs in pairs])
    report("the same by CPU time", [theirs.cpu_seconds / ours.cpu_seconds for ours, theirs in pairs])
    report("tmorph's peak, MiB", [ours.peak_mebibytes for ours, _ in pairs])
    report("NumPy's peak, MiB", [theirs.peak_mebibytes for _, theirs in pairs])
