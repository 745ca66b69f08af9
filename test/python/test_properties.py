"""What must hold for every model, tried on random ones."""

import pickle

import numpy as np
import pytest
import supple
from models import differences
from random_models import random_data, random_model

each_seed = pytest.mark.parametrize("seed", range(12))
each_cone = pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
load = supple.MjModel.from_xml_string


def solved(seed, **options):
    model = load(random_model(seed, tolerance=0, **options))
    data = random_data(model, seed)
    supple.mj_forward(model, data)
    return model, data


def trajectory(model, data, steps=20):
    supple.mj_step(model, data, steps)
    assert not data.warning.number.any()
    return np.concatenate([data.qpos, data.qvel, data.act, data.sensordata])


def test_the_models_have_every_kind_of_constraint():
    kinds = {int(kind) for seed in range(12) for kind in solved(seed)[1].efc_type}
    assert kinds == {0, 1, 3, 4, 5, 6}


@each_seed
def test_saving_and_reloading_changes_nothing(seed):
    spec = supple.MjSpec.from_string(random_model(seed))
    model = spec.compile()
    assert differences(model, load(spec.to_xml())) == []
    binary = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(*(trajectory(m, random_data(m, seed)) for m in (model, binary)))


@each_seed
@each_cone
def test_inverse_dynamics_gives_back_the_forces(seed, cone):
    model, data = solved(seed, cone=cone)
    driven, constraints = data.qfrc_actuator.copy(), data.efc_force.copy()
    supple.mj_inverse(model, data)
    slack = 1e-7 * max(1, np.abs(constraints).max())
    np.testing.assert_allclose(data.qfrc_inverse, driven, atol=slack)
    np.testing.assert_allclose(data.efc_force, constraints, atol=slack)


@each_seed
@each_cone
@pytest.mark.parametrize(
    ("options", "slack"),
    [
        ({"jacobian": "sparse"}, 1e-8),
        ({"solver": "CG", "iterations": 5000}, 1e-5),
        ({"solver": "PGS", "iterations": 5000}, 1e-3),
    ],
    ids=["sparse", "CG", "PGS"],
)
def test_solvers_agree_with_newton(seed, cone, options, slack):
    newton, other = solved(seed, cone=cone)[1].qacc, solved(seed, cone=cone, **options)[1].qacc
    np.testing.assert_allclose(other, newton, atol=slack * np.abs(newton).max())


@each_seed
def test_a_restored_state_takes_the_same_path(seed):
    model = load(random_model(seed))
    data, fresh = random_data(model, seed), supple.MjData(model)
    trajectory(model, data)
    parts = supple.mjtState.mjSTATE_INTEGRATION
    state = np.empty(supple.mj_stateSize(model, parts))
    supple.mj_getState(model, data, state, parts)
    supple.mj_setState(model, fresh, state, parts)
    np.testing.assert_array_equal(trajectory(model, data), trajectory(model, fresh))


@each_seed
@pytest.mark.parametrize("solver", ["Newton", "PGS"])
def test_scarce_memory_drops_nothing(seed, solver):
    xml = random_model(seed, solver=solver)
    scarce = xml.replace("<option", '<size memory="1" nconmax="1" njmax="1"/><option')
    np.testing.assert_array_equal(
        *(trajectory(m, random_data(m, seed)) for m in (load(xml), load(scarce)))
    )
