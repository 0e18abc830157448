"""Writes a GGUF file of one type with the matrices of a 1.1B Llama: python write.py TYPE LAYERS FILE

gguf cannot quantise to the K types, so the codes and the sub-block scales are random bytes. The F16 scales are random
too, and of a size that makes the values about as large as a model's.
"""

import sys

import gguf
import numpy as np

HIDDEN, KEYS, FEED_FORWARD, VOCABULARY = 2048, 256, 5632, 32000
LAYER = {
    "attn_q": (HIDDEN, HIDDEN),
    "attn_k": (KEYS, HIDDEN),
    "attn_v": (KEYS, HIDDEN),
    "attn_output": (HIDDEN, HIDDEN),
    "ffn_gate": (FEED_FORWARD, HIDDEN),
    "ffn_up": (FEED_FORWARD, HIDDEN),
    "ffn_down": (HIDDEN, FEED_FORWARD),
}
# The usual size of each F16 in a block, by its offset.
SCALES = {"Q4_K": {0: 1e-4, 2: 7.5e-4}, "Q6_K": {208: 2e-5}, "Q8_0": {0: 3e-4}}


def random_blocks(random: np.random.Generator, kind: gguf.GGMLQuantizationType, shape: tuple[int, int]) -> np.ndarray:
    block_values, block_bytes = gguf.GGML_QUANT_SIZES[kind]
    blocks = random.integers(0, 256, (shape[0] * shape[1] // block_values, block_bytes), np.uint8)
    for offset, size in SCALES[kind.name].items():
        scales = size * random.uniform(0.5, 1.5, (len(blocks), 1))
        blocks[:, offset : offset + 2] = scales.astype(np.float16).view(np.uint8)
    return blocks.reshape(shape[0], -1)


def main() -> None:
    kind, layers = gguf.GGMLQuantizationType[sys.argv[1]], int(sys.argv[2])
    shapes = {"token_embd": (VOCABULARY, HIDDEN), "output": (VOCABULARY, HIDDEN)}
    shapes |= {f"blk.{layer}.{name}": shape for layer in range(layers) for name, shape in LAYER.items()}
    writer, random = gguf.GGUFWriter(sys.argv[3], "llama"), np.random.default_rng(0)
    writer.add_block_count(layers)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", random_blocks(random, kind, shape), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
