import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
import torch


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--update", action="store_true", help="add what is offered now to this release's surface.txt")


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "run.tmrun"


@pytest.fixture
def tmorph(tmp_path: Path) -> Callable[..., str]:
    """Runs the real program, which TMORPH_BINARY names, and returns what it printed."""
    binary = os.environ.get("TMORPH_BINARY") or pytest.skip("set TMORPH_BINARY to a tmorph")
    environment = os.environ | {"TMORPH_CACHE": str(tmp_path / "cache"), "TMORPH_CONFIG": str(tmp_path / "config")}

    def run(*arguments: str | Path, status: int = 0) -> str:
        result = subprocess.run([binary, *arguments], capture_output=True, text=True, env=environment, check=False)
        assert result.returncode == status, result.stderr
        return result.stdout

    return run


@pytest.fixture(autouse=True)
def _isolated(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Every test starts from one seed and no workbench, and must leave torch as it found it."""
    monkeypatch.delenv("TMORPH_LIVE", raising=False)
    torch.manual_seed(0)
    call = torch.nn.Module.__call__
    yield
    assert torch.nn.Module.__call__ is call
