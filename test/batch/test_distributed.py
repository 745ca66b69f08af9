"""supple.distributed on a real Ray, on loopback."""

import copy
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
