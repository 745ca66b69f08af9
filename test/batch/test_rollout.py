"""supple.rollout against mujoco.rollout."""

import copy

import mujoco
import mujoco.rollout
import numpy as np
import pytest
import supple
import supple.rollout
from worlds import load

CART = """<mujoco><option integrator="implicitfast"/><size nuserdata="1"/>
  <worldbody><geom type="plane" size="0 0 1"/>
    <body name="goal" mocap="true" pos="0 0.1 0.3"/>
    <body name="cart" pos="0 0 0.1"><freejoint/><geom size="0.1"/>
      <body><joint name="swing" axis="0 1 0" range="-5 5"/><geom size="0.03" pos="0 0 0.2"/></body>
    </body></worldbody>
  <equality><connect body1="cart" body2="goal" anchor="0 0 0" active="false"/></equality>
  <actuator><motor joint="swing" gear="0.1"/><general joint="swing" dyntype="filter"/></actuator>
  <sensor><jointpos joint="swing"/><framepos objtype="xbody" objname="goal"/></sensor>
</mujoco>"""
STATE = supple.mjtState
PHYSICS = int(STATE.mjSTATE_FULLPHYSICS)


def starts(model, count):
    state = np.zeros(supple.mj_stateSize(model, PHYSICS))
    supple.mj_getState(model, supple.MjData(model), state, PHYSICS)
    rows = np.tile(state, (count, 1))
    rows[:, 1 + model.nq :] += np.random.default_rng(0).normal(0, 0.3, (count, model.nv + model.na))
    return rows


def noise(*shape):
    return np.random.default_rng(1).uniform(0, 1, shape).round(1)


START = starts(supple.MjModel.from_xml_string(CART), 9)
APPLIED = int(STATE.mjSTATE_QFRC_APPLIED | STATE.mjSTATE_EQ_ACTIVE | STATE.mjSTATE_MOCAP_POS)


@pytest.mark.parametrize(
    "arguments",
    [
        {"initial_state": START, "control": noise(9, 7, 2)},
        {"initial_state": START[0], "control": noise(9, 7, 2)},
        {"initial_state": START, "control": noise(7, 2)},
        {"initial_state": START, "control": noise(9, 1, 2), "nstep": 4},
        {"initial_state": START[0]},
        {"initial_state": START, "nstep": 3, "initial_warmstart": noise(7)},
        {"initial_state": START, "control": noise(9, 5, 11).round(), "control_spec": APPLIED},
    ],
)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("one_model", [True, False])
def test_results_are_mujocos(arguments, threads, one_model):
    def run(engine):
        model = engine.MjModel.from_xml_string(CART)
        models = [copy.copy(model) for _ in range(9)]
        for i, own in enumerate(models):
            own.geom_friction[:, 0], own.body_pos[1, 0] = 0.1 + i / 10, i / 100
        data = [engine.MjData(model) for _ in range(threads)]
        for d in data:
            d.ctrl, d.xfrc_applied, d.mocap_pos = 0.5, 100, 1
        given = {
            name: np.copy(value) if np.ndim(value) else value for name, value in arguments.items()
        }
        results = engine.rollout.rollout(model if one_model else models, data, **given)
        return (*results, data[0].qpos)[: 3 if threads == 1 else 2]

    for ours, theirs in zip(run(supple), run(mujoco), strict=True):
        assert ours.shape == theirs.shape
        np.testing.assert_allclose(ours, theirs, atol=1e-7)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("noslip", [0, 2], ids=["lanes", "alone"])
def test_the_first_data_is_left_as_by_the_last_step(threads, noslip):
    model = supple.MjModel.from_xml_string(CART)
    model.opt.noslip_iterations = noslip
    data, control = [supple.MjData(model) for _ in range(threads)], noise(9, 7, 2)
    state, _ = supple.rollout.rollout(model, data, START, control)
    expected = supple.MjData(model)
    supple.mj_setState(model, expected, START[-1], PHYSICS)
    for expected.ctrl in control[-1]:
        supple.mj_step(model, expected)
    assert data[0].qpos.tolist() == state[-1, -1, 1 : 1 + model.nq].tolist()
    for name in ["time", "ctrl", "xpos", "sensordata", "qacc", "ncon", "efc_force"]:
        np.testing.assert_allclose(getattr(data[0], name), getattr(expected, name), atol=1e-6)


def test_what_the_data_holds_changes_nothing():
    model = supple.MjModel.from_xml_string("""<mujoco><size nuserdata="1"/><worldbody>
      <body><joint name="ball" type="ball"/><geom size="0.1"/></body></worldbody>
      <actuator><orientation joint="ball" kp="1" input="quat"/></actuator></mujoco>""")
    data = supple.MjData(model)
    data.ctrl, data.userdata, data.qfrc_applied = [0, 1, 0, 0], 3, 1
    start = [0, 1, 0, 0, 0, 0, 0, 0]
    state, _ = supple.rollout.rollout(model, data, start, nstep=2, control_spec=STATE.mjSTATE_USER)
    assert state[0, -1, 1:].tolist() == start[1:]
    assert (data.ctrl.tolist(), data.userdata.tolist()) == ([1, 0, 0, 0], [0])


def test_no_steps_give_no_states():
    model = supple.MjModel.from_xml_string(CART)
    state, _ = supple.rollout.rollout(model, supple.MjData(model), START, [0, 0], nstep=0)
    assert state.shape == (9, 0, START.shape[1])


