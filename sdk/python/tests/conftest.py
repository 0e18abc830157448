from collections.abc import Iterator
from pathlib import Path

import pytest
import torch


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "run.tmrun"


@pytest.fixture(autouse=True)
def _isolated(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Every test starts from one seed and no workbench, and must leave torch as it found it."""
    monkeypatch.delenv("TMORPH_LIVE", raising=False)
    torch.manual_seed(0)
    call = torch.nn.Module.__call__
    yield
    assert torch.nn.Module.__call__ is call
