"""Holds the package to the `python` lines of testdata/releases/*/surface.txt. With --update, it adds today's."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import pytest
import tensormorph
from tensormorph.__main__ import _parser

RELEASES = Path(__file__).resolve().parents[3] / "testdata" / "releases"


def arguments_of(name: str) -> Iterator[str]:
    for place, argument in enumerate(inspect.signature(getattr(tensormorph, name)).parameters.values()):
        position = "by keyword" if argument.kind is argument.KEYWORD_ONLY else f"at {place}"
        default = "required" if argument.default is argument.empty else f"default {argument.default!r}"
        yield f"{name}({argument.name}) {position}, {default}"


def offered() -> Iterator[str]:
    for name in tensormorph.__all__:
        value = getattr(tensormorph, name)
        yield name
        yield from (f"{name} = {word}" for word in get_args(value))
        if inspect.isfunction(value):
            yield from arguments_of(name)
        elif inspect.isclass(value):
            yield from (f"{name} is a {base.__name__}" for base in value.__bases__)
    for action in _parser()._actions:
        for option in action.option_strings:
            yield f"tmorph-trace {option}" + ("" if action.nargs == 0 else " VALUE")
            yield from (f"tmorph-trace {option} = {word}" for word in action.choices or [])


def test_nothing_that_a_release_promised_is_gone(request: pytest.FixtureRequest) -> None:
    lines = {f"python {line}" for line in offered()}
    if request.config.getoption("update"):
        file = RELEASES / tensormorph.__version__.rpartition(".")[0] / "surface.txt"
        file.write_text("\n".join(sorted(lines.union(file.read_text().splitlines()))) + "\n")
    recorded = [line for file in RELEASES.glob("*/surface.txt") for line in file.read_text().splitlines()]
    promised = {line for line in recorded if line.startswith("python ")}
    assert promised
    assert promised - lines == set()
