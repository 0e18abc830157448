"""Statistics, tiles and channels against float64 NumPy."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
import tensormorph
import torch
from reading import DTYPES, Record, Run, read
from tensormorph import _statistics

pytestmark = pytest.mark.filterwarnings("error::tensormorph.TraceWarning")


def traced(path: Path, tensor: torch.Tensor, level: tensormorph.Level) -> tuple[Run, Record]:
    model = torch.nn.Identity()
    with tensormorph.trace(model, path, level=level):
        model(tensor)
    run = read(path)
    return run, run.capture("", "output")


def assert_describes(stats: list[float | None], values: np.ndarray, no_extremes: tuple = (None, None)) -> None:
    finite = values[np.isfinite(values)]
    assert stats[:4] == [finite.size, np.isnan(values).sum(), np.isinf(values).sum(), (values == 0).sum()]
    assert tuple(stats[4:6]) == ((finite.min(), finite.max()) if finite.size else no_extremes)
    magnitudes = np.abs(finite).sum()
    assert stats[6] == pytest.approx(finite.sum(), rel=0, abs=1e-5 * magnitudes)
    assert stats[7:] == pytest.approx([magnitudes, (finite**2).sum(), (finite**4).sum()], rel=1e-5, abs=0)


def with_faults(tensor: torch.Tensor) -> torch.Tensor:
    flat = tensor.view(-1)
    flat[3], flat[-1], flat[len(flat) // 2], flat[7::11] = torch.nan, torch.inf, -torch.inf, -0.0
    return tensor


CASES = {
    "several chunks": lambda: torch.randn(700, 1001),
    "one value throughout": lambda: torch.full((600_000,), 0.1),
    "half zeros": lambda: torch.randn(300_000).relu(),
    "all zeros": lambda: torch.zeros(5, 3),
    "faults in some chunks": lambda: with_faults(torch.randn(1100, 1000)),
    "nothing finite": lambda: torch.tensor([torch.nan, torch.inf]),
    "near the largest float32": lambda: torch.rand(1000) * torch.finfo(torch.float32).max,
    "an additive mask": lambda: torch.full((64, 64), torch.finfo(torch.float32).min).triu(1),
    "fourth powers overflow": lambda: torch.randn(1000) * 1e10,
    "fourth powers underflow": lambda: torch.randn(1000) * 1e-12,
    "subnormal": lambda: torch.randn(1000) * 1e-42,
    "a subnormal is not zero": lambda: torch.tensor([1.0, 1e-44, 0.0]),
    "transposed": lambda: torch.randn(2, 300, 3, 200).transpose(1, 2),
    "with gaps": lambda: torch.randn(2, 1200, 900)[:, ::2, 100:700],
    "expanded": lambda: torch.randn(1, 7).expand(5, 7),
    "negated lazily": lambda: torch.randn(5, dtype=torch.complex64).conj().imag,
    "a view of a sparse tensor": lambda: torch.randn(3, 3).to_sparse().values(),
    "scalar": lambda: torch.tensor(-2.5),
    "empty": lambda: torch.empty(3, 0, 2),
}


@pytest.mark.parametrize("case", CASES)
def test_statistics_and_values(path: Path, case: str) -> None:
    tensor = CASES[case]()
    run, capture = traced(path, tensor, "full")
    assert_describes(capture["stats"], tensor.double().numpy())
    assert (capture["device"], capture["strides"]) == ("cpu", list(tensor.stride()))
    torch.testing.assert_close(run.values("", "output"), tensor, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize(
    ("make", "place"),
    [
        (lambda: torch.ones(4, 6), (False, None)),
        (lambda: torch.ones(4, 6).T.clone(), (False, None)),
        (lambda: torch.ones(4, 6).view(24), (True, 0)),
        (lambda: torch.ones(4, 6)[2:].detach(), (True, 12)),
    ],
)
def test_a_view_is_told_from_a_copy(
    path: Path, make: Callable[[], torch.Tensor], place: tuple[bool, int | None]
) -> None:
    _, capture = traced(path, make(), "stats")
    assert (capture["view"], capture.get("offset")) == place


@pytest.mark.parametrize("case", ["faults in some chunks", "near the largest float32", "transposed", "scalar"])
def test_the_arithmetic_for_accelerators(case: str, monkeypatch: pytest.MonkeyPatch, path: Path) -> None:
    monkeypatch.setattr(_statistics, "_DEVICE_CHUNK", 100_000)
    monkeypatch.setattr(_statistics, "measure", _statistics.measure_on_device)
    tensor = CASES[case]()
    assert_describes(traced(path, tensor, "stats")[1]["stats"], tensor.double().numpy())


@pytest.mark.parametrize("name", DTYPES)
def test_every_type(path: Path, name: str) -> None:
    dtype = DTYPES[name]
    numbers = torch.randn(9, 30) * 20
    tensor = (numbers if dtype.is_signed else numbers.relu()).to(dtype).T
    run, capture = traced(path, tensor, "full")
    assert capture["dtype"] == name
    assert_describes(capture["stats"], tensor.double().numpy())
    assert torch.equal(run.values("", "output").double(), tensor.double())
    run, capture = traced(path, tensor, "tiles")
    assert_describes(run.tiles(capture)[0, 0, 0].tolist(), tensor.double().numpy())


def test_large_integers_keep_exact_extremes(path: Path) -> None:
    _, capture = traced(path, torch.tensor([2**62 + 1, -(2**60) - 1]), "stats")
    assert capture["stats"][4:6] == [-(2**60) - 1, 2**62 + 1]


def test_a_sum_past_float64_is_null(path: Path) -> None:
    _, capture = traced(path, torch.tensor([1e100, -3e100], dtype=torch.float64), "stats")
    assert capture["stats"][6:] == [pytest.approx(-2e100), pytest.approx(4e100), pytest.approx(1e201), None]


@pytest.mark.parametrize("shape", [(2, 3, 130, 257), (128, 4300), (300,), (40, 5, 7)])
def test_tiles_and_channels(path: Path, shape: tuple[int, ...]) -> None:
    tensor = with_faults(torch.randn(shape))
    tensor[..., 256:257] = torch.nan
    run, capture = traced(path, tensor, "tiles")
    assert "values" not in capture
    matrices = tensor.double().numpy().reshape(-1, *(1, *shape)[-2:])
    tiles = run.tiles(capture)
    for matrix, row, column in np.ndindex(tiles.shape[:3]):
        values = matrices[matrix, row * 128 : (row + 1) * 128, column * 128 : (column + 1) * 128]
        assert_describes(tiles[matrix, row, column].tolist(), values, no_extremes=(np.inf, -np.inf))
    rows = np.ma.masked_invalid(matrices.reshape(-1, shape[-1]))
    expected = [np.abs(rows).max(0).filled(0), np.sqrt((rows**2).mean(0)).filled(0)]
    np.testing.assert_allclose(run.channels(capture), expected, rtol=1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_tensors_that_cannot_be_read_are_noted(path: Path) -> None:
    model = torch.nn.Identity()
    nested = torch.nested.nested_tensor([torch.ones(2), torch.ones(3)])
    with tensormorph.trace(model, path, level="full"):
        model([torch.ones(2, device="meta"), torch.eye(2).to_sparse(), nested, torch.ones(2) * 1j, torch.ones(2)])
    run = read(path)
    assert [capture["part"] for capture in run.captures()] == ["0.4", "4"]
    notes = run.steps[0]["notes"]
    assert len(notes) == 4
    assert all(word in note for word, note in zip(["meta", "sparse", "nested", "complex"], notes, strict=True))
