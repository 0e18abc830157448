"""Captures attention by watching the operations of the modules that may compute it."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack, _pop_mode, _push_mode

from ._attended import Attended, by_dot_product, by_multihead, with_four_axes
from ._eager import Follower
from ._extension import Call, Extension
from ._recorder import Recorder
from ._tensors import obstacle, unobserved

# The probabilities of one call are held whole while they are measured, and must not exhaust the user's memory.
MOST_PROBABILITIES = 1 << 28

# These leave their fused kernels while any mode is active, which changes their results.
_FUSED = (nn.MultiheadAttention, nn.TransformerEncoder, nn.TransformerEncoderLayer)
_NAMED_ATTENTION = re.compile("attention|attn", re.IGNORECASE)
_HEAD_COUNTS = ("num_heads", "n_heads", "n_head", "num_attention_heads", "heads")
_DOT_PRODUCT_PARAMETERS = ("query", "key", "value", "attn_mask", "dropout_p", "is_causal", "scale")


@dataclass
class _Frame:
    call: Call
    # The frame that the operations in this call count for: its own, an ancestor's, or none.
    owner: _Frame | None = None
    follower: Follower | None = None
    undo: Callable[[], object] | None = None
    # How often attention was seen in this call itself, and whether it or a call inside is accounted for.
    count: int = 0
    explained: bool = False


@dataclass
class _Thread(threading.local):
    frames: list[_Frame] = field(default_factory=list)


class _Watch(TorchFunctionMode):
    """Runs each operation as it is, and then shows it."""

    def __init__(self, show: Callable[[str, tuple[Any, ...], dict[str, Any], Tensor], None]) -> None:
        self._show = show

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if not torch.compiler.is_compiling() and isinstance(result, Tensor):
            self._show(getattr(func, "__name__", ""), args, kwargs or {}, result)
        return result


class Attention(Extension):
    """Gives an attention module its query, key, value, mask and probs."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._thread = _Thread()
        self._watch = _Watch(self._operation_ran)

    def detach(self) -> None:
        self._unwind(None)

    def module_started(self, call: Call) -> None:
        frames = self._thread.frames
        frame = _Frame(call, owner=frames[-1].owner if frames else None)
        frames.append(frame)
        if isinstance(call.module, _FUSED) or _kernel_of(call.module):
            frame.owner = None
            if _get_current_function_mode_stack()[-1:] == [self._watch]:
                _pop_mode()
                frame.undo = lambda: _push_mode(self._watch)
        elif _may_attend(call.module) and not _is_given_scores(frame):
            frame.owner = frame
            frame.explained = self._recorder.level_of(call.name) == "off"
            if not frame.explained:
                frame.follower = Follower(_head_count(call.module))
                if self._watch not in _get_current_function_mode_stack():
                    _push_mode(self._watch)
                    frame.undo = _pop_mode

    def module_ended(self, call: Call, output: object) -> None:
        frame = self._unwind(call)
        if frame is None:
            return
        if self._recorder.level_of(call.name) == "off":
            frame.explained = True
        elif type(call.module).forward is nn.MultiheadAttention.forward:
            self._multihead_ran(frame)
        elif type(call.module).forward is nn.TransformerEncoderLayer.forward and not frame.explained:
            frame.explained = True
            self._fused_layer_ran(call)
        elif not frame.explained and type(call.module).__name__.endswith("Attention"):
            kernel = _kernel_of(call.module)
            cure = f"{kernel} does not show it. Load the model with attn_implementation='sdpa' or 'eager'"
            self._give_up(frame, cure if kernel else "it is computed in a way that the probe does not know")
        if frame.explained and self._thread.frames:
            self._thread.frames[-1].explained = True

    def module_failed(self, call: Call) -> None:
        self._unwind(call)

    def _unwind(self, call: Call | None) -> _Frame | None:
        """Ends the frames up to that of this call, and returns it."""
        while self._thread.frames:
            frame = self._thread.frames.pop()
            # An owner refers to itself, which would keep its arguments until the next collection.
            frame.owner = None
            if frame.undo:
                frame.undo()
            if frame.call is call:
                return frame
        return None

    def _operation_ran(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], result: Tensor) -> None:
        frame = self._thread.frames[-1].owner if self._thread.frames else None
        if frame is None or frame.follower is None:
            return
        try:
            with unobserved():
                if obstacle(result):
                    return
                if name == "scaled_dot_product_attention":
                    given = dict(zip(_DOT_PRODUCT_PARAMETERS, args, strict=False)) | kwargs
                    self._capture(frame, _dot_product(frame.call, given, result.dtype))
                elif attended := frame.follower.follow(name, args, kwargs, result):
                    self._capture(frame, attended)
        except Exception as error:
            # This runs inside the user's pass, which must go on.
            frame.follower = None
            self._give_up(frame, f"{type(error).__name__}: {error}")

    def _multihead_ran(self, frame: _Frame) -> None:
        module, given = frame.call.module, frame.call.arguments()
        with unobserved():
            if isinstance(module, nn.MultiheadAttention) and obstacle(given["query"]) in (None, "nested"):
                self._capture(frame, by_multihead(module, given))

    def _fused_layer_ran(self, call: Call) -> None:
        """The layer's kernel has done the work of its attention module, without calling it."""
        layer, given = call.module, call.arguments()
        if not isinstance(layer, nn.TransformerEncoderLayer) or type(layer.self_attn) is not nn.MultiheadAttention:
            return
        with unobserved():
            source = layer.norm1.forward(given["src"]) if layer.norm_first else given["src"]
        masks = {"attn_mask": given.get("src_mask"), "key_padding_mask": given.get("src_key_padding_mask")}
        name = f"{call.name}.self_attn".removeprefix(".")
        if self._recorder.level_of(name) != "off":
            self._multihead_ran(_Frame(Call(name, call.index, layer.self_attn, (source,) * 3, masks, call)))

    def _capture(self, frame: _Frame, attended: Attended) -> None:
        attended = _with_shared_heads_once(frame.call.module, attended)
        tensors = {"query": attended.query, "key": attended.key, "value": attended.value}
        size = attended.query.shape[:3].numel() * attended.key.shape[2]
        if size > MOST_PROBABILITIES:
            self._give_up(frame, f"its probabilities would be {size:,} values. Trace a shorter or smaller batch")
        else:
            mask = attended.mask()
            tensors["mask"] = attended.query.new_ones(1, 1, 1, 1, dtype=torch.bool) if mask is None else mask
            tensors["probs"] = attended.probs()
        part = str(frame.count or "")
        frame.count += 1
        frame.explained = True
        self._recorder.see(*(frame.call.sighting(kind, tensor, part) for kind, tensor in tensors.items()))

    def _give_up(self, frame: _Frame, reason: str) -> None:
        frame.explained = True
        kind = type(frame.call.module).__name__
        subject = frame.call.name or "the model"
        self._recorder.note(f"The attention of {subject}, a {kind}, is left out: {reason}.", topic=f"attention {kind}")


