"""The probe changes no result, and leaves nothing behind."""

import copy
import gc
import io
import tracemalloc
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

import pytest
import tensormorph
import torch
from reading import read
from small_models import Apply, batch, mlp
from torch import nn

pytestmark = pytest.mark.filterwarnings("error::tensormorph.TraceWarning")

MODES: dict[str, Callable[[], AbstractContextManager[object]]] = {
    "training": nullcontext,
    "autocast": lambda: torch.autocast("cpu", torch.bfloat16),
    "no_grad": torch.no_grad,
    "inference_mode": torch.inference_mode,
}


def results(mode: str, block: Callable[[nn.Module], AbstractContextManager[object]]) -> list[torch.Tensor]:
    """Without gradients, the encoder layer takes a fused kernel, unless it finds a hook."""
    torch.manual_seed(3)
    model = nn.Sequential(nn.TransformerEncoderLayer(8, 2, 32, batch_first=True), nn.BatchNorm1d(5), mlp(inplace=True))
    model.train(mode in ("training", "autocast"))
    found = []
    with block(model):
        for _ in range(2):
            with MODES[mode]():
                found.append(model(batch()))
            if model.training:
                found[-1].square().sum().backward()
                found += [parameter.grad.clone() for parameter in model.parameters()]
    return [*found, *model.buffers(), torch.get_rng_state()]


@pytest.mark.parametrize("level", ["stats", "tiles", "full"])
@pytest.mark.parametrize("mode", MODES)
def test_results_are_the_same_to_the_bit(path: Path, mode: str, level: tensormorph.Level) -> None:
    plain = results(mode, lambda _: nullcontext())
    traced = results(mode, lambda model: tensormorph.trace(model, path, level=level))
    assert all(torch.equal(a, b) for a, b in zip(plain, traced, strict=True))
    assert len(read(path).captures("2", "output")) == 1


@pytest.mark.parametrize("fails", [False, True])
def test_no_hook_is_left(path: Path, fails: bool) -> None:
    model, x = mlp(), batch().requires_grad_()
    attributes = [set(vars(module)) for module in model.modules()]
    with suppress(RuntimeError), tensormorph.trace(model, path):
        output = model(x)
        assert all(tensor._backward_hooks for tensor in (x, output, *model.parameters()))
        if fails:
            model(torch.ones(3))
    assert not any(tensor._backward_hooks for tensor in (x, output, *model.parameters()))
    assert [set(vars(module)) for module in model.modules()] == attributes
    assert not any(module._forward_hooks or module._forward_pre_hooks for module in model.modules())


@pytest.mark.filterwarnings("error")
def test_copies_and_saved_models_are_not_traced(path: Path) -> None:
    model, saved = mlp(), io.BytesIO()
    with tensormorph.trace(model, path):
        model(batch())
        copy.deepcopy(model)(batch()).sum().backward()
        torch.save(model, saved)
    run = read(path)
    assert (len(run.steps), run.captures(kind="param_grad")) == (1, [])
    assert b"tensormorph" not in saved.getvalue()


def test_traces_of_two_models_overlap(tmp_path: Path) -> None:
    a, b = mlp(), nn.Tanh()
    first, second = tensormorph.trace(a, tmp_path / "a"), tensormorph.trace(b, tmp_path / "b")
    first.__enter__()
    with second:
        with pytest.raises(RuntimeError, match="already being traced"), tensormorph.trace(a[0], tmp_path / "c"):
            pass
        b(a(batch()))
        first.__exit__(None, None, None)
        b(a(batch()))
    assert [len(read(tmp_path / name).steps) for name in "ab"] == [1, 2]


def test_function_transforms_still_work(path: Path) -> None:
    model = mlp().eval()
    gradients = torch.func.vmap(torch.func.grad(lambda x: model(x).sum()))
    with tensormorph.trace(model, path):
        traced = gradients(batch())
    assert torch.equal(traced, gradients(batch()))
    assert "torch.func" in read(path).steps[0]["notes"][0]


def test_compiled_code_stays_whole_and_is_noted(path: Path) -> None:
    inner = mlp().eval()
    model = nn.Sequential(torch.compile(inner, backend="eager", fullgraph=True))
    with tensormorph.trace(model, path, level="full"):
        model(batch())
    run = read(path)
    assert torch.equal(run.values("0", "output"), inner(batch()))
    assert run.steps[0]["notes"] == ["The modules inside 0 are left out, as it is compiled."]


@pytest.mark.parametrize("grad", [False, True])
def test_no_activation_is_kept_alive(path: Path, grad: bool) -> None:
    def forward(self: nn.Module, x: torch.Tensor) -> torch.Tensor:
        hidden = self.first(x)
        memory = weakref.ref(hidden.untyped_storage())
        hidden = self.second(hidden)
        assert memory() is None
        return hidden

    model = Apply(forward, first=nn.Linear(8, 8), second=Apply(lambda _, x: x + 1))
    with tensormorph.trace(model, path, level="full"), torch.set_grad_enabled(grad):
        model(batch())


def test_memory_does_not_grow_with_steps(path: Path) -> None:
    model = nn.Linear(8, 2)

    def held_after(lengths: range) -> int:
        for length in lengths:
            model(torch.ones(length, 8)).sum().backward()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    with tensormorph.trace(model, path, level="full"):
        tracemalloc.start()
        try:
            growth = -held_after(range(1, 70)) + held_after(range(70, 130))
        finally:
            tracemalloc.stop()
    assert growth < 60 * 100
