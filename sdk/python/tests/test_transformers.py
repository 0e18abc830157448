"""What is captured of transformers models equals what they report themselves."""

import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tensormorph
import torch
import transformers
from reading import Run, read
from tiny import IDS, MASK, tiny
from torch import Tensor
from torch.testing import assert_close

DEMO = Path(__file__).resolve().parents[3] / "internal" / "demo"


def traced(folder: Path, model: Any, **inputs: Any) -> tuple[Any, Run]:
    with tensormorph.trace(model, folder / "run.tmrun", level="full"):
        output = model(**inputs)
    return output, read(folder / "run.tmrun")


def every(run: Run, kind: str, step: int = -1) -> list[Tensor]:
    return [run.values(capture["module"], kind, step=step) for capture in run.captures(kind=kind, step=step)]


@pytest.mark.parametrize(
    ("family", "attention"),
    [
        *((family, attention) for family in ("gpt2", "llama", "mistral", "bert") for attention in ("sdpa", "eager")),
        *((family, "eager") for family in ("gpt_oss", "gemma2", "bloom", "gpt_neo")),
    ],
)
@pytest.mark.parametrize("padded", [False, True])
def test_attention_is_the_models_own(tmp_path: Path, family: str, attention: str, padded: bool) -> None:
    inputs = {"input_ids": IDS, "attention_mask": MASK if padded else None}
    model = tiny(family, attention)
    output, run = traced(tmp_path, model, **inputs)
    assert torch.equal(output.logits, model(**inputs).logits)
    assert run.steps[0]["notes"] == []
    expected = tiny(family, "eager")(**inputs, output_attentions=True).attentions
    tolerance = 0 if attention == "eager" else 1e-5
    assert_close(every(run, "probs"), expected, atol=tolerance, rtol=0)
    for mask, probs in zip(every(run, "mask"), expected, strict=True):
        assert torch.equal(mask.expand_as(probs), probs > 0)
    assert {key.shape[1] for key in every(run, "key")} == {getattr(model.config, "num_key_value_heads", 4)}


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("checkpointed", [False, True])
def test_training_is_unchanged(tmp_path: Path, attention: str, checkpointed: bool) -> None:
    def gradients(model: Any) -> list[Tensor]:
        if checkpointed:
            model.gradient_checkpointing_enable()
        torch.manual_seed(1)
        model.train()(IDS, labels=IDS, use_cache=False).loss.backward()
        return [parameter.grad for parameter in model.parameters()]

    model = tiny("gpt2", attention)
    with tensormorph.trace(model, tmp_path / "run.tmrun"):
        found = gradients(model)
    assert_close(found, gradients(tiny("gpt2", attention)), atol=0, rtol=0)
    assert len(read(tmp_path / "run.tmrun").captures(kind="probs")) == 2


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_t5_has_its_bias_cross_attention_and_two_caches(tmp_path: Path, attention: str) -> None:
    inputs = {"input_ids": IDS, "attention_mask": MASK, "decoder_input_ids": IDS[:, :3]}
    output, run = traced(tmp_path, tiny("t5", attention), **inputs)
    own = tiny("t5", "eager")(**inputs, output_attentions=True)
    assert_close(run.values("encoder.block.1.layer.0.SelfAttention", "probs"), own.encoder_attentions[1])
    inner, cross = "decoder.block.1.layer.0.SelfAttention", "decoder.block.1.layer.1.EncDecAttention"
    assert_close(run.values(inner, "probs"), own.decoder_attentions[1])
    assert_close(run.values(cross, "probs"), own.cross_attentions[1])
    assert torch.equal(run.values(cross, "mask")[:, 0, 0], MASK.bool())
    cache = output.past_key_values
    assert torch.equal(run.values(inner, "cache_key"), cache.self_attention_cache.layers[1].keys)
    assert torch.equal(run.values(cross, "cache_value"), cache.cross_attention_cache.layers[1].values)
    assert run.steps[0]["tokens"]["ids"] == IDS[:, :3].tolist()


