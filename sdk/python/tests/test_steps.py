"""How calls become steps, and what is left when the budget, the disk or the pass gives out."""

import errno
import os
import re
from pathlib import Path
from typing import Any

import pytest
import tensormorph
import torch
from reading import read
from small_models import Apply, batch, mlp
from tensormorph import _statistics, _writer
from torch import nn


def test_each_step_is_in_the_file_once_the_next_begins(path: Path) -> None:
    model = mlp()
    with tensormorph.trace(model, path, level="full"):
        for number in range(3):
            model.zero_grad()
            model(batch() + number).sum().backward()
            assert [step["step"] for step in read(path).steps] == list(range(number))
    run = read(path)
    assert [(step["partial"], step["notes"]) for step in run.steps] == [(False, [])] * 3
    assert torch.equal(run.values("", "input", step=1), batch() + 1)
    assert torch.equal(run.values("0", "param_grad", "weight"), model[0].weight.grad)
    assert run.done == {"notes": []}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_keeps_off_the_file(path: Path) -> None:
    model, x = nn.Tanh(), batch()
    with tensormorph.trace(model, path, level="full"):
        model(x)
        if (worker := os.fork()) == 0:
            try:
                model(model(x + 1))
            finally:
                os._exit(0)
        os.waitpid(worker, 0)
        model(x + 2)
    assert torch.equal(read(path).values("", "input", step=1), x + 2)


def test_every(path: Path) -> None:
    model = mlp()
    with tensormorph.trace(model, path, level="full", every=3):
        for number in range(8):
            (model(batch()).sum() * number).backward()
    run = read(path)
    assert [step["step"] for step in run.steps] == [0, 3, 6]
    assert run.values("3", "param_grad", "bias", step=1).tolist() == [30] * 4


def test_children_that_are_called_directly(path: Path) -> None:
    model = Apply(lambda self, x: self.decoder(x), encoder=nn.Tanh(), decoder=nn.Tanh(), head=nn.Tanh())
    with tensormorph.trace(model, path):
        with torch.no_grad():
            for _ in range(2):
                model(model.encoder(batch()))
        model.head(model(batch()))
        for _ in range(2):
            model.head(model.decoder(batch()))
    run = read(path)
    outputs = [[capture["module"] for capture in run.captures(kind="output", step=i)] for i in range(len(run.steps))]
    assert outputs == [["encoder"], ["decoder", ""]] * 2 + [["decoder", "", "head"]] + [["decoder", "head"]] * 2


def test_a_backward_pass_through_two_steps_is_noted(path: Path) -> None:
    model = mlp()
    with tensormorph.trace(model, path, level="full"):
        (model(batch()) * model(batch() + 1)).sum().backward()
    run = read(path)
    assert run.captures(kind="output_grad", step=0) == []
    assert "earlier step" in run.steps[1]["notes"][0]
    assert torch.equal(run.values("0", "param_grad", "weight"), model[0].weight.grad)


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_exception_leaves_a_partial_step(path: Path, error: type[BaseException]) -> None:
    def fail(_self: nn.Module, _x: torch.Tensor) -> None:
        raise error("broken")

    model = nn.Sequential(nn.Tanh(), Apply(fail))
    with pytest.raises(error, match="broken"), tensormorph.trace(model, path):
        model(batch())
    run = read(path)
    assert run.steps[0]["partial"]
    assert [capture["module"] for capture in run.captures(kind="output")] == ["0"]
    assert run.done["error"] == f"{error.__name__}: broken"


def test_the_trace_goes_on_after_a_caught_exception(path: Path) -> None:
    model = mlp()
    with tensormorph.trace(model, path):
        with pytest.raises(RuntimeError):
            model(torch.ones(3))
        model(batch())
    assert [step["partial"] for step in read(path).steps] == [True, False]
    assert [step["notes"] for step in read(path).steps] == [["RuntimeError was raised in 0 (Linear)."], []]


def test_the_budget_lowers_the_level_and_then_stops(path: Path) -> None:
    model = nn.Sequential(nn.Linear(64, 64), nn.Tanh())
    with pytest.warns(tensormorph.TraceWarning, match="budget of 200 KiB") as warnings:  # noqa: SIM117
        with tensormorph.trace(model, path, level="full", budget=200 << 10):
            for _ in range(100):
                model(torch.randn(50, 64))
    run = read(path)
    assert ["lowered" in str(warning.message) for warning in warnings] == [True, False]
    assert "The trace stopped" in str(warnings[1].message)
    assert {warning.filename for warning in warnings} == {__file__}
    assert 197 << 10 < path.stat().st_size <= 200 << 10
    levels = "".join(
        "f" if "values" in capture else "t" if "tiles" in capture else "s"
        for step in run.steps
        for capture in step["captures"]
    )
    assert re.fullmatch("f+t+s+", levels)
    assert [note for step in run.steps for note in step["notes"]] == run.done["notes"]
    assert run.done["stopped"] == f"the budget of 200 KiB ran out in step {len(run.steps)}"


