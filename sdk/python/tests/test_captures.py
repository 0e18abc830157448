"""Which tensors are captured, under which names, against PyTorch's own hooks."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pytest
import tensormorph
import torch
from reading import Run, read
from small_models import Apply, batch, mlp
from torch import nn
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.filterwarnings("error::tensormorph.TraceWarning")


def seen_by_hooks(model: nn.Module, x: torch.Tensor) -> dict[tuple[str, str, str], torch.Tensor]:
    """One pass of a copy of the model, by module, kind and part."""
    model, seen = copy.deepcopy(model), {}
    for name, module in model.named_modules():

        def keep(_module: nn.Module, args: tuple[torch.Tensor], output: torch.Tensor, name: str = name) -> None:
            seen[name, "input", ""], seen[name, "output", ""] = args[0], output
            args[0].retain_grad()
            output.retain_grad()

        module.register_forward_hook(keep)
    torch.manual_seed(2)
    model(x.clone().requires_grad_()).square().sum().backward()
    seen |= {(name, f"{kind}_grad", ""): tensor.grad for (name, kind, _), tensor in seen.items()}
    for name, parameter in model.named_parameters():
        module_name, _, part = name.rpartition(".")
        seen[module_name, "param_grad", part] = parameter.grad
    return seen


def train_once(model: nn.Module, x: torch.Tensor, path: Path) -> Run:
    torch.manual_seed(2)
    with tensormorph.trace(model, path, level="full"):
        model(x.clone().requires_grad_()).square().sum().backward()
    return read(path)


def assert_captured(run: Run, expected: dict[tuple[str, str, str], torch.Tensor]) -> None:
    assert len(run.steps) == 1
    assert sorted((c["module"], c["kind"], c["part"]) for c in run.captures()) == sorted(expected)
    for name, tensor in expected.items():
        assert torch.equal(run.values(*name), tensor), name


@pytest.mark.parametrize("inplace", [False, True])
@pytest.mark.parametrize("x", [batch(), batch()[0]], ids=["a view", "no view"])
def test_activations_and_gradients(path: Path, inplace: bool, x: torch.Tensor) -> None:
    model = mlp()
    expected = seen_by_hooks(model, x)
    model[1].inplace = inplace
    assert_captured(train_once(model, x, path), expected)


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_checkpoint_adds_no_step_and_no_capture(path: Path, reentrant: bool) -> None:
    model = Apply(lambda self, x: self.tail(self.body(x * 2)), body=mlp(), tail=nn.Tanh())
    expected = seen_by_hooks(model, batch())
    model.function = lambda self, x: self.tail(checkpoint(self.body, x * 2, use_reentrant=reentrant))
    run = train_once(model, batch(), path)
    assert_captured(run, expected)
    assert run.steps[0]["notes"] == []


def test_captures_are_in_the_order_of_the_pass(path: Path) -> None:
    run = train_once(nn.Sequential(nn.Tanh(), nn.Sigmoid()), batch(), path)
    order = [f"{capture['module']} {capture['kind']}".strip() for capture in run.captures()]
    assert order[:6] == ["input", "0 input", "0 output", "1 input", "1 output", "output"]
    assert order.index("1 output_grad") < order.index("0 output_grad") < order.index("0 input_grad")


class Pair(NamedTuple):
    left: torch.Tensor
    right: torch.Tensor | None


@dataclass
class Result:
    label: str
    scores: torch.Tensor
    more: dict[str, object]


def test_parts_name_the_tensors_in_containers(path: Path) -> None:
    a, b, c, d = torch.arange(4.0)
    loop: list[object] = [d]
    loop.append(loop)
    model = Apply(
        lambda self, *_, **__: (self.nothing(), Result("x", a, {"pair": Pair(b, c), 7: loop})),
        nothing=Apply(lambda _: None),
    )
    with tensormorph.trace(model, path, level="full"):
        model(None, a, [b, 3], mask={"keys": c}, module=d)
    run = read(path)
    found = {(c["kind"], c["part"]): float(run.values("", c["kind"], c["part"])) for c in run.captures()}
    assert found == {
        ("input", ""): 0,
        ("input", "2.0"): 1,
        ("input", "mask.keys"): 2,
        ("input", "module"): 3,
        ("output", ""): 0,
        ("output", "1.more.pair.left"): 1,
        ("output", "1.more.pair.right"): 2,
        ("output", "1.more.7.0"): 3,
    }


def test_a_module_that_is_shared_or_called_twice(path: Path) -> None:
    shared, x = nn.Linear(8, 8), batch()
    run = train_once(nn.Sequential(shared, shared), x, path)
    assert torch.equal(run.values("0", "output", call=0), shared(x))
    assert torch.equal(run.values("0", "output", call=1), shared(shared(x)))
    assert torch.equal(run.values("0", "output_grad", call=1), 2 * shared(shared(x)))
    assert torch.equal(run.values("0", "param_grad", "weight"), shared.weight.grad)


def test_a_tensor_is_stored_once_until_it_changes(path: Path) -> None:
    model = Apply(lambda self, x: self.c(self.b(self.a(x)).add_(1)), a=nn.Tanh(), b=nn.Tanh(), c=nn.Tanh())
    with tensormorph.trace(model, path, level="full"):
        model(batch())
    run = read(path)
    assert run.capture("a", "output")["values"] == run.capture("b", "input")["values"]
    assert torch.equal(run.values("c", "input"), run.values("b", "output") + 1)
    assert len(run.arrays) == 5


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_memory_that_is_reused_or_changed_is_read_again(path: Path, mode: type) -> None:
    def forward(self: nn.Module) -> None:
        for value in range(0, 20, 2):
            self.look(self.look(torch.full((4,), value)).add_(1))

    model = Apply(forward, look=nn.Identity())
    with tensormorph.trace(model, path), mode():
        model()
    assert [capture["stats"][5] for capture in read(path).captures("look", "output")] == list(range(20))


def test_parameters_that_are_borrowed_lazy_or_frozen(path: Path) -> None:
    model = Apply(
        lambda self, x: self.lazy(self.attention(x, x, x)[0]),
        attention=nn.MultiheadAttention(8, 2),
        lazy=nn.LazyLinear(3),
    )
    model.attention.in_proj_bias.requires_grad_(False)
    run = train_once(model, batch(), path)
    assert torch.equal(run.values("attention.out_proj", "param_grad", "weight"), model.attention.out_proj.weight.grad)
    assert torch.equal(run.values("lazy", "param_grad", "bias"), model.lazy.bias.grad)
    assert [capture["part"] for capture in run.captures("attention", "param_grad")] == ["in_proj_weight"]


def test_levels_by_glob(path: Path) -> None:
    model = nn.Sequential(mlp(), nn.Tanh(), nn.Tanh())
    with tensormorph.trace(model, path, levels={"0": "full", "0.[12]": "off", "*3": "tiles", "2": "off"}):
        model(batch()).sum().backward()
    found = {(c["module"], *sorted(c.keys() & {"values", "tiles", "channels"})) for c in read(path).captures()}
    assert found == {("",), ("0", "values"), ("0.0", "values"), ("0.3", "channels", "tiles"), ("1",)}


def test_the_head_describes_the_model(path: Path) -> None:
    model = mlp()
    with torch.no_grad():
        model[3].bias[1] = torch.inf
    with tensormorph.trace(model, path, weights="org/model"):
        model(batch())
    head = read(path).head
    assert head["model"] == "org/model"
    assert head["modules"][:2] == [{"name": "", "class": "Sequential"}, {"name": "0", "class": "Linear"}]
    sample = model[0].weight.flatten()[::16].tolist()
    assert head["parameters"][0] == {"name": "0.weight", "dtype": "F32", "shape": [16, 8], "sample": sample}
    assert head["parameters"][3]["sample"] == [model[3].bias[0].item(), None, *model[3].bias[2:].tolist()]
