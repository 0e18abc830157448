"""Attention in plain PyTorch. With the identity as its values, a kernel returns its own probabilities."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import tensormorph
import torch
from reading import Run, read
from tensormorph import _attended, _attention
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from torch.overrides import _get_current_function_mode_stack
from torch.testing import assert_close


class Attention(nn.Module):
    def __init__(self, function: Callable[..., Tensor], heads: int = 1) -> None:
        super().__init__()
        self.function = function
        self.num_heads = heads

    def forward(self, *args: Any, **kwargs: Any) -> Tensor:
        return self.function(*args, **kwargs)


def traced(folder: Path, model: nn.Module, *args: Any, **kwargs: Any) -> tuple[Any, Run]:
    with tensormorph.trace(model, folder / "run.tmrun", level="full"):
        output = model(*args, **kwargs)
    assert _get_current_function_mode_stack() == []
    return output, read(folder / "run.tmrun")


def operands(kv_heads: int = 4, queries: int = 5, keys: int = 7) -> tuple[Tensor, Tensor, Tensor]:
    torch.manual_seed(0)
    return torch.randn(2, 4, queries, 8), torch.randn(2, kv_heads, keys, 8), torch.eye(keys).repeat(2, kv_heads, 1, 1)


EARLIER = torch.ones(5, 7, dtype=torch.bool).tril()
WITH_A_BLIND_ROW = EARLIER & (torch.arange(5) != 2)[:, None]
BIAS = torch.linspace(-2, 2, 4 * 5 * 7).reshape(4, 5, 7)


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({}, torch.tensor(True)),
        ({"is_causal": True, "scale": 0.9}, EARLIER),
        ({"is_causal": True, "enable_gqa": True}, EARLIER),
        ({"attn_mask": WITH_A_BLIND_ROW}, WITH_A_BLIND_ROW),
        ({"attn_mask": BIAS.masked_fill(~WITH_A_BLIND_ROW, -torch.inf)}, WITH_A_BLIND_ROW),
        ({"attn_mask": BIAS.masked_fill(~EARLIER, torch.finfo().min)}, EARLIER),
    ],
)
@pytest.mark.parametrize("chunk", [120, 1 << 22])
def test_probabilities_are_the_kernels(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, options: dict[str, Any], allowed: Tensor, chunk: int
) -> None:
    monkeypatch.setattr(_attended, "CHUNK", chunk)
    query, key, value = operands(kv_heads=2 if "enable_gqa" in options else 4)
    output, run = traced(tmp_path, Attention(scaled_dot_product_attention), query, key, value, **options)
    assert torch.equal(output, scaled_dot_product_attention(query, key, value, **options))
    assert_close(run.values("", "probs"), output)
    assert torch.equal(run.values("", "mask").expand_as(output), allowed.expand_as(output))
    for kind, tensor in {"query": query, "key": key, "value": value}.items():
        assert torch.equal(run.values("", kind), tensor)


def test_autocast_rounds_the_operands(tmp_path: Path) -> None:
    with torch.autocast("cpu", torch.bfloat16):
        output, run = traced(tmp_path, Attention(scaled_dot_product_attention), *operands())
    assert_close(run.values("", "probs"), output, atol=0.005, rtol=0)


def with_matmul(query: Tensor, key: Tensor, value: Tensor, dropout_p: float = 0) -> Tensor:
    scores = (query @ key.mT / 8**0.5).masked_fill(~EARLIER, -torch.inf)
    return nn.Dropout(dropout_p)(nn.Softmax(dim=-1)(scores)) @ value


def with_einsum(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    scores = torch.einsum("bihd,bjhd->bhij", query.transpose(1, 2), key.transpose(1, 2)) / 8**0.5
    return torch.einsum("bhij,bjhd->bhid", torch.where(EARLIER, scores, -1e9).softmax(-1), value.transpose(1, 2))


def with_bmm(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    scores = torch.baddbmm(EARLIER.float().log(), query.flatten(0, 1), key.flatten(0, 1).mT, alpha=8**-0.5)
    return torch.bmm(scores.softmax(2), value.flatten(0, 1)).unflatten(0, (2, 4))


@pytest.mark.parametrize("function", [with_matmul, with_einsum, with_bmm])
def test_attention_that_is_written_out(tmp_path: Path, function: Callable[..., Tensor]) -> None:
    query, key, value = operands()
    output, run = traced(tmp_path, Attention(function, heads=4), query, key, value)
    assert torch.equal(run.values("", "probs"), output)
    assert torch.equal(run.values("", "mask"), EARLIER[None, None])
    for kind, tensor in {"query": query, "key": key, "value": value}.items():
        assert torch.equal(run.values("", kind), tensor)


@pytest.mark.parametrize("function", [with_matmul, scaled_dot_product_attention])
def test_probabilities_come_before_dropout_and_draw_no_numbers(tmp_path: Path, function: Callable[..., Tensor]) -> None:
    expected, next_number = function(*operands(), dropout_p=0.5), torch.rand(1)
    output, run = traced(tmp_path, Attention(function), *operands(), dropout_p=0.5)
    assert torch.equal(output, expected)
    assert torch.rand(1) == next_number
    assert_close(run.values("", "probs"), function(*operands()))


def test_a_module_may_attend_twice(tmp_path: Path) -> None:
    model = Attention(lambda *given: torch.stack([scaled_dot_product_attention(*given), with_matmul(*given)]))
    output, run = traced(tmp_path, model, *operands())
    assert_close(torch.stack([run.values("", "probs"), run.values("", "probs", part="1")]), output)


def test_what_is_not_attention_gets_a_note_and_no_guess(tmp_path: Path) -> None:
    _, run = traced(tmp_path, Attention(lambda query, key, value: (query @ key.mT).relu() @ value), *operands())
    assert run.captures(kind="probs") == []
    assert "a way that the probe does not know" in run.steps[0]["notes"][0]


def test_too_many_probabilities_get_a_note(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_attention, "MOST_PROBABILITIES", 279)
    _, run = traced(tmp_path, Attention(scaled_dot_product_attention), *operands())
    assert (len(run.captures(kind="query")), run.captures(kind="probs")) == (1, [])
    assert "280 values" in run.steps[0]["notes"][0]


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_exception_leaves_no_mode_behind(tmp_path: Path, error: type[BaseException]) -> None:
    def fail() -> Tensor:
        assert _get_current_function_mode_stack()
        raise error

    model = Attention(fail)
    with tensormorph.trace(model, tmp_path / "run.tmrun"):
        with pytest.raises(error):
            model()
        assert _get_current_function_mode_stack() == []


PADDING = torch.tensor([[False] * 5, [False] * 3 + [True] * 2])


@pytest.mark.parametrize(
    "options",
    [{"batch_first": True}, {}, {"add_bias_kv": True, "add_zero_attn": True}, {"kdim": 6, "vdim": 6, "bias": False}],
)
@torch.no_grad()
def test_multihead_attention(tmp_path: Path, options: dict[str, Any]) -> None:
    torch.manual_seed(0)
    model = nn.MultiheadAttention(16, 4, **options).eval()
    query = torch.randn((2, 5, 16) if model.batch_first else (5, 2, 16))
    source = query if model.kdim == 16 else torch.randn(5, 2, 6)
    masks = {"key_padding_mask": PADDING, "attn_mask": ~EARLIER[:, :5]}
    (output, _), run = traced(tmp_path, model, query, source, source, need_weights=False, **masks)
    assert torch.equal(output, model(query, source, source, need_weights=False, **masks)[0])
    _, expected = model(query, source, source, average_attn_weights=False, **masks)
    assert_close(run.values("", "probs"), expected)
    assert torch.equal(run.values("", "mask").expand_as(expected), expected > 0)


@pytest.mark.filterwarnings("ignore:.*[nN]ested")
@pytest.mark.parametrize("norm_first", [False, True])
@torch.no_grad()
def test_a_fused_encoder_stays_fused(tmp_path: Path, norm_first: bool) -> None:
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(16, 4, 32, batch_first=True, norm_first=norm_first)
    model, source = Attention(nn.TransformerEncoder(layer, 2)).eval(), torch.randn(2, 5, 16)
    output, run = traced(tmp_path, model, source, src_key_padding_mask=PADDING)
    assert torch.equal(output, model(source, src_key_padding_mask=PADDING))
    assert run.captures("function.layers.0.linear1") == []
    source = layer.norm1(source) if norm_first else source
    _, expected = layer.self_attn.eval()(source, source, source, PADDING, average_attn_weights=False)
    assert_close(run.values("function.layers.0.self_attn", "probs")[:, :, :3], expected[:, :, :3])
    assert not any("attention" in note for note in run.steps[0]["notes"])
