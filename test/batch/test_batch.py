"""The calls of a Batch."""

import copy
import ctypes
import gc
import pickle
import weakref

import numpy as np
import pytest
import supple
from supple.batch import Batch, SimulationError
from worlds import assert_agree, assert_steps_as_alone, load, shaken, twins


def test_a_batch_starts_reset_and_its_state_is_live():
    model = load("constraints")
    batch = Batch(model, 3)
    assert (batch.qpos == model.qpos0).all()
    assert batch.eq_active.tolist() == [[1, 1, 1, 0]] * 3
    assert batch.xfrc_applied.shape == (3, model.nbody, 6)
    qvel = batch.qvel
    batch.step()
    assert qvel.any() and np.shares_memory(qvel, batch.state)
    with pytest.raises(ValueError, match="read-only"):
        batch.xpos = 0


def test_arrays_keep_their_batch_alive():
    batch = Batch(load("humanoid"), 3)
    qpos, xpos, masses = batch.qpos, batch.xpos, batch.expand("body_mass")
    batch.forward()
    kept = [array.copy() for array in (qpos, xpos, masses)]
    del batch
    gc.collect()
    Batch(load("quadruped"), 3).step()
    assert all(map(np.array_equal, kept, (qpos, xpos, masses)))


@pytest.mark.parametrize("persistent", [False, True])
@pytest.mark.parametrize("ids", [[3, 1], np.arange(5) % 2 == 1], ids=["list", "mask"])
def test_calls_touch_only_their_worlds(ids, persistent):
    batch = shaken(load("constraints"), 5, persistent=persistent)
    before, accelerations = batch.state.copy(), batch.qacc.copy()
    batch.step(ids, nstep=2)
    assert np.flatnonzero((batch.state != before).any(axis=1)).tolist() == [1, 3]
    assert np.flatnonzero((batch.qacc != accelerations).any(axis=1)).tolist() == [1, 3]

    batch.reset(ids, keyframe=0)
    assert batch.time.tolist() == [0, 3, 0, 3, 0]
    assert batch.ctrl[1].tolist() == [0.1, 0.2] and not batch.qvel[3].any()
    batch.reset([0, 1], keyframe=[0, -1])
    batch.step([])
    assert batch.time.tolist() == [3, 0, 0, 3, 0]


@pytest.mark.parametrize(
    "settings", [{}, {"nthread": 2}, {"precision": "single"}, {"persistent": True}], ids=str
)
@pytest.mark.parametrize("options", [{}, {"noslip_iterations": 2}], ids=["lanes", "alone"])
def test_the_first_read_of_an_output_is_as_any_later_one(settings, options):
    fields = ["xpos", "sensordata", "qacc", "cfrc_ext", "subtree_linvel", "ncon"]
    early, late = (shaken(load("constraints", **options), 12, **settings) for _ in range(2))
    for name in fields:
        early.bind(name)
    for batch in (early, late):
        batch.step(range(10), nstep=5)
        batch.step([1, 2], stage=supple.mjtStage.mjSTAGE_ACC)
        batch.forward([3, 4])
        batch.reset([5], keyframe=0)
        batch.rollout(3, np.ones((2, 3, 2)), ids=[7, 6])
        batch.qvel = 0  # which no output has seen
    state = late.state.copy()
    for name in fields:
        assert late.bind(name).any()
        np.testing.assert_array_equal(late.bind(name), early.bind(name), err_msg=name)
    assert (late.state == state).all() and not late.warning.any()


def test_a_first_read_reaches_every_world_of_a_large_batch():
    batch = Batch(load("arm"), 5000)
    batch.qpos[:, 0] = np.linspace(0, 1, 5000)
    batch.step()
    state, first = batch.state.copy(), batch.xquat.copy()
    assert (batch.state == state).all()
    batch.qpos = load("arm").qpos0
    batch.qpos[:, 0] = np.linspace(0, 1, 5000)
    batch.forward()
    np.testing.assert_allclose(first, batch.xquat, atol=1e-14)