@pytest.mark.filterwarnings("ignore::tensormorph.TraceWarning")
@pytest.mark.parametrize("budget", range(2000, 16000, 2111))
def test_no_budget_is_exceeded(path: Path, budget: int) -> None:
    model = mlp()
    with pytest.raises(ValueError, match="0"), tensormorph.trace(model, path, level="full", budget=budget):
        for _ in range(8):
            model(batch()).sum().backward()
        raise ValueError(torch.rand(2000).tolist())
    assert path.stat().st_size <= budget
    assert read(path).done["error"].startswith("ValueError")


def test_a_full_disk_warns_once(path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def full(*_: object) -> None:
        raise OSError(errno.ENOSPC, "No space left on device")

    model = mlp().eval()
    with pytest.warns(tensormorph.TraceWarning, match="run.tmrun: No space left") as warnings:  # noqa: SIM117
        with tensormorph.trace(model, path, level="full"):
            model(batch())
            model(batch())
            monkeypatch.setattr(_writer.FileSink, "write", full)
            outputs = [model(batch()) for _ in range(3)]
    assert len(warnings) == 1
    assert torch.equal(outputs[-1], model(batch()))
    assert len(read(path).steps) == 1


def test_a_failure_of_the_probe_does_not_reach_the_pass(path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def exhausted(_tensor: torch.Tensor) -> None:
        raise torch.OutOfMemoryError("out of memory")

    model = mlp()
    with pytest.warns(tensormorph.TraceWarning, match="out of memory") as warnings, tensormorph.trace(model, path):
        model(batch())
        monkeypatch.setattr(_statistics, "measure", exhausted)
        for _ in range(2):
            model(batch()).sum().backward()
    run = read(path)
    assert (len(warnings), len(run.steps)) == (1, 1)
    assert "out of memory" in run.done["stopped"]


def test_only_a_run_is_overwritten(path: Path) -> None:
    model = mlp()
    for steps in (2, 1):
        with tensormorph.trace(model, path):
            for _ in range(steps):
                model(batch())
        assert len(read(path).steps) == steps
    newer = path.read_bytes()[:12] + b"\x02" + path.read_bytes()[13:]
    path.write_bytes(newer)
    with pytest.raises(FileExistsError, match="newer version"), tensormorph.trace(model, path):
        pass
    assert path.read_bytes() == newer
    path.write_text("a thesis")
    for taken in (path, path.parent):
        with pytest.raises(FileExistsError, match=r"not a \.tmrun"), tensormorph.trace(model, taken):
            pass
    assert path.read_text() == "a thesis"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"level": "all"}, "'all' is not a level"),
        ({"levels": {"0": "all"}}, "'all' is not a level"),
        ({"levels": {"encoder.*": "full"}}, "no module matches 'encoder"),
        ({"levels": "full"}, "level= sets them all"),
        ({"levels": {nn.ReLU(): "full"}}, "names of modules"),
        ({"tokenizer": "gpt2"}, "the tokenizer itself"),
        ({"weights": nn.ReLU()}, "a checkpoint's path"),
        ({"live": True}, "pass the URL"),
        ({"every": 0}, "every is 0"),
        ({"budget": 100}, "100 bytes cannot hold"),
        ({"budget": "1GB"}, "budget is '1GB'"),
        ({"path": None}, "nowhere to go"),
    ],
)
def test_a_wrong_call_makes_no_file(path: Path, arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message), tensormorph.trace(mlp(), **{"path": path} | arguments):
        pass
    assert not path.exists()


def test_a_path_may_begin_at_home_and_needs_its_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HOME", str(tmp_path))
    model = mlp()
    with tensormorph.trace(model, "~/run.tmrun"):
        model(batch())
    assert len(read(tmp_path / "run.tmrun").steps) == 1
    with pytest.raises(FileNotFoundError, match="folder does not exist"), tensormorph.trace(model, "~/new/run.tmrun"):
        pass


def test_a_block_that_calls_nothing_warns(path: Path) -> None:
    with pytest.warns(tensormorph.TraceWarning, match="no step"), tensormorph.trace(mlp(), path):
        pass
