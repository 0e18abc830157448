"""Trains a tiny transformer under a live probe. In step 2, one weight makes one module overflow."""

import sys

import tensormorph
import torch
from torch import nn

WIDTH, VOCABULARY, LAYERS = 16, 32, 3


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj, self.o_proj = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(4))

    def forward(self, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        scores = self.q_proj(hidden) @ self.k_proj(hidden).mT + mask
        return self.o_proj(scores.softmax(-1) @ self.v_proj(hidden))


class MLP(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.up_proj = nn.Linear(WIDTH, 2 * WIDTH, bias=False)
        self.down_proj = nn.Linear(2 * WIDTH, WIDTH, bias=False)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        return self.down_proj(self.up_proj(hidden).relu())


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.self_attn, self.mlp = Attention(), MLP()

    def forward(self, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        hidden = hidden + self.self_attn(hidden, mask)
        return hidden + self.mlp(hidden)


class Tiny(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding(VOCABULARY, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.lm_head = nn.Linear(WIDTH, VOCABULARY, bias=False)

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        length = input_ids.shape[1]
        mask = torch.full((length, length), -torch.inf).triu(1)
        hidden = self.embed_tokens(input_ids)
        for layer in self.layers:
            hidden = layer(hidden, mask)
        return self.lm_head(hidden)


def train(model: nn.Module) -> str:
    losses = []
    tokens = torch.arange(6)[None]
    for step in range(5):
        if step == 2:
            model.get_parameter("layers.1.mlp.down_proj.weight").data[5] = 3e38
        loss = nn.functional.cross_entropy(model(tokens + step)[0], tokens[0])
        loss.backward()
        losses.append(loss.item())
    return str(losses)


def seeded() -> nn.Module:
    torch.manual_seed(0)
    return Tiny()


print(train(seeded()), flush=True)
# The test sends the URL once its breakpoint is set, so that torch loads while the page does.
url = sys.stdin.readline()
traced = seeded()
with tensormorph.trace(traced, live=url):
    print(train(traced))
