"""What was stored in format 1 opens whole and, without the guards, moves as it did."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
import supple

# Written in format 1. Each model took 40 steps with its controls at 0.5 before it was stored, and
# 40 more for what is called later.
STORED = pickle.loads(
    gzip.decompress(Path(__file__).with_name("version1_features.pickle.gz").read_bytes())
)
each_model = pytest.mark.parametrize("stored", STORED["models"].values(), ids=STORED["models"])
ENABLE = supple.mjtEnableBit


def model_of(stored):
    return supple.MjModel.from_binary_path("model.mjb", {"model.mjb": stored["binary"]})


def advance(data):
    data.model.opt.compat = supple.mjtCompat.mjCOMPAT_3_12
    supple.mj_step(data.model, data, 40)


def assert_goes_on(data, stored):
    advance(data)
    np.testing.assert_allclose(data.qpos, stored["later"], atol=1e-7)
    np.testing.assert_allclose(data.sensordata, stored["later_readings"], atol=1e-7)


@each_model
def test_a_binary_model_and_a_state(stored):
    assert stored["binary"][8] == 1
    model = model_of(stored)
    assert model.eq_data.tolist() == [[*row, 0] for row in stored["eq_data"]]
    data = supple.MjData(model)
    supple.mj_setState(model, data, stored["state"], stored["signature"])
    assert_goes_on(data, stored)


@each_model
def test_pickled_data(stored):
    data = pickle.loads(stored["data"])
    for name, values in stored["contacts"].items():
        assert getattr(data.contact, name).tolist() == values
    force = np.empty(6)
    for index, expected in enumerate(stored["forces"]):
        supple.mj_contactForce(data.model, data, index, force)
        assert force == pytest.approx(expected)
    matrix = np.empty(9)
    for quaternion, expected in zip(data.geom_xquat, data.geom_xmat, strict=True):
        supple.mju_quat2Mat(matrix, quaternion)
        assert matrix == pytest.approx(expected)
    assert_goes_on(pickle.loads(pickle.dumps(data)), stored)


@each_model
def test_a_pickled_spec_and_its_archive(stored):
    data = supple.MjData(pickle.loads(stored["spec"]).compile())
    data.ctrl = 0.5
    advance(data)
    assert_goes_on(data, stored)


@each_model
def test_new_arrays_are_as_if_compiled(stored):
    old, new = model_of(stored), pickle.loads(stored["spec"]).compile()
    names = """jnt_plasticadr jnt_springyield geom_castshadow site_dataid cam_distortion flex_matid
        flex_plasticadr tex_contenttypeadr tendon_type tendon_capadr tendon_slipadr wrap_capstan
        geom_restitution pair_restitution dof_cable0 flex_mode0"""
    for name in names.split():
        np.testing.assert_array_equal(getattr(old, name), getattr(new, name), name)


@pytest.mark.parametrize(
    ("name", "flags", "solver"),
    [
        ("hard", ENABLE.mjENBL_HARD | ENABLE.mjENBL_ENERGY, "NEWTON"),
        ("speculative", ENABLE.mjENBL_SPECULATIVE, "NEWTON"),
        ("wide", 0, "WIDE"),
    ],
)
def test_options_keep_their_meaning(name, flags, solver):
    stored = STORED["models"][name]
    for options in model_of(stored).opt, pickle.loads(stored["option"]):
        assert options.enableflags == flags
        assert options.solver == supple.mjtSolver[f"mjSOL_{solver}"]


def test_todays_bits_are_not_taken_for_old_ones():
    model = model_of(STORED["models"]["plain"])
    model.opt.enableflags = ENABLE.mjENBL_IPC
    assert pickle.loads(pickle.dumps(model)).opt.enableflags == ENABLE.mjENBL_IPC
    assert pickle.loads(pickle.dumps(model.opt)).enableflags == ENABLE.mjENBL_IPC


def test_each_element_gets_its_flexs_material():
    assert model_of(STORED["models"]["flex"]).flex_matid.tolist() == [1, 1, 1, 1, -1, -1, 0]


def test_parts_of_a_scene():
    shape, eye = pickle.loads(STORED["shape"]), pickle.loads(STORED["eye"])
    assert (shape.label, shape.transparent, shape.castshadow) == ("mark", 1, 1)
    assert (eye.frustum_far, eye.projection) == (9, supple.mjtProjection.mjPROJ_ORTHOGRAPHIC)
    shape.castshadow = 0
    assert pickle.loads(pickle.dumps(shape)).castshadow == 0
