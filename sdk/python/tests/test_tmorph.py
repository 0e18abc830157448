"""What the probe writes, read by the real tmorph. TMORPH_BINARY names it."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
import tensormorph
import torch
from small_models import batch, mlp
from torch import nn

Tmorph = Callable[..., str]


def test_exported_captures_are_pytorchs_own(path: Path, tmorph: Tmorph) -> None:
    model = mlp(inplace=True).eval()
    with tensormorph.trace(model, path, level="full"):
        model(batch()).square().sum().backward()
    for name, expected in (("0.output", model[0](batch())), ("3.weight_grad", model[3].weight.grad)):
        file = path.with_name(f"{name}.npy")
        tmorph("export", path, name, "-o", file)
        assert torch.equal(torch.from_numpy(np.load(file)), expected)


def test_a_training_run_that_blows_up_is_blamed_on_its_gradients(path: Path, tmorph: Tmorph) -> None:
    model = nn.Sequential(nn.Linear(1, 1, bias=False))
    nn.init.ones_(model[0].weight)
    optimiser = torch.optim.SGD(model.parameters(), lr=1e20)
    with tensormorph.trace(model, path):
        for _ in range(3):
            optimiser.zero_grad()
            model(torch.ones(1, 1)).square().sum().backward()
            optimiser.step()
    first = json.loads(tmorph("validate", path, "--json", status=1))["findings"][0]
    assert (first["code"], first["step"], first["module"]) == ("first-non-finite", 2, "0")
    assert "from magnitudes of up to 2 in step 0 to 4e+20 in step 1" in first["message"]


@pytest.mark.filterwarnings("ignore::tensormorph.TraceWarning")
def test_a_run_that_spent_its_budget_gets_no_clean_bill(path: Path, tmorph: Tmorph) -> None:
    model = mlp()
    with tensormorph.trace(model, path, budget=8 << 10):
        for _ in range(50):
            model(batch())
    [finding] = json.loads(tmorph("validate", path, "--json"))["findings"]
    assert finding["code"] == "run-unfinished"
    assert "budget of 8 KiB ran out" in finding["message"]
