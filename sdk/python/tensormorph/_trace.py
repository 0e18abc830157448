"""The package's entry point."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from ._extension import Extension
from ._head import describe
from ._intercept import intercepted, refuse_if_traced
from ._levels import DEFAULT_BUDGET, Budget, levels_by_module
from ._passes import Passes
from ._recorder import Recorder
from ._records import Level, Sink
from ._warning import warn
from ._writer import PREAMBLE, FileSink, Writer, frame_size, packed

# A generous guess at what a module's captures add to a step's frame, until a step has been written.
_STEP_BYTES_PER_MODULE = 600


@contextmanager
def trace(
    model: torch.nn.Module,
    path: str | os.PathLike[str] | None = None,
    *,
    level: Level = "stats",
    levels: Mapping[str, Level] | None = None,
    budget: int = DEFAULT_BUDGET,
    every: int = 1,
    tokenizer: Any = None,
    weights: str | os.PathLike[str] | None = None,
) -> Iterator[None]:
    """Records the model's passes inside a `with` block. Each call of the model is a step, with its backward pass.

    Args:
        model: Any module. Its results are not changed.
        path: The .tmrun file. An earlier run there is replaced; any other file is refused.
        level: "stats" keeps each tensor's statistics, "tiles" also those of its tiles and channels, "full" its
            values, and "off" nothing.
        levels: Levels by glob over module names. Each covers the modules inside a match, and a later one overrides.
        budget: The most bytes that the run may take. As it fills, the level falls, and at last the trace stops.
        every: Records steps 0, every, 2 × every and so on.
        tokenizer: A Hugging Face tokenizer, to label the tokens with their text.
        weights: Where tmorph finds the model's weights. A Hugging Face model knows that itself.
    """
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"a {type(model).__name__} cannot be traced; pass a torch.nn.Module")
    if not isinstance(every, int) or every < 1:
        raise ValueError(f"every is {every!r}; pass a whole number of steps, 1 or more")
    if path is None:
        raise ValueError("the trace has nowhere to go; pass a path")
    refuse_if_traced(model)
    modules = dict(model.named_modules())
    module_levels = levels_by_module(modules, level, levels or {})
    head = packed(describe(model, weights))
    allowance = Budget(budget, len(modules) * _STEP_BYTES_PER_MODULE)
    if not allowance.holds_step(len(PREAMBLE) + frame_size(len(head))):
        raise ValueError(f"a budget of {allowance} cannot hold even the model's description; pass more bytes")

    with ExitStack() as cleanup:
        sinks: list[Sink] = []
        if path is not None:
            sinks.append(FileSink(path))
        writer = Writer(sinks)
        cleanup.callback(writer.close)
        writer.begin(head)

        recorder = Recorder(writer, module_levels, allowance)
        cleanup.push(lambda _type, error, _traceback: recorder.finish(error))
        recorder.extensions += _extensions(recorder, model, tokenizer)
        recorder.attach()

        passes = Passes(model, recorder, every)
        cleanup.callback(passes.release)
        cleanup.enter_context(intercepted(list(modules.values()), passes.intercept))
        yield
    if not passes.began:
        warn("the run has no step, as the model was not called inside the block, or only as compiled code")


def _extensions(recorder: Recorder, model: torch.nn.Module, tokenizer: Any) -> list[Extension]:
    return []
