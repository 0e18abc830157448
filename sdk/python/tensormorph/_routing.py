"""Captures the choices of a mixture of experts. They are the model's own tensors: no router is computed again."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ._extension import Call, Extension
from ._recorder import Recorder
from ._tensors import members_of, obstacle, unobserved

_ROUTERS = ("gate", "router", "gating")
# The choice of a token that no expert had room for.
DROPPED = -1

Routes = tuple[Tensor, Tensor]


class Routing(Extension):
    """A block is a module with a child named `experts`.

    What that child is handed is best, since a block may rescale what its router returns. A list of experts is never
    called, and then what the router returned has to serve.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._routed: set[tuple[str, int]] = set()
        self._returned: dict[tuple[str, int], Routes] = {}

    def step_ended(self) -> None:
        self._routed.clear()
        self._returned.clear()

    def module_started(self, call: Call) -> None:
        if call.parent and call.module is _experts_of(call.parent.module):
            with unobserved():
                if routes := _routes_among([*call.args, *call.kwargs.values()][1:], call.module):
                    self._capture(call.parent, routes)

    def module_ended(self, call: Call, output: object) -> None:
        block = call.parent
        experts = _experts_of(block.module) if block else None
        if block and experts is not None and call.module in map(block.module._modules.get, _ROUTERS):
            returned = [value for _, value in members_of(output)]
            with unobserved():
                if routes := _routes_among(returned, experts) or _llama4_routes(call.module, returned):
                    self._returned[block.name, block.index] = routes
        elif _experts_of(call.module) is not None:
            self._block_ended(call)

    def _block_ended(self, block: Call) -> None:
        routes = self._returned.pop((block.name, block.index), None)
        if (block.name, block.index) in self._routed or self._recorder.level_of(block.name) == "off":
            return
        if routes:
            with unobserved():
                self._capture(block, routes)
            return
        self._recorder.note(
            f"The routing of {block.name or 'the model'} is left out: neither is its `experts` given the chosen "
            "experts and their weights, nor does a `gate` or `router` return them.",
            topic="routing",
        )

    def _capture(self, block: Call, routes: Routes) -> None:
        self._routed.add((block.name, block.index))
        choices, gates = (_by_position(block, tensor) for tensor in routes)
        self._recorder.see(block.sighting("choices", choices), block.sighting("gates", gates))


def _experts_of(module: nn.Module) -> nn.Module | None:
    return module._modules.get("experts")


def _routes_among(values: Iterable[object], experts: nn.Module) -> Routes | None:
    """Finds integers and weights of one shape, or a one-hot choice and its weight."""
    tensors = [
        each for each in values if isinstance(each, Tensor) and not obstacle(each) and each.ndim and each.numel()
    ]
    count = getattr(experts, "num_experts", None)
    integers = [each for each in tensors if not each.is_floating_point()]
    # Several flat lists of integers are a dispatch that is sorted by expert, not a choice for each token.
    for choices in (each for each in integers if each.ndim > 1 or len(integers) == 1):
        for gates in (each for each in tensors if each.is_floating_point()):
            is_one_hot = choices.ndim > 1 and choices.shape[-1] == count and bool(choices.sum(-1).max() <= 1)
            if is_one_hot and gates.numel() * choices.shape[-1] == choices.numel():
                kept, chosen = choices.flatten(0, -2).long().max(-1, keepdim=True)
                return chosen.masked_fill(kept == 0, DROPPED), gates.reshape(-1, 1) * kept
            if choices.shape == gates.shape and choices.dtype != torch.bool and not (is_one_hot and count != 2):
                return (choices, gates) if choices.ndim > 1 else (choices[:, None], gates[:, None])
    return None


def _llama4_routes(router: nn.Module, returned: list[object]) -> Routes | None:
    """This router returns a weight for every expert, which is 0 for those that the same topk did not choose."""
    if type(router).__name__ != "Llama4Router":
        return None
    weights, logits = returned
    if not (isinstance(weights, Tensor) and isinstance(logits, Tensor) and isinstance(router.top_k, int)):
        return None
    choices = logits.topk(router.top_k).indices
    return choices, weights.gather(-1, choices)


def _by_position(block: Call, tensor: Tensor) -> Tensor:
    """Blocks flatten the batch. The nearest module that was given those tokens unflattened says how."""
    chosen = tensor.shape[-1]
    call: Call | None = block
    while call:
        hidden = call.first_tensor()
        if hidden is not None and hidden.ndim == 3 and hidden.shape[:2].numel() * chosen == tensor.numel():
            return tensor.reshape(*hidden.shape[:2], chosen)
        call = call.parent
    return tensor.reshape(1, -1, chosen)
