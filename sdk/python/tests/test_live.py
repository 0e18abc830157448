"""The probe's end of the wire protocol. web/e2e/live.spec.ts has it talk to the real engine."""

from __future__ import annotations

import signal
import socket
import threading
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

import pytest
import tensormorph
import torch
from reading import Run, read
from stand_in import TOKEN, StandIn
from tensormorph import _wire


@pytest.fixture
def workbench() -> Iterator[StandIn]:
    server = StandIn()
    yield server
    server.end()


@pytest.fixture
def model() -> torch.nn.Module:
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Tanh(), torch.nn.Linear(8, 2))


INPUT = torch.arange(12.0).reshape(3, 4)


def streamed(workbench: StandIn, folder: Path) -> Run:
    (folder / "streamed.tmrun").write_bytes(workbench.stream)
    return read(folder / "streamed.tmrun")


def farewells(caplog: pytest.LogCaptureFixture) -> list[str]:
    return [message for message in caplog.messages if "without the workbench" in message]


def test_the_stream_is_the_file_in_bounded_pieces(workbench, model, tmp_path: Path, monkeypatch, caplog) -> None:
    monkeypatch.setenv("TMORPH_LIVE", workbench.url)
    monkeypatch.setenv("http_proxy", f"{workbench.origin}/proxy")
    with tensormorph.trace(model, tmp_path / "run.tmrun", level="full"):
        model(torch.ones(100_000, 4))
    assert workbench.stream == (tmp_path / "run.tmrun").read_bytes()
    assert len(workbench.stream) > 8e6 and workbench.largest_body <= 1 << 20
    assert TOKEN.encode() not in workbench.stream and TOKEN not in str(streamed(workbench, tmp_path).head)
    assert workbench.checked == [] and caplog.messages == []
    assert "tensormorph-live" not in [thread.name for thread in threading.enumerate()]


def test_a_pause_reveals_the_module_in_full(workbench, model, tmp_path: Path) -> None:
    pauses = []

    def look_and_continue() -> None:
        pauses.append((list(workbench.checked), streamed(workbench, tmp_path)))
        workbench.order(pause=False)

    workbench.pause_at, workbench.on_pause = "1", look_and_continue
    with tensormorph.trace(model, live=workbench.url, breakpoints=["run.absmax > 0"]):
        model(INPUT).sum().backward()

    [(checked, paused)] = pauses
    assert checked == ["0", "1"] and paused.steps[0]["partial"]
    assert torch.equal(paused.values("1", "input"), model[0](INPUT))
    assert torch.equal(paused.values("1", "output"), model[:2](INPUT))
    assert workbench.checked[:4] == ["0", "1", "2", ""] and "0" in workbench.checked[4:]
    assert not streamed(workbench, tmp_path).steps[0]["partial"]


def test_a_breakpoint_armed_later_reaches_a_probe_that_sends_nothing(workbench, model) -> None:
    def arm(*_: object) -> None:
        workbench.order(check=True)
        time.sleep(0.2)

    model[1].register_forward_pre_hook(arm)
    with tensormorph.trace(model, live=workbench.url):
        model(INPUT)
    assert "0" not in workbench.checked and "2" in workbench.checked


@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize("fate", ["dead", "frozen", "detached"])
def test_training_carries_on(fate: str, is_paused: bool, workbench, model, tmp_path: Path, monkeypatch, caplog) -> None:
    monkeypatch.setattr(_wire, "PATIENCE", 0.6 if fate == "frozen" else _wire.PATIENCE)

    def go_away() -> None:
        if fate == "detached":
            workbench.order(leave="it was detached")
        else:
            workbench.become(fate)

    workbench.on_pause = go_away
    with tensormorph.trace(model, tmp_path / "run.tmrun", live=workbench.url, breakpoints=["run.absmax > 0"]):
        results = [model(INPUT)]
        if is_paused:
            workbench.pause_at = "1"
        else:
            go_away()
        results += [model(INPUT), model(INPUT)]
    assert all(torch.equal(result, model(INPUT)) for result in results)
    assert len(farewells(caplog)) == 1 and TOKEN not in caplog.text
    kept = read(tmp_path / "run.tmrun")
    assert [step["step"] for step in kept.steps if not step["partial"]] == [0, 1, 2] and kept.done is not None


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="sends a POSIX signal")
def test_ctrl_c_ends_a_pause(workbench, model, tmp_path: Path) -> None:
    workbench.pause_at = "1"
    main = threading.get_ident()
    workbench.on_pause = lambda: signal.pthread_kill(main, signal.SIGINT)
    # A shell starts its background jobs with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), tensormorph.trace(model, live=workbench.url, breakpoints=["x"]):
            model(INPUT)
    finally:
        signal.signal(signal.SIGINT, before)
    assert streamed(workbench, tmp_path).done["error"].startswith("KeyboardInterrupt")


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("{origin}/", "the URL has no token"),
        ("{origin}/?token=WRONG{token}", "the token is wrong"),
        ("{origin}/elsewhere/?token={token}", r"not a workbench that takes probes \(HTTP 404\)"),
        ("{closed}/?token={token}", "no workbench answers there"),
        ("127.0.0.1:7468/?token={token}", "not a URL"),
        ("http://127.0.0.1:port/?token={token}", "not a URL"),
        ("{origin}/?token={token}%0A", "not a URL"),
        ("{origin}/?token={token}", "the workbench speaks protocol 2, and this probe 1"),
    ],
)
def test_entering_says_what_is_wrong(url: str, message: str, workbench, model, tmp_path: Path) -> None:
    workbench.protocol = 2
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = url.format(origin=workbench.origin, token=TOKEN, closed=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with (
            pytest.raises(tensormorph.LiveError, match=message) as caught,
            tensormorph.trace(model, tmp_path / "run.tmrun", live=url),
        ):
            pass
    assert TOKEN not in "".join(traceback.format_exception(caught.value))
    assert not (tmp_path / "run.tmrun").exists()
