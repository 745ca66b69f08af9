"""Spools, idlers, capstan friction, yielding springs and primal noslip, in lanes."""

import numpy as np
import pytest
import supple
from supple.batch import Batch
from worlds import assert_steps_as_alone, load, shaken

FIELDS = ("qpos", "qvel", "plastic", "ten_length", "cap_beta", "ten_tref", "qfrc_constraint")
PRIMAL_NOSLIP = int(supple.mjtEnableBit.mjENBL_PRIMALNOSLIP)
OPTIONS = [
    *({"integrator": integrator} for integrator in range(4)),
    *({"cone": cone, "noslip_iterations": 3, "enableflags": PRIMAL_NOSLIP} for cone in range(2)),
]


def varied(options, worlds=11, **settings):
    """In some worlds the dancer is clear of the tendon, and in some the drum is paid out."""
    batch = shaken(load("tendons", **options), worlds, **settings)
    batch.qpos[1::3, 1] = -0.1
    batch.qpos[2::4, 0] = -15.5
    return batch


@pytest.mark.parametrize("options", OPTIONS)
def test_each_lane_moves_as_its_world(options):
    batch = varied(options | {"tolerance": 0, "noslip_tolerance": 0})
    assert batch.nlane > 1
    assert set(batch.per_world) <= {"collision"}
    worlds = assert_steps_as_alone(batch, FIELDS, steps=40, tolerance=1e-6)
    assert len({data.ten_wrapnum[0] for _, data in worlds}) > 1
    fresh = supple.MjData(worlds[0][0]).plastic
    assert (np.array([data.plastic for _, data in worlds]) != fresh).any(axis=0).sum() == 6


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("options", OPTIONS)
def test_a_lane_has_the_same_bits_among_other_neighbours(options, precision):
    batch = varied(options, 19, precision=precision)
    other = Batch(batch.model, 19, nthread=1, precision=precision)
    order = np.random.default_rng(0).permutation(19)
    other.state[:] = batch.state[order]
    batch.step(nstep=30)
    other.step(nstep=30)
    np.testing.assert_array_equal(other.state, batch.state[order])


def test_floats_stay_near_and_in_lanes():
    batch = varied({}, precision="single")
    worlds = assert_steps_as_alone(batch, ("qpos", "plastic"), tolerance=1e-4)
    assert not any(np.array_equal(data.qvel, batch.qvel[i]) for i, (_, data) in enumerate(worlds))


@pytest.mark.parametrize("name", ["wrap_capstan", "tendon_springyield", "jnt_springyield"])
def test_worlds_may_differ_in_friction_and_yield(name):
    batch = varied({"tolerance": 0})
    values = batch.expand(name)
    values *= np.random.default_rng(0).uniform(0.5, 2, values.shape)
    values[3] = 0
    assert_steps_as_alone(batch, FIELDS, tolerance=1e-6)
