#!/usr/bin/env python3
"""Runs `tmorph index` or `tmorph diff` in parts on a Ray cluster, and joins the parts on this machine.

    ray_driver.py -n 64 index s3://bucket/model --yes -o upload
    ray_driver.py -n 64 diff s3://bucket/base s3://bucket/tuned --yes --json

Every node needs tmorph, and must be able to read the models. The parts come back through Ray, so the nodes share
no folder. What follows the models goes to the join, whose output and exit code are this script's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import ray

FAILURE = 2


@dataclass(frozen=True)
class Job:
    """What all the parts have in common."""

    program: str
    command: str
    models: list[str]
    flags: list[str]
    # The file of --mapping, which the other nodes may not have: its name and its content.
    mapping: tuple[str, bytes] | None
    count: int
    cpus: int


def run_part(job: Job, number: int) -> tuple[str, bytes]:
    """Returns the name and the content of a part's file. It runs on a worker."""
    with tempfile.TemporaryDirectory(prefix="tmorph-part-") as folder:
        words = [job.program, job.command, *job.models, *job.flags, "--json"]
        words += ["--part", f"{number}/{job.count}", "--parts", folder]
        if job.mapping:
            name, content = job.mapping
            Path(folder, name).write_bytes(content)
            words += ["--mapping", str(Path(folder, name))]
        environment = os.environ | {"GOMAXPROCS": str(job.cpus)}
        done = subprocess.run(words, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode < 0:
            raise ChildProcessError(f"tmorph was ended by signal {-done.returncode}")
        if done.returncode > 0:
            raise RuntimeError(done.stderr.strip())
        written = Path(json.loads(done.stdout)["file"])
        return written.name, written.read_bytes()


def gather(job: Job, retries: int, folder: Path) -> None:
    """Writes each part into the folder as it arrives, so that only one is in memory here."""
    # Ray repeats a task whose worker or node dies. A killed tmorph is repeated too, but not one that reports an error.
    task = ray.remote(run_part).options(
        num_cpus=job.cpus, max_retries=retries, retry_exceptions=[ChildProcessError], scheduling_strategy="SPREAD"
    )
    pending = {task.remote(job, number): number for number in range(1, job.count + 1)}
    while pending:
        (finished,), _ = ray.wait(list(pending))
        part = f"part {pending.pop(finished)}/{job.count}"
        try:
            name, content = ray.get(finished)
        except ray.exceptions.RayError as error:
            for unfinished in pending:
                ray.cancel(unfinished)
            raise RuntimeError(f"{part} failed: {getattr(error, 'cause', error)}") from None
        (folder / name).write_bytes(content)
        print(f"ray_driver: {part} is done, {len(pending)} to go", file=sys.stderr)


def pin(program: str, model: str) -> str:
    """Names a model as every node must: by its absolute path, or by the commit that its branch is at now."""
    done = subprocess.run([program, "info", model, "--json"], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    # tmorph leaves the signature out of an address, and the nodes need it.
    return model if "://" in model and "?" in model else json.loads(done.stdout)["model"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-n", "--count", type=positive, required=True, help="how many parts")
    parser.add_argument("--cpus", type=positive, default=1, help="the cores of each part (default 1)")
    parser.add_argument("--retries", type=int, default=3, help="how often a part may be killed (default 3)")
    parser.add_argument("--address", default="auto", help="the cluster (default RAY_ADDRESS, or the one running here)")
    parser.add_argument("--tmorph", default="tmorph", help="the program, as every node finds it (default tmorph)")
    commands = parser.add_subparsers(dest="command", required=True)
    for command, models in {"index": 1, "diff": 2}.items():
        sub = commands.add_parser(command)
        sub.add_argument("models", nargs=models, metavar="MODEL")
        sub.add_argument("flags", nargs=argparse.REMAINDER, help=f"those of tmorph {command}")
    return parser.parse_args()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def plan(arguments: argparse.Namespace) -> Job:
    """Picks out the flags that the parts need too: consent to download, and what decides which tensors are compared."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-y", "--yes", action="store_true")
    parser.add_argument("--shared-rows", action="store_true")
    parser.add_argument("--mapping", type=Path)
    shared, _ = parser.parse_known_args(arguments.flags)
    return Job(
        program=arguments.tmorph,
        command=arguments.command,
        models=[pin(arguments.tmorph, model) for model in arguments.models],
        flags=[flag for flag, given in [("--yes", shared.yes), ("--shared-rows", shared.shared_rows)] if given],
        mapping=(shared.mapping.name, shared.mapping.read_bytes()) if shared.mapping else None,
        count=arguments.count,
        cpus=arguments.cpus,
    )


def main() -> int:
    arguments = parse_arguments()
    try:
        job = plan(arguments)
        with tempfile.TemporaryDirectory(prefix="tmorph-parts-") as folder:
            # Standard output is the join's alone, and Ray would print there when a worker dies.
            with (
                redirect_stdout(sys.stderr),
                ray.init(address=arguments.address, log_to_driver=False, logging_level="error"),
            ):
                gather(job, arguments.retries, Path(folder))
            return subprocess.run(
                [job.program, job.command, *job.models, *arguments.flags, "--join", folder]
            ).returncode
    except (OSError, RuntimeError) as error:
        print(f"ray_driver: {error}", file=sys.stderr)
        return FAILURE


if __name__ == "__main__":
    sys.exit(main())
