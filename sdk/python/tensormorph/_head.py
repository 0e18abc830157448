"""Describes the model that runs, so that a reader can tell whether a checkpoint has its weights."""

from __future__ import annotations

import json
import math
import os
from datetime import datetime, timezone

import torch

from ._records import Record
from ._tensors import DTYPES, obstacle, unobserved
from ._version import VERSION

_SAMPLE_SIZE = 8


def describe(model: torch.nn.Module, weights: str | os.PathLike[str] | None) -> Record:
    """The HEAD record. Without `weights`, a Hugging Face model names the place that it was loaded from."""
    config = getattr(model, "config", None)
    reference = os.path.expanduser(weights) if weights is not None else str(getattr(config, "_name_or_path", "") or "")
    is_local = os.path.exists(reference)
    commit = getattr(config, "_commit_hash", None) if weights is None and not is_local else None
    with unobserved():
        parameters = [
            _parameter(name, parameter)
            for name, parameter in model.named_parameters()
            if parameter.dtype in DTYPES and not torch.nn.parameter.is_lazy(parameter)
        ]
    return {
        "probe": f"tensormorph {VERSION}",
        "runtime": f"torch {torch.__version__}",
        "started": datetime.now(timezone.utc).isoformat(timespec="milliseconds"),
        "model": os.path.abspath(reference) if is_local else reference,
        "commit": commit or "",
        "config": _config(config),
        "modules": [{"name": name, "class": type(module).__name__} for name, module in model.named_modules()],
        "parameters": parameters,
    }


def _config(config: object) -> Record | None:
    """A Hugging Face configuration, or a plain dictionary, with null for the numbers that JSON lacks."""
    try:
        text = config.to_json_string(use_diff=False) if hasattr(config, "to_json_string") else json.dumps(config)
        parsed = json.loads(text, parse_constant=lambda _: None)
    except (TypeError, ValueError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _parameter(name: str, parameter: torch.Tensor) -> Record:
    return {
        "name": name,
        "dtype": DTYPES[parameter.dtype],
        "shape": list(parameter.shape),
        "sample": _sample(parameter),
    }


def _sample(parameter: torch.Tensor) -> list[float | None]:
    count = parameter.numel()
    if count == 0 or obstacle(parameter):
        return []
    size = min(_SAMPLE_SIZE, count)
    flat = parameter.reshape(-1)
    values = torch.stack([flat[i * count // size] for i in range(size)]).cpu().double().tolist()
    return [value if math.isfinite(value) else None for value in values]
