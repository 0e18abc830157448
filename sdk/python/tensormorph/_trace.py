"""The package's entry point."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

from ._attention import Attention
from ._cache import KeyValueCache
from ._extension import Capture, Extension
from ._head import describe
from ._intercept import intercepted, refuse_if_traced
from ._levels import DEFAULT_BUDGET, Budget, levels_by_module
from ._live import Workbench, connect
from ._passes import Passes
from ._recorder import Recorder
from ._records import Level
from ._routing import Routing
from ._tokens import Tokens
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
    live: str | None = None,
    breakpoints: Sequence[str] = (),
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
        live: The URL of a running workbench to stream to, with or without a path. By default, TMORPH_LIVE.
        breakpoints: TQL conditions, such as "run.nan_count > 0", on which the workbench pauses the pass.
    """
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"a {type(model).__name__} cannot be traced; pass a torch.nn.Module")
    _check_arguments(budget=budget, every=every, tokenizer=tokenizer, weights=weights, live=live)
    refuse_if_traced(model)
    modules = dict(model.named_modules())
    module_levels = levels_by_module(modules, level, levels or {})
    head = packed(describe(model, weights))
    allowance = Budget(budget, len(modules) * _STEP_BYTES_PER_MODULE)
    if not allowance.holds_step(len(PREAMBLE) + frame_size(len(head))):
        raise ValueError(f"a budget of {allowance} cannot hold even the model's description; pass more bytes")

    with ExitStack() as cleanup:
        workbench = connect(live, breakpoints, name=type(model).__name__)
        writer = Writer([workbench] if workbench else [])
        cleanup.callback(writer.close)
        if path is not None:
            writer.add(FileSink(path))
        elif workbench is None:
            raise ValueError("the trace has nowhere to go; pass a path, or live= with a workbench's URL")
        writer.begin(head)

        recorder = Recorder(writer, module_levels, allowance)
        cleanup.push(lambda _type, error, _traceback: recorder.finish(error))
        recorder.extensions += _extensions(recorder, model, tokenizer)
        recorder.attach()
        if workbench:
            recorder.on_captures = partial(_check_breakpoints, workbench, recorder, has_file=path is not None)

        passes = Passes(model, recorder, every)
        cleanup.callback(passes.release)
        cleanup.enter_context(intercepted(list(modules.values()), passes.intercept))
        yield
    if not passes.began:
        warn("the run has no step, as the model was not called inside the block, or only as compiled code")


def _check_arguments(*, budget: object, every: object, tokenizer: object, weights: object, live: object) -> None:
    if not isinstance(every, int) or every < 1:
        raise ValueError(f"every is {every!r}; pass a whole number of steps, 1 or more")
    if not isinstance(budget, int | float):
        raise ValueError(f"budget is {budget!r}; pass a number of bytes, such as 4 << 30")
    if isinstance(tokenizer, str | os.PathLike):
        raise ValueError(f"tokenizer is {tokenizer!r}; pass the tokenizer itself, as AutoTokenizer loads it")
    if not isinstance(weights, str | os.PathLike | None):
        raise ValueError(f"weights is of type {type(weights).__name__}; pass a checkpoint's path, or a name on the Hub")
    if not isinstance(live, str | None):
        raise ValueError(f"live is of type {type(live).__name__}; pass the URL that tmorph printed when it started")


def _check_breakpoints(
    workbench: Workbench, recorder: Recorder, captures: Sequence[Capture], *, has_file: bool
) -> None:
    def reveal() -> None:
        recorder.store_in_full(captures)
        recorder.write_partial_step()

    if workbench.gone and not has_file:
        recorder.stop()
    elif workbench.checking and (step := recorder.step_number) is not None:
        recorder.settle()
        workbench.after(step, captures[-1].sighting.module, [capture.record for capture in captures], reveal)


def _extensions(recorder: Recorder, model: torch.nn.Module, tokenizer: Any) -> list[Extension]:
    return [Tokens(recorder, model, tokenizer), Attention(recorder), KeyValueCache(recorder), Routing(recorder)]
