"""supple.distributed on a real Ray, on loopback."""

import copy
import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import ray
import supple
import supple.distributed
import supple.rollout
from ray.cluster_utils import Cluster
from worlds import load, shaken

# A dead node is noticed in a few seconds.
HEALTH = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
HEAD = {"num_cpus": 0, "_system_config": HEALTH}
MEMORY = {"object_store_memory": 100_000_000}


def work(model, worlds, steps):
    start = shaken(model, worlds).state[:, : 1 + model.nq + model.nv + model.na]
    return start, np.random.default_rng(0).uniform(-1, 1, (worlds, steps, model.nu))


def assert_as_local(model, start, control, precision="double", **options):
    data = supple.MjData(model[0] if isinstance(model, list) else model)
    arguments = (model, data, start, control)
    sharded = supple.distributed.rollout(*arguments, precision=precision, **options)
    local = supple.rollout.rollout(*arguments, precision=precision)
    assert [a.tobytes() for a in sharded] == [a.tobytes() for a in local]


@pytest.fixture
def disconnect():
    yield
    ray.shutdown()


def test_with_no_address_it_starts_a_ray_on_loopback(disconnect):
    model = load("constraints")
    assert_as_local(model, *work(model, 21, 10), "single")
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]

    # Only the last shard has a model that lanes cannot take with the others.
    models = [copy.copy(model) for _ in range(6)]
    models[5].opt.impratio = 2
    assert_as_local(models, *work(model, 6, 10), chunk_size=2)
    with pytest.raises(ValueError, match="connected elsewhere"):
        assert_as_local(model, *work(model, 2, 1), address="127.0.0.1:1")


OWN_RAY = """
import ray, supple, supple.distributed
model = supple.MjModel.from_xml_string("<mujoco/>")
for _ in range(2):
    supple.distributed.rollout(model, supple.MjData(model), [0.0])
print(*(node["NodeManagerAddress"] for node in ray.nodes()), ray.get_runtime_context().gcs_address)
"""


def test_it_stays_on_loopback_though_ray_was_imported_first():
    usual = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    printed = subprocess.check_output([sys.executable, "-c", OWN_RAY], env=usual, text=True)
    assert [address.partition(":")[0] for address in printed.split()] == ["127.0.0.1"] * 2


def test_the_workers_of_a_program_under_supple_run_use_supple(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        OWN_RAY + "print(ray.get(ray.remote(lambda: __import__('mujoco').__name__).remote()))"
    )
    printed = subprocess.check_output([sys.executable, "-m", "supple.run", script], text=True)
    assert printed.split()[-1] == "supple"


@pytest.mark.parametrize("scheme", ["", "ray://"])
@supple.distributed.local_only()
def test_a_cluster_can_be_named_again_and_in_other_words(scheme, monkeypatch):
    node = supple.distributed.LOCAL_NODE | MEMORY | {"num_cpus": 1}
    if scheme:
        pytest.importorskip("grpc")
        # Ray's proxy forks to start a server, and gRPC's fork handlers can abort that child.
        monkeypatch.setenv("GRPC_ENABLE_FORK_SUPPORT", "0")
        with socket.create_server(("127.0.0.1", 0)) as free:
            node["ray_client_server_port"] = free.getsockname()[1]
    cluster = Cluster(initialize_head=True, head_node_args=node)
    try:
        port = node["ray_client_server_port"] if scheme else cluster.address.partition(":")[2]
        model = load("constraints")
        for host in ["localhost", "localhost", "127.0.0.1"]:
            assert_as_local(model, *work(model, 3, 2), address=f"{scheme}{host}:{port}")
        for elsewhere in ["localhost:1", "ray://localhost:1"]:
            with pytest.raises(ValueError, match="connected elsewhere"):
                assert_as_local(model, *work(model, 3, 2), address=elsewhere)
    finally:
        ray.shutdown()
        cluster.shutdown()


@supple.distributed.local_only()
def test_the_shard_of_a_node_that_dies_is_run_again():
    node = supple.distributed.LOCAL_NODE | MEMORY
    cluster = Cluster(initialize_head=True, head_node_args=node | HEAD)
    reports = []
    try:
        doomed = cluster.add_node(**node, num_cpus=1)

        # The head runs nothing, so every shard that is left is on that node or waits for it.
        def replace_the_worker(done, total):
            if not reports:
                time.sleep(0.05)
                cluster.remove_node(doomed, allow_graceful=False)
                cluster.add_node(**node, num_cpus=1)
            reports.append((done, total))

        model = load("humanoid")
        options = {"address": cluster.address, "chunk_size": 64, "progress": replace_the_worker}
        assert_as_local(model, *work(model, 256, 600), **options)
        assert sorted(node["Alive"] for node in ray.nodes()) == [False, True, True]
    finally:
        ray.shutdown()
        cluster.shutdown()
    assert reports == [(done, 256) for done in (64, 128, 192, 256)]


def test_callbacks_are_refused():
    model = load("arm")
    supple.set_mjcb_control(lambda model, data: None)
    try:
        with pytest.raises(ValueError, match="mjcb_control"):
            supple.distributed.rollout(model, supple.MjData(model), *work(load("arm"), 2, 1))
    finally:
        supple.set_mjcb_control(None)
