"""A world in a lane moves as it does alone, and the same whatever its neighbours."""

import sys

import numpy as np
import pytest
import supple
from supple.batch import DATA_FIELDS, Batch
from worlds import HERE, assert_agree, assert_steps_as_alone, load, shaken, twins

sys.path.insert(0, str(HERE.parent / "python"))
from random_models import random_model

each_integrator = pytest.mark.parametrize("integrator", range(4))
each_cone = pytest.mark.parametrize("cone", range(2))
each_precision = pytest.mark.parametrize("precision", ["double", "single"])
STATE = ("qpos", "qvel", "act", "time")


def in_lanes(batch):
    return batch.nlane > 1 and set(batch.per_world) <= {"collision", "sensors"}


@each_integrator
def test_mechanisms(integrator):
    batch = shaken(load("mechanisms", integrator=integrator))
    assert in_lanes(batch)
    assert_steps_as_alone(batch, (*STATE, "qacc", "ten_length", "actuator_force"), steps=60)


@each_integrator
@each_cone
def test_constraints_and_sensors(integrator, cone):
    batch = shaken(load("constraints", integrator=integrator, cone=cone, impratio=3, tolerance=0))
    batch.eq_active[::2] = [0, 1, 0, 1]
    batch.mocap_pos[:, 0, 0] += np.linspace(0, 0.02, batch.nsim)
    assert in_lanes(batch)
    assert batch.per_world["sensors"] == "the sensors eye"
    worlds = assert_steps_as_alone(batch, (*STATE, "sensordata", "qfrc_constraint"))
    assert {dim for _, data in worlds for dim in data.contact.dim} == {1, 3, 4, 6}


@pytest.mark.parametrize("name", ["humanoid", "quadruped", "arm", "orientation"])
def test_our_robots_at_their_own_tolerance(name):
    batch = shaken(load(name))
    assert in_lanes(batch)
    assert_steps_as_alone(batch, steps=100, tolerance=1e-4)


# In models 2 and 3, the last bit of a pose moves one of mj_step's own contacts by 1e-6 m or more.
@each_cone
@pytest.mark.parametrize("seed", [0, 1, *range(4, 14)])
def test_random_models(seed, cone):
    model = supple.MjModel.from_xml_string(random_model(seed, tolerance=0))
    model.opt.cone = cone
    batch = shaken(model, 5)
    assert in_lanes(batch)
    assert_steps_as_alone(batch, (*STATE, "sensordata"), steps=1)


@pytest.mark.parametrize("seed", range(48))
def test_varied_random_models_with_each_integrator(seed):
    # The search for a contact between other shapes magnifies the last bits of their poses.
    shapes = ("sphere", "capsule", "box")
    xml = random_model(seed, shapes=shapes, variety=True, timestep=0.0005, tolerance=0)
    model = supple.MjModel.from_xml_string(xml)
    model.opt.integrator, model.opt.cone = seed % 4, seed // 4 % 2
    batch = shaken(model, 5)
    assert in_lanes(batch)
    assert_steps_as_alone(batch, STATE, steps=3)


@pytest.mark.parametrize("stage", range(4))
def test_every_output(stage):
    batch = shaken(load("constraints", tolerance=0))
    names = sorted(DATA_FIELDS - {"maxuse_stack", "maxuse_arena", "maxuse_con", "maxuse_efc"})
    names = [name for name in names if not name.startswith(("solver_", "flg_"))]
    worlds = twins(batch)
    for name in names:
        batch.bind(name)
    batch.step(nstep=3, stage=stage)
    for model, data in worlds:
        supple.mj_step(model, data, 3)
        if stage == 3:
            supple.mj_forward(model, data)
        supple.mj_subtreeVel(model, data)
        supple.mj_rnePostConstraint(model, data)
        if stage in (1, 2):
            supple.mj_step1(model, data)
    if stage in (1, 2):
        names = ["xpos", "geom_xmat", "cam_xpos", "M", "ncon", "qacc", "cfrc_ext", "cvel"][
            : 6 + stage
        ]
    elif stage == 0:  # the sensors computed these before the step changed qvel
        names = sorted(set(names) - {"cacc", "cfrc_int"})
    assert_agree(batch, worlds, names)


