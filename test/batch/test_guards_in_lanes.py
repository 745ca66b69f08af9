"""The guards act in lanes as in one world, and all that they carry is part of the state."""

import copy
import pickle

import numpy as np
import pytest
import supple
from supple.batch import Batch
from worlds import assert_agree, load, twins

WHOLE = supple.mjtState.mjSTATE_INTEGRATION
each_option = pytest.mark.parametrize(
    "options", [{}, {"cone": 1, "integrator": 3}, {"integrator": 1}], ids=str
)


def move_tray(target, step):
    target.mocap_pos[..., 0] = 0.05 * (1 - np.cos(0.01 * step))


def started(options, worlds=9, **settings):
    batch = Batch(load("guarded", **options), worlds, nthread=1, **settings)
    assert batch.nlane > 1
    batch.qvel = np.random.default_rng(0).normal(0, 0.02, batch.qvel.shape)
    return batch


def advance(batch, steps, ids=None):
    for step in steps:
        move_tray(batch, step)
        batch.step(ids)


@each_option
@pytest.mark.parametrize("precision", ["double", "single"])
def test_each_guard_acts(options, precision):
    batch = started(options, precision=precision)
    advance(batch, range(500))
    assert not batch.warning.any()
    for model, data in twins(batch):
        supple.mj_forward(model, data)
        assert data.body("heavy").xpos == pytest.approx([0, 0, 0.14], abs=4e-3)
        assert data.body("heavy").cvel == pytest.approx(0, abs=1e-3)
        assert data.body("sled").xpos == pytest.approx([0.56, 1.28, 0.02], abs=0.05)
        assert data.body("pellet").xpos[2] > 0.49 or data.body("pellet").xpos[0] > 3.3
        assert data.joint("plunger").qpos == pytest.approx(0, abs=1e-3)
        assert data.body("cup").xpos[0] == pytest.approx(data.mocap_pos[0, 0], abs=3e-3)


@each_option
def test_each_step_is_that_of_the_world_alone(options):
    batch = started(options | {"tolerance": 1e-14})
    for step in range(300):
        move_tray(batch, step)
        worlds = twins(batch) if step % 7 == 0 else []
        batch.step()
        for model, data in worlds:
            supple.mj_step(model, data)
        if worlds:
            assert_agree(batch, worlds, ["qpos", "qvel"], 1e-6)


@each_option
@pytest.mark.parametrize("precision", ["double", "single"])
def test_bits_do_not_depend_on_neighbours(options, precision):
    def run(groups):
        batch = started(options, 19, precision=precision)
        for step in range(250):
            for ids in groups:
                advance(batch, [step], ids)
        return batch.state.copy()

    order = np.random.default_rng(0).permutation(19)
    np.testing.assert_array_equal(run(np.array_split(order, [1, 3, 10])), run([None]))


def state_of(data):
    state = np.empty(supple.mj_stateSize(data.model, WHOLE))
    supple.mj_getState(data.model, data, state, WHOLE)
    return state


def go_on(data, steps, step=supple.mj_step):
    for index in steps:
        move_tray(data, index)
        step(data.model, data)
    return state_of(data)


def in_halves(model, data):
    supple.mj_step1(model, data)
    supple.mj_step2(model, data)


@each_option
@pytest.mark.parametrize("start", [3, 112, 159, 260])
def test_a_copy_goes_on_to_the_bit(options, start):
    model = load("guarded", **options)
    data, restored = supple.MjData(model), supple.MjData(model)
    go_on(restored, range(50))
    supple.mj_setState(model, restored, go_on(data, range(start)), WHOLE)
    others = [restored, copy.copy(data), pickle.loads(pickle.dumps(data))]
    halved = copy.copy(data)
    later = range(start, start + 60)
    expected = go_on(data, later)
    for other in others:
        np.testing.assert_array_equal(go_on(other, later), expected)
    if model.opt.integrator != supple.mjtIntegrator.mjINT_RK4:
        np.testing.assert_array_equal(go_on(halved, later, in_halves), expected)


def test_a_state_without_the_guards_part_starts_them_afresh():
    model = load("guarded")
    data = supple.MjData(model)
    whole = go_on(data, range(200))
    size = sum(supple.mj_stateSize(model, 1 << i) for i in range(supple.mjtState.mjNSTATE))
    assert whole[size:].any()
    supple.mj_setState(model, data, whole[:size], WHOLE)
    np.testing.assert_array_equal(state_of(data), np.r_[whole[:size], 0 * whole[size:]])
    with pytest.raises(TypeError, match=f"{whole.size} entries"):
        supple.mj_setState(model, data, whole[:-1], WHOLE)


def test_the_warm_start_does_not_change_the_answer():
    model = load("guarded", tolerance=0)
    data = supple.MjData(model)
    go_on(data, range(200))
    supple.mj_forward(model, data)
    answer = data.qacc.copy()
    data.qacc_warmstart = 0
    supple.mj_forward(model, data)
    assert data.qacc == pytest.approx(answer, abs=1e-5)
