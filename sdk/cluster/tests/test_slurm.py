"""The Slurm example, with an sbatch that only writes down its arguments. The jobs are then run as Slurm would."""

import os
import shutil
from pathlib import Path

from conftest import CLUSTER_FOLDER, TENSORS, Machine, weights

SBATCH = """#!/bin/sh
(IFS='|'; echo "$*") >>submitted
echo '41;cluster'
"""


def test_an_array_and_its_join_give_the_index_of_one_machine(tmp_path: Path, here: Machine, alone: Machine) -> None:
    model, shared, programs = tmp_path / "my model", tmp_path / "shared", tmp_path / "bin"
    model.mkdir()
    (model / "model.safetensors").write_bytes(weights(1))
    programs.mkdir()
    (programs / "tmorph").symlink_to(here.program)
    (programs / "sbatch").write_text(SBATCH)
    (programs / "sbatch").chmod(0o755)
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    script = CLUSTER_FOLDER / "slurm_index.sh"

    assert here.run(script, model, "0", shared, PATH=path).returncode == 2
    assert here.run(script, model, "3", shared, "--partition=cpu", PATH=path).returncode == 0
    array, join = (line.split("|") for line in (here.folder / "submitted").read_text().splitlines())
    assert {"--array=1-3", "--partition=cpu"} <= set(array)
    assert {"--dependency=afterok:41", "--partition=cpu"} <= set(join)

    def run_job(submitted: list[str], node: str, **variables: str) -> int:
        words = submitted[submitted.index(str(script)) :]
        return Machine(tmp_path / node, here.program).run(*words, PATH=path, **variables).returncode

    for number in "13":
        assert run_job(array, f"node-{number}", SLURM_ARRAY_TASK_ID=number, SLURM_CPUS_PER_TASK="1") == 0
    assert run_job(join, "joiner") == 2, "a part is missing"
    assert run_job(array, "node-2", SLURM_ARRAY_TASK_ID="2") == 0
    assert run_job(join, "joiner") == 0

    expected = alone.ask("stats", model)
    shutil.copytree(shared / "index", model, dirs_exist_ok=True)
    assert here.ask("index", model)["reused"] == TENSORS
    assert here.ask("stats", model) == expected
