"""Modules that several files of tests trace."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn


class Apply(nn.Module):
    """Runs a function of itself and its arguments, so that a test can write a forward pass in place."""

    def __init__(self, function: Callable[..., Any], **children: nn.Module) -> None:
        super().__init__()
        self.function = function
        for name, child in children.items():
            self.add_module(name, child)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(self, *args, **kwargs)


def mlp(*, inplace: bool = False) -> nn.Sequential:
    return nn.Sequential(nn.Linear(8, 16), nn.ReLU(inplace), nn.Dropout(0.25), nn.Linear(16, 4))


def batch() -> torch.Tensor:
    return torch.randn(2, 5, 8, generator=torch.Generator().manual_seed(1))