RANDOMIZED = "body_mass body_inertia geom_friction geom_size dof_damping dof_armature "
RANDOMIZED += "dof_frictionloss actuator_gainprm actuator_biasprm actuator_gear opt.gravity"


def randomize(batch):
    random = np.random.default_rng(2)
    for name in RANDOMIZED.split():
        values = batch.expand(name)
        values *= random.uniform(0.8, 1.0, values.shape)
    batch.expand("dof_damping")[1] = 0
    batch.set_const()


@each_cone
def test_parameters_that_differ_stay_in_lanes(cone):
    batch = shaken(load("constraints", cone=cone, tolerance=0))
    randomize(batch)
    assert in_lanes(batch)
    assert np.ptp(batch.expanded("body_invweight0"), axis=0).max() > 0.01
    assert_steps_as_alone(batch, (*STATE, "sensordata"))


@pytest.mark.parametrize("integrator", [0, 3])
@pytest.mark.parametrize("name", ["humanoid", "quadruped"])
def test_each_world_of_a_pack_is_damped_in_its_own_way(name, integrator):
    def damped():
        batch = shaken(load(name, integrator=integrator, tolerance=0))
        batch.expand("dof_damping")[:, 6:] = np.resize([1, 0, -0.02, 5], batch.nsim)[:, None]
        batch.expand("opt.viscosity")[4] = 0.5
        return batch

    together, apart = damped(), damped()
    assert_steps_as_alone(together)
    for world in range(apart.nsim):
        apart.step(ids=[world], nstep=20)
    assert np.array_equal(together.qvel, apart.qvel)


@each_precision
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("humanoid", {}),
        ("quadruped", {"cone": 1}),
        ("arm", {}),
        ("mechanisms", {"integrator": 1}),
        ("constraints", {"cone": 0}),
        ("constraints", {"cone": 1, "integrator": 3}),
    ],
)
def test_bits_do_not_depend_on_lane_neighbours_threads_or_outputs(name, options, precision):
    def run(groups, nthread, outputs, calls):
        batch = shaken(load(name, **options), 37, nthread=nthread, precision=precision)
        if name == "constraints":
            randomize(batch)
        for output in ["sensordata", *outputs]:
            batch.bind(output)
        for ids in groups * calls:
            batch.step(ids, nstep=120 // calls)
        return batch.state.tobytes() + batch.sensordata.tobytes()

    together = run([None], 1, [], 1)
    order = [1, 0, *np.random.default_rng(0).permutation(np.arange(2, 37))]
    shuffled = np.array_split(order, [1, 2, 5, 18])
    assert run(shuffled, 3, ["cfrc_ext", "geom_xmat", "M", "ncon"], 2) == together


def test_floats_stay_close():
    states = []
    for precision in ["double", "single"]:
        batch = shaken(load("humanoid"), 32, precision=precision)
        batch.qpos[:, 2] -= 1e-3  # or rounding would decide whether its feet touch
        batch.time = 1e6
        batch.step(nstep=40)
        states.append(batch.state[:, : 1 + batch.qpos.shape[1]])
    errors = np.abs(states[0] - states[1])
    assert not errors[:, 0].any()
    assert 0 < np.median(errors.max(axis=1)) < 1e-4


@each_precision
def test_a_world_that_diverges_warns_and_resets_alone(precision):
    calm, wild = (shaken(load("humanoid"), precision=precision) for _ in range(2))
    wild.qvel[2, 3], wild.qpos[5, 0], wild.qfrc_applied[6, 0], wild.ctrl[7, 1] = 1e30, *[np.nan] * 3
    messages = []
    supple.set_mju_user_warning(messages.append)
    try:
        for batch in (calm, wild):
            batch.time = 5
            batch.step(nstep=10)
    finally:
        supple.set_mju_user_warning(None)
    kinds = supple.mjtWarning
    assert np.argwhere(wild.warning[..., 1]).tolist() == [
        [2, kinds.mjWARN_BADQVEL],
        [5, kinds.mjWARN_BADQPOS],
        [6, kinds.mjWARN_BADQACC],
        [7, kinds.mjWARN_BADCTRL],
    ]
    assert len(messages) == 4
    assert np.flatnonzero(wild.time < 5).tolist() == [2, 5, 6]
    assert np.flatnonzero((calm.state != wild.state).any(axis=1)).tolist() == [2, 5, 6, 7]
    assert np.isfinite(wild.qpos).all()


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("flex/flag", {}, "flexes"),
        ("springbone/tail", {}, "spring bones"),
        ("humanoid", {"enableflags": supple.mjtEnableBit.mjENBL_SLEEP}, "sleeping"),
        (
            "constraints",
            {"enableflags": supple.mjtEnableBit.mjENBL_SPECULATIVE, "solver": 0},
            "PGS or noslip under the flag speculative",
        ),
        (
            "tower",
            {"solver": supple.mjtSolver.mjSOL_WIDE, "integrator": 0, "enableflags": 0},
            "the Wide solver",
        ),
        ("humanoid", {"solver": 0, "iterations": 3}, "a solver other than Newton that stops early"),
        ("humanoid", {"solver": 0, "cone": 1}, "a solver other than Newton that stops early"),
        # No list of the batch names these two.
        ("humanoid", {"enableflags": 1 << 20}, "opt.enableflags"),
        ("humanoid", {"disableflags": 1 << 25}, "opt.disableflags"),
    ],
)
def test_what_lanes_lack_runs_per_world(name, options, reason):
    batch = shaken(load(name, **options), 3, nthread=2)
    assert (batch.nlane, set(batch.per_world.values())) == (1, {reason})
    worlds = twins(batch)
    for _ in range(2):
        batch.step(nstep=4)
    for model, data in worlds:
        supple.mj_step(model, data, 8)
    assert_agree(batch, worlds, STATE, tolerance=0)


