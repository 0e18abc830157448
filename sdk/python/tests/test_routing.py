"""Routing equals what each model's router returns."""

from pathlib import Path
from typing import Any

import pytest
import tensormorph
import torch
import transformers
from reading import Run, read
from tiny import IDS, tiny
from torch import Tensor, nn

DEMO = Path(__file__).resolve().parents[3] / "internal" / "demo"


def routed(folder: Path, model: nn.Module, router: str, *args: Any, **kwargs: Any) -> tuple[Any, Run]:
    """Returns the router's output in a pass without the probe, and a run at the level that keeps no other values."""
    returned = []
    hook = model.get_submodule(router).register_forward_hook(lambda *given: returned.append(given[-1]))
    model(*args, **kwargs)
    hook.remove()
    with tensormorph.trace(model, folder / "run.tmrun", level="stats"):
        model(*args, **kwargs)
    return returned[0], read(folder / "run.tmrun")


@pytest.mark.parametrize(
    ("family", "router"),
    [
        ("demo", "mlp.gate"),
        ("mixtral", "mlp.gate"),
        ("deepseek_v3", "mlp.gate"),
        ("gpt_oss", "mlp.router"),
        ("granitemoe", "block_sparse_moe.router"),
    ],
)
def test_choices_and_gates_are_the_routers(tmp_path: Path, family: str, router: str) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(DEMO / "tuned") if family == "demo" else tiny(family)
    (_, gates, choices), run = routed(tmp_path, model, f"model.layers.1.{router}", IDS)
    block = f"model.layers.1.{router}".rpartition(".")[0]
    assert torch.equal(run.values(block, "choices"), choices.reshape(2, 6, 2))
    assert torch.equal(run.values(block, "gates"), gates.reshape(2, 6, 2))
    assert run.steps[0]["notes"] == []


def test_llama4_weighs_every_expert(tmp_path: Path) -> None:
    block = "model.layers.1.feed_forward"
    (weights, _), run = routed(tmp_path, tiny("llama4_text"), f"{block}.router", IDS)
    spread = torch.zeros(2, 6, 4).scatter(-1, run.values(block, "choices"), run.values(block, "gates"))
    assert torch.equal(spread, weights.reshape(2, 6, 4))


def test_switch_drops_tokens_for_which_there_is_no_room(tmp_path: Path) -> None:
    block = "encoder.block.1.layer.1.mlp"
    (one_hot, weights, _), run = routed(tmp_path, tiny("switch_transformers"), f"{block}.router", IDS, labels=IDS)
    kept = one_hot.any(-1, keepdim=True)
    assert 0 < kept.sum() < kept.numel()
    assert torch.equal(run.values(block, "choices"), one_hot.argmax(-1, keepdim=True).where(kept, -1))
    assert torch.equal(run.values(block, "gates"), weights * kept)


class Gate(nn.Linear):
    def forward(self, hidden: Tensor) -> Any:
        return super().forward(hidden).softmax(-1).topk(2)


class Block(nn.Module):
    def __init__(self, gate: nn.Module) -> None:
        super().__init__()
        self.gate = gate
        self.experts = nn.ModuleList(nn.Linear(8, 8) for _ in range(4))

    def forward(self, hidden: Tensor) -> Tensor:
        self.gate(hidden.flatten(0, 1))
        return self.experts[0](hidden)


def test_a_list_of_experts_has_what_its_gate_returns(tmp_path: Path) -> None:
    (gates, choices), run = routed(tmp_path, Block(Gate(8, 4)), "gate", torch.randn(2, 3, 8))
    assert torch.equal(run.values("", "choices"), choices.reshape(2, 3, 2))
    assert torch.equal(run.values("", "gates"), gates.reshape(2, 3, 2))


def test_logits_alone_get_a_note_and_no_guess(tmp_path: Path) -> None:
    _, run = routed(tmp_path, Block(nn.Linear(8, 4)), "gate", torch.randn(2, 3, 8))
    assert run.captures(kind="choices") == []
    assert "The routing of the model is left out" in run.steps[0]["notes"][0]