def _may_attend(module: nn.Module) -> bool:
    """Watching costs time. Of the modules of torch and transformers, only those named for it compute attention."""
    if type(module).forward.__module__.startswith(("torch.", "transformers.")):
        return bool(_NAMED_ATTENTION.search(type(module).__name__))
    return True


def _is_given_scores(frame: _Frame) -> bool:
    """A module that is handed scores, such as a masked softmax, works for the module that made them."""
    follower = frame.owner.follower if frame.owner else None
    return follower is not None and follower.follows(frame.call.first_tensor())


def _kernel_of(module: nn.Module) -> str | None:
    """The name of a transformers model's attention implementation, if it is one that cannot be watched."""
    name = getattr(getattr(module, "config", None), "_attn_implementation", None)
    return name if isinstance(name, str) and re.search("flash|flex|paged", name) else None


def _head_count(module: nn.Module) -> int:
    counts = (getattr(module, name, None) for name in _HEAD_COUNTS)
    return next((count for count in counts if isinstance(count, int) and count > 0), 1)


def _group_size(module: nn.Module) -> int:
    size = getattr(module, "num_key_value_groups", 1)
    return size if isinstance(size, int) else 1


def _dot_product(call: Call, given: dict[str, Any], dtype: torch.dtype) -> Attended:
    # Under autocast, the kernel rounds its operands to the result's type.
    query, key, value = (_by_head(given[name].to(dtype)) for name in ("query", "key", "value"))
    bias = given.get("attn_mask")
    if bias is not None and given["query"].ndim > 4:
        bias = bias.expand(*given["query"].shape[:-3], *with_four_axes(bias).shape[1:])
    if bias is not None:
        bias = _by_head(bias) if given["query"].ndim == 3 else with_four_axes(bias)
    if _is_packed(call, query):
        query = query.flatten(1, 2)[:, :, None]
        if bias is not None and bias.shape[1] > 1:
            bias = bias.flatten(1, 2)[:, :, None]
    return by_dot_product(query, key, value, bias, causal=given.get("is_causal", False), scale=given.get("scale"))


def _by_head(tensor: Tensor) -> Tensor:
    """Three axes are a batch with one head."""
    return tensor[:, None] if tensor.ndim == 3 else with_four_axes(tensor)


def _is_packed(call: Call, query: Tensor) -> bool:
    """For a single token, transformers passes the heads of a group as the queries of one head."""
    hidden = call.first_tensor()
    is_one_token = hidden is not None and hidden.ndim == 3 and hidden.shape[1] == 1
    return is_one_token and query.shape[2] == _group_size(call.module) > 1


def _with_shared_heads_once(module: nn.Module, attended: Attended) -> Attended:
    """Undoes the copying of each KV head for every query head of its group."""
    size, key, value = _group_size(module), attended.key, attended.value
    if size < 2 or key.shape[1] != attended.query.shape[1] or key.shape[1] % size:
        return attended
    if not torch.equal(key[:, ::size].nan_to_num(), key[:, size - 1 :: size].nan_to_num()):
        return attended
    return replace(attended, key=key[:, ::size], value=value[:, ::size])