def test_a_plugin_with_other_settings_is_refused():
    xml = """<mujoco><extension><plugin plugin="mujoco.pid"/></extension>
      <worldbody><body><joint name="j"/><geom size="0.1"/></body></worldbody><actuator>
      <plugin plugin="mujoco.pid" joint="j"><config key="kp" value="{}"/></plugin>
      </actuator></mujoco>"""
    soft, stiff = (supple.MjModel.from_xml_string(xml.format(gain)) for gain in (1, 9))
    for models in ([stiff], [soft, stiff]):
        with pytest.raises(ValueError, match="settings"):
            supple.rollout.rollout(models, supple.MjData(soft), np.zeros(3))


def test_a_callback_runs_once_for_each_step():
    model, calls = supple.MjModel.from_xml_string(CART), []
    data = [supple.MjData(model) for _ in range(2)]
    supple.set_mjcb_control(lambda m, d: calls.append(d.time))
    try:
        supple.rollout.rollout(model, data, START, nstep=3)
    finally:
        supple.set_mjcb_control(None)
    assert len(calls) == 9 * 3


def test_skip_checks_makes_no_output_and_counts_only_sizes():
    model = supple.MjModel.from_xml_string(CART)
    data, control = supple.MjData(model), noise(9, 4, 2)
    _, expected = supple.rollout.rollout(model, data, START, control)
    flat = np.zeros(expected.size)
    arguments = ([model] * 20, [data], START, control.reshape(9, 8))
    state, readings = supple.rollout.rollout(*arguments, nstep=4, skip_checks=True, sensordata=flat)
    assert state is None and readings is flat
    assert flat.tolist() == expected.ravel().tolist()
    with pytest.raises(ValueError, match="control must have 90 entries"):
        supple.rollout.rollout(*arguments, nstep=5, skip_checks=True)


def test_an_output_that_is_strided_is_filled_too():
    model = supple.MjModel.from_xml_string(CART)
    wide = np.zeros((9, 3, 8))
    _, readings = supple.rollout.rollout(
        model, supple.MjData(model), START, sensordata=wide[..., ::2]
    )
    assert readings.any() and (wide[..., ::2] == readings).all()


def test_outputs_are_written_in_place_on_a_pool():
    model = supple.MjModel.from_xml_string(CART)
    state, data = np.zeros((9, 3, START.shape[1])), [supple.MjData(model) for _ in range(2)]
    with supple.rollout.Rollout(nthread=2) as pool:
        pool.rollout(model, data, START, state=state, precision="single")
        with pytest.raises(ValueError, match="nthread"):
            pool.rollout(model, data[0], START)
    with pytest.raises(RuntimeError, match="shutdown"):
        pool.rollout(model, data, START)
    exact, _ = supple.rollout.rollout(model, data, START, nstep=3)
    assert 0 < np.abs(state - exact).max() < 1e-3


def test_a_world_that_warns_stops_there():
    model = supple.MjModel.from_xml_string(CART)
    control = noise(9, 6, 2)
    calm, _ = supple.rollout.rollout(model, supple.MjData(model), START, control)
    control[4, 2, 0] = np.nan
    supple.set_mju_user_warning(lambda message: None)
    try:
        state, readings = supple.rollout.rollout(model, supple.MjData(model), START, control)
    finally:
        supple.set_mju_user_warning(None)
    assert state[4, :, 0].tolist() == [0.002, 0.004] + [0.006] * 4
    assert (readings[4, 2:] == readings[4, 2]).all() and np.isfinite(state).all()
    np.testing.assert_array_equal(np.delete(state, 4, 0), np.delete(calm, 4, 0))


def test_python_callbacks_run_and_their_errors_reach_the_caller():
    model = supple.MjModel.from_xml_string(CART)
    data = [supple.MjData(model) for _ in range(2)]
    expected, _ = supple.rollout.rollout(model, data, START, [0.3, 0.3], nstep=5)
    try:
        supple.set_mjcb_control(lambda m, d: d.ctrl.fill(0.3))
        state, _ = supple.rollout.rollout(model, data, START, [0, 0], nstep=5)
        supple.set_mjcb_control(lambda m, d: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            supple.rollout.rollout(model, data, START)
    finally:
        supple.set_mjcb_control(None)
    np.testing.assert_allclose(state, expected, atol=1e-8)


def test_worlds_that_sleep_do_not_inherit_from_each_other():
    model = load("tower", enableflags=supple.mjtEnableBit.mjENBL_SLEEP, sleep_tolerance=1)
    start = starts(model, 1)
    start[:, 1 + model.nq :] = 0
    state, _ = supple.rollout.rollout(model, supple.MjData(model), [*start] * 2, nstep=30)
    np.testing.assert_array_equal(*state)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"initial_state": START[:, 1:]}, "trailing dimension of initial_state"),
        ({"control": noise(4, 3, 2)}, "disagree on the number of worlds"),
        ({"control": noise(9, 3, 2), "nstep": 5}, "nstep is 5, but the arrays have 3"),
        ({"control": noise(9, 3, 2), "nstep": 1}, "nstep is 1"),
        ({"chunk_size": 0}, "chunk_size"),
        ({"control_spec": PHYSICS}, "mjSTATE_USER"),
        ({"data": []}, "empty"),
        ({"precision": "half"}, "precision"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    model = supple.MjModel.from_xml_string(CART)
    usual = {"model": model, "data": supple.MjData(model), "initial_state": START}
    with pytest.raises(ValueError, match=words):
        supple.rollout.rollout(**(usual | arguments))
