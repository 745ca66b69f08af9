"""The conveniences of <supple/support.h>."""

from pathlib import Path

import numpy as np
import pytest
from twins import Twins

COMPAT = True
STATE = (1 << 15) - 1


@pytest.fixture
def twins():
    twins = Twins(path=Path(__file__).parents[2] / "model/quadruped/quadruped.xml")
    twins.call("mj_resetDataKeyframe", 0)
    twins.call("mj_step", 50)
    twins.set(qpos=twins.data.qpos.copy(), qvel=twins.data.qvel.copy())
    twins.call("mj_forward")
    return twins


def expect_same(twins, shape, call):
    ours, theirs = np.zeros(shape), np.zeros(shape)
    for side, result in zip(twins.sides, (ours, theirs), strict=True):
        call(*side, result)
    assert theirs.any()
    np.testing.assert_allclose(ours, theirs, 1e-7, 1e-9)


def test_matrices(twins):
    nv = twins.model.nv
    vectors = np.random.default_rng(0).normal(size=(2, nv))
    expect_same(twins, (3, nv), lambda e, m, d, out: e.mj_angmomMat(m, d, out, 1))
    expect_same(twins, (3, nv), lambda e, m, d, out: e.mj_angmomMat(m, d, out, 2))
    expect_same(twins, nv, lambda e, m, d, out: e.mj_mulM2(m, d, out, vectors[0]))
    expect_same(
        twins, (2, nv), lambda e, m, d, out: e.mj_solveM2(m, d, out, vectors, np.sqrt(d.qLDiagInv))
    )
    expect_same(
        twins,
        (2, 3, nv),
        lambda e, m, d, out: e.mj_jacPointAxis(m, d, *out, [1, 2, 3], [0, 1, 0], 3),
    )


def test_states(twins):
    def copy_and_extract(engine, m, d, out):
        other, whole = engine.MjData(m), np.zeros(engine.mj_stateSize(m, STATE))
        engine.mj_copyState(m, d, other, 0b101)
        engine.mj_getState(m, other, whole, STATE)
        engine.mj_extractState(m, whole, STATE, out, 0b110)

    expect_same(twins, twins.model.nq + twins.model.nv, copy_and_extract)


@pytest.mark.parametrize("cone", range(2))
def test_constraint_update(twins, cone):
    def update(engine, m, d, out):
        excess = np.zeros(d.nefc)
        engine.mj_mulJacVec(m, d, excess, np.linspace(-30, 30, m.nv))
        engine.mj_constraintUpdate(m, d, excess - d.efc_aref, out[:1])
        out[1:] = d.qfrc_constraint

    twins.set_options(cone=cone)
    twins.call("mj_forward")
    expect_same(twins, 1 + twins.model.nv, update)


def test_added_contacts_make_rows(twins):
    engine, model, data = twins.sides[0]
    contacts, rows = data.ncon, data.nefc
    for _ in range(3):
        assert engine.mj_addContact(model, data, data.contact[0]) == 0
    engine.mj_makeConstraint(model, data)
    assert data.ncon == contacts + 3 and data.nefc == rows + 3 * data.contact[0].dim
    np.testing.assert_array_equal(data.contact[-1].pos, data.contact[0].pos)


def test_a_debug_reset_steps_as_a_plain_one(twins):
    twins.call("mj_resetDataDebug", 0xFF)
    assert np.isnan(twins.data.xpos[1:]).all()
    twins.call("mj_step", 2)
    twins.expect_same_data("qvel xpos", 1e-5)
