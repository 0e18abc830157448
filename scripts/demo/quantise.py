"""Writes demo:q4, which is demo:base with its matrices quantised to 4 bits by mlx.

pip install 'mlx[cpu]==0.32.5'
python scripts/demo/quantise.py
"""

import json
import shutil
from pathlib import Path

import mlx.core as mx

DEMO = Path(__file__).resolve().parents[2] / "internal" / "demo"

# Of the group sizes that MLX offers, only 32 divides the hidden size of 160.
QUANTIZATION = {"group_size": 32, "bits": 4, "mode": "affine"}


def quantised(weights: dict[str, mx.array]) -> dict[str, mx.array]:
    """Keeps base's names, where mlx-lm would stack the experts under others."""
    stored = {}
    for name, weight in weights.items():
        module = name.removesuffix(".weight")
        # A router is tiny, and a small error in it sends a token to other experts.
        if weight.ndim < 2 or module.endswith(".mlp.gate"):
            stored[name] = weight
        else:
            stored[name], stored[f"{module}.scales"], stored[f"{module}.biases"] = mx.quantize(weight, **QUANTIZATION)
    return stored


def main() -> None:
    base, q4 = DEMO / "base", DEMO / "q4"
    q4.mkdir(exist_ok=True)
    weights = mx.load(str(base / "model.safetensors"))
    mx.save_safetensors(str(q4 / "model.safetensors"), quantised(weights), {"format": "mlx"})

    config = json.loads((base / "config.json").read_text())
    config |= {"quantization": QUANTIZATION, "quantization_config": QUANTIZATION}
    (q4 / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")
    for name in ("generation_config.json", "tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(base / name, q4 / name)


if __name__ == "__main__":
    main()