def test_a_new_batch_has_the_outputs_of_its_reset():
    model = load("humanoid")
    data = supple.MjData(model)
    supple.mj_forward(model, data)
    np.testing.assert_allclose(Batch(model, 2).xpos, [data.xpos] * 2, atol=1e-12)


def test_a_first_read_repeats_no_warning():
    batch, messages = Batch(load("constraints"), 2), []
    batch.qvel[1, 0] = np.nan
    supple.set_mju_user_warning(messages.append)
    try:
        batch.step()
        assert np.isfinite(batch.xpos).all()
    finally:
        supple.set_mju_user_warning(None)
    assert len(messages) == batch.warning[..., 1].sum() == 1


def test_a_batch_is_freed_at_once_after_named_access():
    batch = Batch(load("constraints"), 2)
    trunk, alive = batch.body("trunk"), weakref.ref(batch)
    del batch
    assert trunk.xpos.shape == (2, 3)
    del trunk
    assert alive() is None


def test_a_persistent_batch_keeps_whole_data():
    batch = shaken(load("constraints"), 2, persistent=True)
    batch.step()
    assert batch.persistent and batch.nlane == 1
    assert batch.get_data(1).ncon > 0


def test_rollout_records_fields_and_states():
    batch = shaken(load("constraints", tolerance=0), 6)
    ids, spec = [4, 0, 5], supple.mjtState.mjSTATE_QVEL | supple.mjtState.mjSTATE_CTRL
    worlds = [twins(batch)[i] for i in ids]
    control = np.random.default_rng(0).uniform(-1, 1, (3, 4, 2))
    given = {"qpos": np.zeros((3, 4, batch.qpos.shape[1]))}
    fields = ["qpos", "time", "xmat", "sensordata", "ncon", "eq_active"]
    records = batch.rollout(4, control, record=[*fields, spec], ids=ids, out=given)
    assert records["qpos"] is given["qpos"]
    for row, (model, data) in enumerate(worlds):
        for step in range(4):
            data.ctrl = control[row, step]
            supple.mj_step(model, data)
            for name in fields:
                np.testing.assert_allclose(records[name][row, step], getattr(data, name), atol=1e-6)
            np.testing.assert_allclose(
                records[spec][row, step], [*data.qvel, *data.ctrl], atol=1e-6
            )


def test_named_views_read_and_write():
    model = load("constraints")
    batch = shaken(model, 3)
    batch.joint("knee").qpos = [[0.01], [0.02], [0.03]]
    assert batch.qpos[:, model.joint("knee").qposadr[0]].tolist() == [0.01, 0.02, 0.03]
    reading, trunk = batch.sensor("eye").data, batch.body("trunk")
    batch.forward()
    np.testing.assert_allclose(reading, [[0, 0, 0.09]] * 3)

    assert trunk.mass.tolist() == [[model.body("trunk").mass[0]]] * 3
    assert batch.expanded("body_mass") is None
    trunk.mass = [[1], [2], [3]]
    assert batch.get_model(2).body("trunk").mass == 3


def test_set_const_matches_each_model_alone():
    model = load("humanoid")
    batch = Batch(model, 4, nthread=2)
    batch.expand("body_mass")[:, 2] = [1, 2, 3, 4]
    batch.set_const()
    model.body_mass[2] = 3
    supple.mj_setConst(model, supple.MjData(model))
    for name in ["body_subtreemass", "dof_invweight0", "actuator_acc0"]:
        np.testing.assert_array_equal(getattr(batch.get_model(2), name), getattr(model, name))


def test_worlds_can_run_on_the_callers_models():
    models = [copy.copy(load("constraints", tolerance=0)) for _ in range(5)]
    for i, model in enumerate(models):
        model.geom_friction[:, 0], model.opt.gravity[0], model.geom_rgba = 0.2 + 0.2 * i, i, i
    batch = shaken(models[0], 5)
    batch.set_models(models)
    assert batch.nlane > 1
    assert batch.geom("tip").friction[:, 0].tolist() == [m.geom_friction[0, 0] for m in models]
    assert_steps_as_alone(batch)

    models[3].joint("knee").range = 0
    batch.set_models(models)
    assert batch.nlane > 1
    models[3].joint("knee").limited = False
    batch.set_models(models)
    assert batch.per_world["constraints"] == "jnt_limited differs between worlds"
    with pytest.raises(supple.FatalError, match="not compatible"):
        batch.set_models(load("humanoid"))


