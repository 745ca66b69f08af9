"""Every real number of a model may differ between worlds, which still step in lanes."""

import operator

import numpy as np
import pytest
import supple
from supple.batch import MODEL_FIELDS, Batch
from worlds import assert_steps_as_alone, lanes_alone, load, shaken, twins

OUTPUTS = ("qpos", "qvel", "act", "time", "sensordata", "energy")
OVERRIDE = int(supple.mjtEnableBit.mjENBL_OVERRIDE)
MODELS = [
    ("constraints", {"cone": 0}),
    ("constraints", {"cone": 1, "integrator": 3, "enableflags": OVERRIDE}),
    ("constraints", {"cone": 1, "integrator": 1, "impratio": 3}),
    ("mechanisms", {"integrator": 0}),
    ("mechanisms", {"integrator": 2}),
    ("randomized", {"integrator": 3, "cone": 1}),
    ("randomized", {"integrator": 0}),
    ("randomized", {"integrator": 4}),
    ("taut", {}),
    ("surfaces", {"noslip_iterations": 2}),
]
# A zero in these stands for a choice: which states an actuator has, or that a feature is off.
KEEP_ZEROS = """actuator_dynprm actuator_gainprm actuator_biasprm actuator_delay sensor_delay
    sensor_interval eq_data sensor_cutoff geom_fluid jnt_springyield tendon_springyield wrap_capstan
    geom_solimp body_ipos body_iquat"""


def real_fields(model):
    values = {name: np.asarray(operator.attrgetter(name)(model)) for name in sorted(MODEL_FIELDS)}
    return [name for name, value in values.items() if value.dtype.kind == "f" and value.size]


def randomize(batch, name, random, model):
    """By 5%. Every other world also gets small values for zeros, and so takes other branches."""
    values = batch.expand(name)
    before = values.copy()
    values *= random.uniform(0.95, 1.05, values.shape)
    if name not in KEEP_ZEROS.split():
        values[::2] += (before[::2] == 0) * random.uniform(0, 0.004, values[::2].shape)
    if name.endswith("quat") or name == "jnt_axis":
        values /= np.linalg.norm(values, axis=-1, keepdims=True).clip(1e-9)
    if name == "wrap_prm":  # these are the ids of sites
        wraps = np.isin(model.wrap_type, [4, 5])
        values[:, wraps] = before[:, wraps]
    if name == "opt.tolerance":
        values *= 1e-15


@pytest.mark.parametrize(("name", "options"), MODELS)
def test_each_field_in_turn(name, options):
    model, random = load(name, tolerance=0, **options), np.random.default_rng(3)
    wrong = []
    for field in real_fields(model):
        batch = shaken(model, 3)
        randomize(batch, field, random, model)
        assert batch.nlane > 1, field
        try:
            assert_steps_as_alone(batch, OUTPUTS, steps=4, tolerance=1e-8)
        except AssertionError:
            wrong.append(field)
    assert wrong == []


def all_randomized(model, worlds, set_const, **settings):
    batch, random = shaken(model, worlds, **settings), np.random.default_rng(4)
    for field in real_fields(model):
        randomize(batch, field, random, model)
    if set_const:
        batch.set_const()
    return batch


def without_bounces(batch):
    """A bounce is taken alone, by a solve that stops short of rounding and so magnifies it."""
    for name in ["geom_restitution", "pair_restitution"]:
        batch.expand(name)[:] = 0
    return batch


@pytest.mark.parametrize("set_const", [False, True])
@pytest.mark.parametrize(("name", "options"), MODELS)
def test_all_fields_at_once(name, options, set_const):
    model = load(name, tolerance=0, **options)
    assert_steps_as_alone(without_bounces(all_randomized(model, 11, set_const)), OUTPUTS, steps=8)
    model.opt.tolerance = 1e-8
    floats = all_randomized(model, 11, set_const, precision="single")
    assert lanes_alone(without_bounces(floats)) == []


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize(("name", "options"), MODELS)
def test_bits_do_not_depend_on_the_models_of_other_worlds(name, options, precision):
    model = load(name, **options)
    source = all_randomized(model, 7, set_const=True)
    source.expand("opt.tolerance")[:] = [1e-8, 1e-4, 1e-8, 1e-6, 1e-9, 1e-3, 1e-8]
    models = [model, *(source.get_model(i) for i in range(1, 7))]

    def run(ids):
        batch = Batch(model, len(ids), nthread=1, precision=precision)
        batch.state[:] = source.state[ids]
        batch.set_models([models[i] for i in ids])
        assert batch.nlane > 1
        batch.step(nstep=25)
        return batch.state.copy()

    together = run(list(range(7)))
    for ids in [[0], [1], [2], [6, 0, 3], [5, 4]]:
        np.testing.assert_array_equal(run(ids), together[ids])


def test_a_loose_tolerance_stops_each_world_where_it_would_alone():
    batch = shaken(load("humanoid"), 6)
    batch.step(nstep=150)
    batch.expand("opt.tolerance")[:] = [1e-14, 1, 1e-1, 1e-14, 10, 1e-2]
    worlds = twins(batch)
    batch.step()
    for i, (model, data) in enumerate(worlds):
        supple.mj_step(model, data)
        np.testing.assert_allclose(batch.qvel[i], data.qvel, 0, 1e-8)


def test_formats_of_solref_and_a_medium_may_differ():
    batch = shaken(load("constraints", tolerance=0), 5)
    for name in ("geom_solref", "jnt_solref", "eq_solref", "dof_solref"):
        batch.expand(name)[1::2] = [-3000, -80]
    batch.expand("eq_solref")[4] = [0.05, -1]
    batch.expand("opt.density")[[0, 3]] = 100
    batch.expand("actuator_armature")[2] = 0.1
    batch.set_const()
    assert batch.nlane > 1
    assert_steps_as_alone(batch, OUTPUTS)


def test_a_world_whose_numbers_lanes_cannot_follow_steps_alone():
    batch = shaken(load("randomized", solver=1), 4, precision="single")
    batch.expand("opt.tolerance")[2] = (
        1e-3  # conjugate gradients then stop short of Newton's answer
    )
    assert lanes_alone(batch) == [2]


def test_a_delay_that_does_not_fit_fails_only_its_world():
    batch = shaken(load("randomized"), 4)
    batch.expand("actuator_delay")[1, 0] = 10
    with pytest.raises(supple.batch.SimulationError, match="needs"):
        batch.step()
    assert batch.status.tolist() == [0, 1, 0, 0]
    assert (batch.time > 0).tolist() == [True, False, True, True]
