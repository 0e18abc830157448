"""NumPy's side of compare.py.

numpy_svd.py write FILE SIDE    writes a square Gaussian matrix to a .npy file
numpy_svd.py time FILE TENSOR   prints the singular values as JSON, and the time of the call to svd alone
"""

import json
import sys
import time

import numpy as np


def time_svd(file: str, tensor: str) -> None:
    if file.endswith(".npy"):
        matrix = np.load(file)
    else:
        from safetensors.numpy import load_file

        matrix = load_file(file)[tensor]
    start, cpu_start = time.perf_counter(), time.process_time()
    values = np.linalg.svd(matrix, compute_uv=False)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    json.dump({"seconds": seconds, "cpu_seconds": cpu_seconds, "singular_values": values.tolist()}, sys.stdout)


if __name__ == "__main__":
    action, file, argument = sys.argv[1:]
    if action == "write":
        np.save(file, np.random.default_rng(0).standard_normal((int(argument), int(argument)), dtype=np.float32))
    else:
        time_svd(file, argument)
