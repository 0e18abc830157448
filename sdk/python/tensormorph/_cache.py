"""Captures the KV cache of a transformers model. It is known by its attributes, so transformers is not imported."""

from __future__ import annotations

from typing import Any

from torch import Tensor

from ._extension import Call, Extension
from ._recorder import Recorder
from ._tensors import unobserved

_SOURCES_OF_CROSS_ATTENTION = ("key_value_states", "encoder_hidden_states")


def cache_in(call: Call) -> Any:
    """The cache among a call's arguments, or None."""
    return next((each for each in (*call.args, *call.kwargs.values()) if hasattr(each, "get_seq_length")), None)


class KeyValueCache(Extension):
    """Gives an attention module its layer of the cache, as the module left it."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._wrappers: set[tuple[str, int]] = set()

    def step_ended(self) -> None:
        self._wrappers.clear()

    def module_ended(self, call: Call, output: object) -> None:
        if "Attention" not in type(call.module).__name__ or (call.name, call.index) in self._wrappers:
            return
        index = getattr(call.module, "layer_idx", getattr(call.module, "layer_id", None))
        cache = cache_in(call)
        if cache is None or not isinstance(index, int):
            return
        if call.parent:
            self._wrappers.add((call.parent.name, call.parent.index))
        if self._recorder.level_of(call.name) == "off":
            return
        if hasattr(cache, "cross_attention_cache"):
            given = call.arguments()
            crosses = any(given.get(name) is not None for name in _SOURCES_OF_CROSS_ATTENTION)
            cache = cache.cross_attention_cache if crosses else cache.self_attention_cache
        layers = getattr(cache, "layers", ())
        if index < len(layers):
            self._capture(call, layers[index])

    def _capture(self, call: Call, layer: Any) -> None:
        if "Quantized" in type(layer).__name__:
            self._recorder.note("The KV cache is left out, as it is quantised. Attention's key and value are kept.")
            return
        for kind, attribute in (("cache_key", "keys"), ("cache_value", "values")):
            tensor = getattr(layer, attribute, None)
            if isinstance(tensor, Tensor) and tensor.ndim == 4:
                with unobserved():
                    # A static cache has room for tokens that have not come.
                    length = int(layer.get_seq_length())
                    filled = tensor[:, :, :length] if length < tensor.shape[2] else tensor
                self._recorder.see(call.sighting(kind, filled))
