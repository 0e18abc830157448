"""The journey of docs/guide/merge.md: two fine-tunes are merged, and transformers runs the result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from tiny import IDS, tiny

RECIPE = """
merge_method: task_arithmetic
base_model: ./base
models:
  - model: ./first
    parameters: {weight: 0.75}
  - model: ./second
    parameters: {weight: 0.5}
"""


def tuned_on(tokens: torch.Tensor) -> Any:
    model = tiny("llama")
    optimiser = torch.optim.SGD(model.parameters(), lr=0.05)
    for _ in range(5):
        optimiser.zero_grad()
        model(tokens, labels=tokens).loss.backward()
        optimiser.step()
    return model


def test_a_merge_is_previewed_written_and_run(tmp_path: Path, tmorph: Callable[..., str]) -> None:
    texts = IDS[:1], IDS[1:]
    base, first, second = tiny("llama"), *map(tuned_on, texts)
    for name, model in (("base", base), ("first", first), ("second", second)):
        model.save_pretrained(tmp_path / name)
    recipe, folder = tmp_path / "merge.yml", tmp_path / "merged"
    recipe.write_text(RECIPE)

    assert "weight[first] 0.75" in tmorph("morph", recipe, "--dry-run")
    assert "changed throughout" in tmorph("diff", tmp_path / "base", recipe)
    tmorph("morph", recipe, "-o", folder)
    tmorph("diff", recipe, folder, "--exit-code")

    merged, report = transformers.AutoModelForCausalLM.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())
    for name, before in base.named_parameters():
        expected = before + 0.75 * (first.get_parameter(name) - before) + 0.5 * (second.get_parameter(name) - before)
        torch.testing.assert_close(merged.get_parameter(name), expected)
    for tokens in texts:
        assert merged(tokens, labels=tokens).loss < base(tokens, labels=tokens).loss