@pytest.mark.parametrize("cache", ["dynamic", "static"])
def test_generation_has_the_cache_and_tokens_of_each_step(tmp_path: Path, cache: str) -> None:
    mask = MASK.flip(1)
    options = {"attention_mask": mask, "max_new_tokens": 3, "do_sample": False, "return_dict_in_generate": True}
    model = tiny("llama", "sdpa")
    with tensormorph.trace(model, tmp_path / "run.tmrun", level="full"):
        output = model.generate(IDS, cache_implementation=cache, **options)
    run = read(tmp_path / "run.tmrun")
    own = tiny("llama", "eager").generate(IDS, output_attentions=True, **options)
    assert torch.equal(output.sequences, own.sequences)
    assert [step["tokens"]["past"] for step in run.steps] == [0, 6, 7]
    assert run.steps[2]["tokens"]["ids"] == own.sequences[:, 7:8].tolist()
    assert run.steps[0]["tokens"]["mask"] == mask.tolist()
    for step in (1, 2):
        assert_close([probs[..., : 6 + step] for probs in every(run, "probs", step)], own.attentions[step])
        kept = [layer.keys[:, :, : 6 + step] for layer in output.past_key_values.layers]
        assert_close(every(run, "cache_key", step), kept, atol=0, rtol=0)


def test_a_kernel_that_hides_attention_gets_a_note(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    kernels = transformers.AttentionInterface._global_mapping
    monkeypatch.setitem(kernels, "flex_attention", lambda _, query, *__, **___: (query.transpose(1, 2), None))
    model = tiny("llama")
    model.config._attn_implementation = "flex_attention"
    _, run = traced(tmp_path, model, input_ids=IDS, attention_mask=torch.ones(2, 1, 6, 6, dtype=torch.bool))
    assert (len(every(run, "cache_key")), every(run, "probs")) == (2, [])
    [note] = run.steps[0]["notes"]
    assert "flex_attention does not show it" in note


def test_a_tokenizer_beside_the_model_is_found(tmp_path: Path) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(DEMO / "tuned")
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEMO / "tuned")
    ids = torch.tensor([tokenizer.encode("sort 5 2é")])
    _, run = traced(tmp_path, model, input_ids=ids)
    assert run.steps[0]["tokens"]["texts"] == [["<|endoftext|>", "sort", " 5", " 2", "Ã", "©"]]


def distilgpt2() -> str:
    if folder := os.environ.get("TMORPH_TEST_DISTILGPT2"):
        return folder
    if os.environ.get("TMORPH_TEST_HUB") != "1":
        pytest.skip("set TMORPH_TEST_HUB=1, or TMORPH_TEST_DISTILGPT2 to the model's folder")
    return "distilbert/distilgpt2"


@torch.no_grad()
def test_distilgpt2_equals_pytorchs_own(tmp_path: Path) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(distilgpt2())
    inputs = transformers.AutoTokenizer.from_pretrained(distilgpt2())("The quick brown fox", return_tensors="pt")
    output, run = traced(tmp_path, model, **inputs)
    own = model(**inputs, output_hidden_states=True)
    assert torch.equal(output.logits, own.logits)
    assert run.steps[0]["tokens"]["texts"] == [["The", " quick", " brown", " fox"]]
    for layer in range(6):
        assert torch.equal(run.values(f"transformer.h.{layer}", "input"), own.hidden_states[layer])
    assert torch.equal(run.values("transformer.ln_f", "output"), own.hidden_states[6])
    model.set_attn_implementation("eager")
    attentions = model(**inputs, output_attentions=True).attentions
    assert_close(every(run, "probs"), attentions)

    if binary := os.environ.get("TMORPH_BINARY"):
        for address, expected in (("/layer/2/output", own.hidden_states[3]), ("/layer/4/attn/probs", attentions[4])):
            file = tmp_path / f"{Path(address).name}.npy"
            subprocess.run([binary, "export", tmp_path / "run.tmrun", address, "-o", file], check=True)
            assert_close(torch.from_numpy(np.load(file)), expected)
