"""Traces a Hugging Face model on a prompt: python -m tensormorph MODEL PROMPT -o run.tmrun."""

from __future__ import annotations

import argparse
import re
import shlex
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import torch

from . import trace
from ._levels import DEFAULT_BUDGET, TO_KEEP_MORE
from ._pretrained import Refusal, encode, load, run
from ._records import Level
from ._wire import LiveError


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of tokens")
    return int(text)


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([KMGT])(I?))?B?", text.upper())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size; write one such as 500MiB or 2GB")
    number, prefix, binary = match.groups()
    power = "KMGT".index(prefix) + 1 if prefix else 0
    return int(float(number) * (1024 if binary else 1000) ** power)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tmorph-trace", description="Traces a Hugging Face model on a prompt.")
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model's folder, or its name on the Hub")
    add("prompts", metavar="PROMPT", nargs="+", help="the text to run; several make a padded batch")
    add("-o", "--output", metavar="FILE", help="the trace to write (default: run.tmrun, or none with --live)")
    add("--level", choices=get_args(Level)[1:], default="full", help="how much to keep of a tensor (default: full)")
    add("--generate", type=_count, default=0, metavar="N", help="generate up to N tokens greedily, a step for each")
    add("--backward", action="store_true", help="end with a step over the whole text that has gradients")
    add("--chat", action="store_true", help="give the prompt as a user's message, in the model's chat template")
    add("--dtype", choices=["auto", "float32", "bfloat16", "float16"], default="auto", help="default: as stored")
    add("--device", default="cpu", help="such as cuda:0 (default: cpu)")
    add("--budget", type=_size, default=DEFAULT_BUDGET, metavar="SIZE", help="the most to write (default: 1GiB)")
    add("--live", metavar="URL", help="stream to the workbench at this address")
    add("--trust-remote-code", action="store_true", help="run the Python code that comes with the model")
    return parser


def _trace(options: argparse.Namespace) -> None:
    path = options.output or (None if options.live else "run.tmrun")
    if path and not Path(path).expanduser().parent.is_dir():
        raise Refusal(f"cannot write {path}: its folder does not exist")
    model, tokenizer = load(options.model, options.dtype, options.device, options.trust_remote_code)
    if options.generate and not model.can_generate():
        raise Refusal(f"{options.model} is a {type(model).__name__}, which does not generate; leave out --generate")
    inputs = encode(model, tokenizer, options.prompts, chat=options.chat, more=options.generate)
    predicts_the_next = model.can_generate() and not model.config.is_encoder_decoder
    if options.backward and predicts_the_next and inputs["input_ids"].shape[1] + options.generate < 2:
        raise Refusal("one token leaves nothing to predict, so --backward has no loss; give a longer prompt")

    with trace(model, path, level=options.level, tokenizer=tokenizer, budget=options.budget, live=options.live):
        answers = run(model, tokenizer, inputs, generate=options.generate, backward=options.backward)
    for answer in answers:
        print(answer)
    if path:
        size = Path(path).expanduser().stat().st_size / 2**20
        print(f"Wrote {path} ({size:,.1f} MiB). Open it with: tmorph {shlex.quote(path)}", file=sys.stderr)


def _show_warning(message: Warning | str, *_place: object, **_stream: object) -> None:
    """A line of source, and the names of Python's arguments, are of no use at a shell."""
    text = str(message).removeprefix("tensormorph: ")
    text = text.replace(TO_KEEP_MORE, "To keep more, raise --budget.")
    print(f"tmorph-trace: warning: {text}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    options = _parser().parse_intermixed_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            _trace(options)
    except (Refusal, LiveError, OSError, ValueError, torch.cuda.OutOfMemoryError) as error:
        print(f"tmorph-trace: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
