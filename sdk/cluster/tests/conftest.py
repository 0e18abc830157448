"""A model, and machines that each have a cache of their own. TMORPH_BINARY names the program."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest

TENSORS, SIDE = 12, 256
TENSOR_BYTES = 4 * SIDE * SIDE
CLUSTER_FOLDER = Path(__file__).parent.parent


def weights(seed: int) -> bytes:
    """A safetensors file."""
    header = {
        f"layers.{i}.weight": {"dtype": "F32", "shape": [SIDE, SIDE], "data_offsets": [start, start + TENSOR_BYTES]}
        for i, start in enumerate(range(0, TENSORS * TENSOR_BYTES, TENSOR_BYTES))
    }
    text = json.dumps(header).encode()
    values = np.random.default_rng(seed).normal(size=(TENSORS, SIDE, SIDE)).astype("<f4")
    return len(text).to_bytes(8, "little") + text + values.tobytes()


@dataclass
class Machine:
    folder: Path
    program: str

    @property
    def variables(self) -> dict[str, str]:
        self.folder.mkdir(exist_ok=True)
        return {"TMORPH_CACHE": str(self.folder / "cache"), "TMORPH_CONFIG": str(self.folder / "config")}

    def run(self, *words: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = os.environ | self.variables | variables
        return subprocess.run(words, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=180)

    def ask(self, *words: str | Path) -> Any:
        """What tmorph prints as JSON."""
        done = self.run(self.program, *words, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


@pytest.fixture(scope="session")
def program() -> str:
    if "TMORPH_BINARY" not in os.environ:
        pytest.skip("set TMORPH_BINARY to the path of tmorph")
    return os.path.abspath(os.environ["TMORPH_BINARY"])


@pytest.fixture
def here(tmp_path: Path, program: str) -> Machine:
    """Where the user submits the work."""
    return Machine(tmp_path / "here", program)


@pytest.fixture
def alone(tmp_path: Path, program: str) -> Machine:
    """One that does all of the work itself, to compare with."""
    return Machine(tmp_path / "alone", program)