def test_jacobians_and_rays():
    batch = shaken(load("constraints"), 3)
    batch.step(nstep=20)
    origins = [[0, 0, 1], [5, 5, 1], [0, 0, -1]]
    jacp, jacr = batch.jac([3, 4, 5], [0.1, 0, 0])
    distances, geoms, normals = batch.ray(origins, [0, 0, -1], normal=True)
    for i, (model, data) in enumerate(twins(batch)):
        supple.mj_forward(model, data)
        expected, geom = np.zeros((2, 3, model.nv)), np.zeros(1, np.int32)
        supple.mj_jac(model, data, *expected, np.array([0.1, 0, 0]), 3 + i)
        np.testing.assert_array_equal([jacp[i], jacr[i]], expected)
        distance = supple.mj_ray(model, data, origins[0], [0, 0, -1], None, True, -1, geom)
        assert distances[i].tolist() == pytest.approx([distance, 1, -1], rel=1e-14)
        assert geoms[i].tolist() == [geom[0], 0, -1]
        assert normals[i, 1].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "call",
    [
        lambda batch: batch.step(),
        lambda batch: batch.reset(keyframe=0) or batch.step(),
        lambda batch: batch.rollout(3, [0.5, 0.5]),
    ],
    ids=["step", "reset", "rollout"],
)
def test_a_world_that_raises_an_error_keeps_its_state_and_the_others_finish(call):
    batch = shaken(load("constraints"), 3)
    batch.expand("opt.solver")[1] = 99
    before = batch.state.copy()
    with pytest.raises(SimulationError, match=r"1 of 3 worlds.*world 1: .*solver") as raised:
        call(batch)
    assert raised.value.ids.tolist() == [1] and batch.status.tolist() == [0, 1, 0]
    assert (batch.state != before).any(axis=1).tolist() == [True, False, True]
    assert batch.error(0) == ""
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_controls_broadcast_over_worlds_and_steps():
    model, control = load("constraints"), np.array([[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]])
    for given in (control, control[0], control[:2, None], 0.5):
        recorded = Batch(model, 2).rollout(3, given, record=["ctrl"])["ctrl"]
        assert (recorded == np.broadcast_to(given, (2, 3, 2))).all()


def test_a_batch_takes_the_users_own_attributes():
    class Task(Batch):
        def __init__(self, model):
            super().__init__(model, 2, nthread=-1)
            self.body_mass, self.ctrl = self.expand("body_mass"), 0.5

    model = load("constraints")
    task, batch = Task(model), Batch(model, 1)
    batch.reward = 3
    assert task.model is model and (task.ctrl == 0.5).all() and len(task.body_mass) == 2
    assert batch.reward == 3


def test_only_what_the_user_expanded_is_writable_by_name():
    batch = Batch(load("constraints"), 2)
    batch.body("trunk").mass = [[1], [2]]
    batch.set_const()
    assert batch.body("trunk").mass.flags.writeable
    assert not batch.body("trunk").subtreemass.flags.writeable