def test_a_field_that_lanes_share_is_named_when_it_differs():
    batch = shaken(load("humanoid"), 3)
    batch.expand("opt.integrator")[:] = [0, 1, 3]
    assert batch.per_world["forces"] == "opt.integrator differs between worlds"
    assert_steps_as_alone(batch, steps=2)


@pytest.mark.parametrize("integrator", [1, 3])
def test_plugins_run_per_world_for_their_own_stages(integrator):
    batch = shaken(load("plugins", integrator=integrator, tolerance=0))
    assert batch.nlane > 1
    assert batch.per_world == {
        "collision": "nearby pairs of plane-sdf, sphere-sdf",
        "forces": "plugins",
        "sensors": "the sensors pad",
    }
    assert_steps_as_alone(batch, (*STATE, "sensordata", "qfrc_passive"), steps=5, tolerance=1e-5)
    assert batch.sensordata.any() and batch.act.any()


def test_each_world_can_have_its_own_terrain():
    model = supple.MjModel.from_xml_string("""<mujoco>
      <asset><hfield name="ground" nrow="3" ncol="3" size="1 1 0.2 0.1"/>
        <mesh name="rock" vertex="0 0 0 .1 0 0 0 .1 0 0 0 .1"/></asset>
      <worldbody><geom type="hfield" hfield="ground"/>
        <body pos="0.2 0.1 0.1"><freejoint/><geom type="mesh" mesh="rock"/></body></worldbody>
    </mujoco>""")
    batch = Batch(model, 5)
    batch.expand("hfield_data")[:] = np.linspace(0, 0.4, 5)[:, None]
    assert batch.per_world == {"collision": "nearby pairs of hfield-mesh"}
    assert_steps_as_alone(batch, steps=200, tolerance=1e-5)
    assert (np.diff(batch.qpos[:, 2]) > 0.01).all()
