"""Captures the tokens that a step is given, with their texts if a tokenizer is at hand."""

from __future__ import annotations

import os
import sys
from functools import cached_property, lru_cache
from typing import Any, TypeGuard

import torch
from torch import Tensor, nn

from ._attended import allowed_by
from ._cache import cache_in
from ._extension import Call, Extension
from ._recorder import Recorder
from ._records import Record
from ._tensors import obstacle, unobserved

_SENTENCEPIECE_SPACE = "▁"


class Tokens(Extension):
    """Where an encoder and a decoder run in one step, the tokens are the decoder's."""

    def __init__(self, recorder: Recorder, model: nn.Module, tokenizer: Any) -> None:
        self._recorder = recorder
        self._given = tokenizer
        self._config = getattr(model, "config", None)
        self._embeds = any(isinstance(module, nn.Embedding) for module in model.modules())
        self._texts: dict[int, str] = {}

    def step_started(self, call: Call) -> None:
        self._capture(call)

    def module_started(self, call: Call) -> None:
        if call.name.rpartition(".")[2] == "decoder" and getattr(self._config, "is_encoder_decoder", False):
            self._capture(call)

    def _capture(self, call: Call) -> None:
        given = call.arguments()
        with unobserved():
            ids = given.get("input_ids", call.first_tensor() if self._embeds and call.args else None)
            if not _is_matrix(ids) or ids.dtype not in (torch.int32, torch.int64):
                return
            cache = cache_in(call)
            record: Record = {"ids": ids.tolist(), "past": 0 if cache is None else int(cache.get_seq_length())}
            mask = _unpadded(given.get("attention_mask"), record["past"], ids.shape[1])
            if mask is not None and mask.shape == ids.shape:
                record["mask"] = mask.int().tolist()
        if self._tokenizer is not None:
            record["texts"] = [[self._text_of(token) for token in row] for row in record["ids"]]
        self._recorder.set_tokens(record)

    @cached_property
    def _tokenizer(self) -> Any:
        if self._given is not None:
            return self._given
        try:
            return _tokenizer_beside(self._config)
        except Exception as error:
            self._recorder.note(f"The tokens have no text, as the model's tokenizer did not load: {error}")
            return None

    def _text_of(self, token: int) -> str:
        if token not in self._texts:
            self._texts[token] = _spell(self._tokenizer, token)
        return self._texts[token]


def _is_matrix(value: object) -> TypeGuard[Tensor]:
    return isinstance(value, Tensor) and not obstacle(value) and value.ndim == 2 and value.numel() > 0


def _unpadded(mask: object, past: int, count: int) -> Tensor | None:
    """Which of a step's tokens are not padding. For a static cache, generate has made the mask a matrix already."""
    if isinstance(mask, dict):
        mask = mask.get("full_attention")
    if not isinstance(mask, Tensor) or obstacle(mask):
        return None
    if mask.ndim == 4:
        # Padding is hidden even from itself.
        return allowed_by(mask[:, 0].diagonal(past, 1, 2).contiguous())
    return mask[:, -count:] != 0 if mask.ndim == 2 else None


def _spell(tokenizer: Any, token: int) -> str:
    """A token's text. One that has none alone, as a part of a character has not, gets its name in the vocabulary."""
    name_of = getattr(tokenizer, "convert_ids_to_tokens", None) or getattr(tokenizer, "id_to_token", None)
    try:
        if name_of is None:
            return str(tokenizer.decode([token]))
        name, text = str(name_of(token) or token), str(tokenizer.decode([token], skip_special_tokens=False))
    except (IndexError, KeyError, OverflowError, TypeError):
        # A model may have more tokens than its tokenizer.
        return str(token)
    if name.startswith(_SENTENCEPIECE_SPACE) and not text.startswith(" "):
        return f" {text}"
    return name if not text or "\N{REPLACEMENT CHARACTER}" in text else text


def _tokenizer_beside(config: Any) -> Any:
    """Looks in the folder that a transformers model came from, or in the Hub's cache. It never uses the network."""
    name = str(getattr(config, "_name_or_path", "") or "")
    if not name or "transformers" not in sys.modules:
        return None
    if path := _file_of(name, "tokenizer.json", config):
        return _load(os.path.abspath(path), os.stat(path).st_mtime_ns)
    for vocabulary in ("vocab.txt", "vocab.json", "spiece.model", "tokenizer.model"):
        if path := _file_of(name, vocabulary, config):
            loader = sys.modules["transformers"].AutoTokenizer
            return loader.from_pretrained(os.path.dirname(path), local_files_only=True, trust_remote_code=False)
    return None


@lru_cache(maxsize=1)
def _load(path: str, modified: int) -> Any:
    """Loading can take longer than a pass, and a model is often traced again."""
    from tokenizers import Tokenizer

    return Tokenizer.from_file(path)


def _file_of(model: str, file: str, config: Any) -> str | None:
    if os.path.isabs(model) or os.path.exists(model):
        path: object = os.path.join(model, file)
    else:
        from huggingface_hub import try_to_load_from_cache

        path = try_to_load_from_cache(model, file, revision=getattr(config, "_commit_hash", None))
    return path if isinstance(path, str) and os.path.isfile(path) else None