def test_a_c_hook_can_run_on_the_threads_that_make_a_batch():
    model = supple.MjModel.from_xml_string("""<mujoco><option><flag sleep="enable"/></option>
      <worldbody><body sleep="init"><freejoint/><geom size="1"/></body></worldbody></mujoco>""")
    calls, signature = [], ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
    supple.set_mjcb_passive(signature(lambda m, d: calls.append(d)))
    try:
        Batch(model, 64, nthread=2)
    finally:
        supple.set_mjcb_passive(None)
    assert len(set(calls)) >= 64


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda b: b.step([3]), ValueError, "below 3, got 3"),
        (lambda b: b.step([1, 1]), ValueError, "listed twice"),
        (lambda b: b.step([[1]]), ValueError, "one dimension"),
        (lambda b: b.error(3), IndexError, "no world 3"),
        (lambda b: b.bind("body_mass"), ValueError, "use expand"),
        (lambda b: b.expand("xpos"), ValueError, "use bind"),
        (lambda b: b.expand("timestep"), ValueError, "opt.timestep"),
        (lambda b: setattr(b, "ctlr", 1), AttributeError, "did you mean 'ctrl'"),
        (lambda b: setattr(b.joint("knee"), "qposadr", 0), ValueError, "structural"),
        (lambda b: b.joint("knee").qpso, AttributeError, "did you mean 'qpos'"),
        (lambda b: b.actuator(0).moment, AttributeError, "not a part of an array"),
        (lambda b: b.ray([0, 0, 1], [0, 0, 1], bodyexclude=-2), ValueError, "bodyexclude"),
        (lambda b: b.ray([0, 0, 1], [0, 0, 1], geomgroup=[1]), ValueError, "geomgroup"),
        (lambda b: b.step([True]), ValueError, "mask must have shape"),
        (lambda b: b.step([0.5]), ValueError, "integers"),
        (lambda b: b.step(nstep=-1), supple.FatalError, "negative"),
        (lambda b: b.forward(stage=7), supple.FatalError, "stage"),
        (lambda b: b.reset(keyframe=1), ValueError, "keyframe"),
        (lambda b: b.bind("qvell"), ValueError, "did you mean 'qvel'"),
        (lambda b: b.bind("efc_force"), ValueError, "fixed size"),
        (lambda b: b.expand("nq"), ValueError, "no field"),
        (lambda b: b.rollout(2, np.zeros((3, 2, 5))), ValueError, "control must have shape"),
        (lambda b: b.rollout(2, out={"qpos": np.zeros(3)}), ValueError, "writable"),
        (lambda b: b.get_data(0, supple.MjData(load("arm"))), Exception, "model"),
        (lambda b: b.get_model(0, load("arm")), supple.FatalError, "another size"),
        (lambda b: b.jac(99, [0, 0, 0]), ValueError, "body"),
        (lambda b: Batch(load("arm"), 0), ValueError, "positive"),
        (lambda b: Batch(load("arm"), 1, precision="half"), ValueError, "precision"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call(Batch(load("constraints"), 3))


def test_a_python_callback_is_refused_rather_than_skipped():
    supple.set_mjcb_control(lambda model, data: None)
    try:
        with pytest.raises(ValueError, match="mjcb_control"):
            Batch(load("arm"), 2).step()
    finally:
        supple.set_mjcb_control(None)


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("name", ["humanoid", "constraints"])
def test_finite_differences_in_lanes_match_those_of_one_world(name, centered):
    batch = shaken(load(name, tolerance=0), 1)
    batch.step(nstep=10)
    ((model, data),) = twins(batch)
    width = 2 * model.nv + model.na

    def jacobians():
        out = [np.zeros((r, c)) for r in (width, model.nsensordata) for c in (width, model.nu)]
        supple.mjd_transitionFD(model, data, 1e-6, centered, *out)
        return out

    in_lanes = jacobians()
    assert_agree(batch, [(model, data)], ["qpos", "qvel", "ctrl", "time", "qacc_warmstart"], 0)
    supple.set_mjcb_passive(lambda model, data: None)  # which rules out lanes
    try:
        alone = jacobians()
    finally:
        supple.set_mjcb_passive(None)
    assert not np.array_equal(in_lanes[0], alone[0])
    for ours, expected in zip(in_lanes, alone, strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-5 * np.abs(expected).max(initial=1))


def test_a_world_that_may_sleep_follows_an_edit_of_a_fixed_geom():
    model = supple.MjModel.from_xml_string("""<mujoco><option><flag sleep="enable"/></option>
        <worldbody><geom type="box" size="1 1 0.1" pos="0 0 -0.1"/>
        <body pos="0 0 1"><freejoint/><geom size="0.1"/></body></worldbody></mujoco>""")
    batch = Batch(model, 2, 1)
    batch.step()
    batch.expand("geom_pos")[1, 0, 2] = 0.2
    batch.step(nstep=1000)
    np.testing.assert_allclose(batch.qpos[:, 2], [0.1, 0.4], atol=1e-3)
