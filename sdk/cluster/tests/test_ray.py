"""The Ray driver on a cluster of two nodes on loopback, which read the models from a stand-in for S3."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from conftest import CLUSTER_FOLDER, TENSOR_BYTES, TENSORS, Machine, weights

# Ray reads these as it is imported. The last keeps it from looking for this machine's address on a network.
os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
ray = pytest.importorskip("ray")
cluster_utils = pytest.importorskip("ray.cluster_utils")

BASE, TUNED = "s3://models/base.safetensors", "s3://models/tuned.safetensors"
# The access key tells the server which worker, which tmorph and which node a request is from.
WRAPPER = """#!/bin/sh
AWS_ACCESS_KEY_ID="$PPID-$$-${TMORPH_CACHE##*/}" exec "$TMORPH_BINARY" "$@"
"""


class Store(ThreadingHTTPServer):
    """Serves ranges, and can kill whoever first asks for a second tensor: that one is in the middle of its part."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), StoreHandler)
        self.files = {"/models/base.safetensors": weights(1), "/models/tuned.safetensors": weights(2)}
        self.lock = threading.Lock()
        self.reset(victims=[])

    def reset(self, victims: list[str]) -> None:
        self.victims, self.killed = victims, False
        self.tensors_read: Counter[tuple[str, ...]] = Counter()

    def survives_reading(self, worker: str, tmorph: str, node: str) -> bool:
        with self.lock:
            self.tensors_read[worker, tmorph, node] += 1
            if self.killed or not self.victims or self.tensors_read[worker, tmorph, node] < 2:
                return True
            self.killed = True
            for victim in self.victims:
                os.kill(int({"worker": worker, "tmorph": tmorph}[victim]), signal.SIGKILL)
            return False

    def handle_error(self, *_: object) -> None:
        """The connections of the killed break."""


class StoreHandler(BaseHTTPRequestHandler):
    server: Store

    def do_GET(self) -> None:
        content = self.server.files.get(self.path)
        if content is None:
            return self.send_error(403)
        first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
        (sender,) = re.findall(r"Credential=([^/]+)", self.headers["Authorization"])
        if last - first > TENSOR_BYTES // 2 and "-" in sender and not self.server.survives_reading(*sender.split("-")):
            return None
        self.send_response(206)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Range", f"bytes {first}-{last}/{len(content)}")
        self.send_header("Content-Length", str(last + 1 - first))
        self.end_headers()
        self.wfile.write(content[first : last + 1])

    def log_message(self, *_: object) -> None:
        """Quiet."""


class Cluster:
    def __init__(self, address: str, wrapper: Path, store: Store) -> None:
        self.address, self.wrapper, self.store = address, wrapper, store

    def drive(self, machine: Machine, *words: str | Path) -> subprocess.CompletedProcess[str]:
        driver = CLUSTER_FOLDER / "ray_driver.py"
        return machine.run(sys.executable, driver, "--address", self.address, "--tmorph", self.wrapper, *words)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory, program: str) -> Iterator[Cluster]:
    folder = tmp_path_factory.mktemp("cluster")
    wrapper = folder / "tmorph"
    wrapper.write_text(WRAPPER)
    wrapper.chmod(0o755)
    with Store() as store, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=store.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{store.server_port}",
            "AWS_ACCESS_KEY_ID": "nobody",
            "AWS_SECRET_ACCESS_KEY": "unchecked",
            "AWS_EC2_METADATA_DISABLED": "true",
            "HOME": str(folder),
            "TMORPH_BINARY": program,
        }.items():
            patch.setenv(name, value)
        # Even with no dashboard or usage reports, this process would call the clouds' metadata services.
        patch.setattr(ray._private.node.Node, "start_api_server", lambda *_, **__: None)
        nodes = cluster_utils.Cluster()
        try:
            for node in ["one", "two"]:
                patch.setenv("TMORPH_CACHE", str(folder / node))
                nodes.add_node(node_ip_address="127.0.0.1", include_dashboard=False, no_monitor=True, num_cpus=1)
            yield Cluster(nodes.address, wrapper, store)
        finally:
            nodes.shutdown()
            store.shutdown()


def test_an_index_outlives_a_killed_worker(cluster: Cluster, here: Machine, alone: Machine) -> None:
    cluster.store.reset(victims=["worker", "tmorph"])
    done = cluster.drive(here, "-n", "4", "index", BASE, "--json")
    assert done.returncode == 0, done.stderr
    assert cluster.store.killed
    assert {node for _, _, node in cluster.store.tensors_read} == {"one", "two"}, "the driver reads no tensor"
    assert json.loads(done.stdout)["reused"] == TENSORS
    assert here.ask("stats", BASE) == alone.ask("stats", BASE)


def test_a_diff_outlives_a_killed_tmorph(cluster: Cluster, here: Machine, alone: Machine, tmp_path: Path) -> None:
    mapping = tmp_path / "mapping.json"
    swapped = [{"a": f"layers.{a}.weight", "b": f"layers.{b}.weight"} for a, b in [(0, 1), (1, 0)]]
    mapping.write_text(json.dumps({"version": 1, "overrides": swapped}))
    flags = ["--mapping", str(mapping), "--json", "--exit-code"]
    cluster.store.reset(victims=["tmorph"])
    done = cluster.drive(here, "-n", "3", "diff", BASE, TUNED, *flags)
    assert cluster.store.killed
    assert {node for _, _, node in cluster.store.tensors_read} <= {"one", "two"}, "the driver reads no tensor"
    expected = alone.run(alone.program, "diff", BASE, TUNED, *flags)
    assert done.returncode == expected.returncode == 1, done.stderr
    assert json.loads(done.stdout) == json.loads(expected.stdout)


def test_a_part_that_fails_tells_why(cluster: Cluster, here: Machine) -> None:
    cluster.store.reset(victims=["tmorph"])
    cluster.store.files["/models/other.safetensors"] = weights(3)
    done = cluster.drive(here, "-n", "2", "--retries", "0", "index", "s3://models/other.safetensors")
    assert (done.returncode, done.stdout) == (2, "")
    assert "/2 failed: tmorph was ended by signal 9" in done.stderr
