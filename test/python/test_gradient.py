"""Gradients of rollouts, against the steps' matrices and against differences."""

import operator

import numpy as np
import pytest
import supple
from random_models import SEARCHING_SENSOR, SMOOTHLY_MEETING, random_data, random_model
from supple import rollout
from supple.gradient import Simulation, gradient

PHYSICS = supple.mjtState.mjSTATE_FULLPHYSICS
CONVERGED = {"iterations": 200, "tolerance": 1e-16}
FIELDS = (
    "body_mass", "body_inertia", "geom_friction", "geom_size", "dof_damping", "dof_frictionloss",
    "jnt_stiffness", "actuator_gainprm", "opt.gravity",
)  # fmt: skip

BLOCK = """<mujoco><option timestep=".01" gravity="0 0 0"/>
  <worldbody><body><joint name="x" type="slide"/><geom size=".1" mass="2"/></body></worldbody>
  <actuator><motor joint="x"/></actuator>
</mujoco>"""


def state_of(model, data):
    state = np.zeros(supple.mj_stateSize(model, PHYSICS))
    supple.mj_getState(model, data, state, PHYSICS)
    return state


def starts_of(model, worlds):
    states = []
    for seed in range(worlds):
        data = random_data(model, seed)
        supple.mj_step(model, data, nstep=40)
        states.append(state_of(model, data))
    return np.array(states)


def is_exact(model):
    """By entry of sensordata. With spatial tendons, the loads within a tree are differenced."""
    loads = [supple.mjtSensor.mjSENS_FORCE, supple.mjtSensor.mjSENS_TORQUE]
    return np.repeat(~np.isin(model.sensor_type, loads), model.sensor_dim)


def errors_against_differences(simulation, inputs, random):
    """Along a random direction in each input, for a random linear loss."""
    weights = [random.normal(size=x.shape) for x in simulation.forward(*inputs)]
    weights[0][..., 0] = 0  # the time
    weights[1] *= 1e-3 * is_exact(simulation.model)

    def loss(k, change):
        moved = [x + change if i == k else x for i, x in enumerate(inputs)]
        return sum((w * x).sum() for w, x in zip(weights, simulation.forward(*moved), strict=True))

    errors = []
    for k, found in enumerate(simulation.backward(*weights, *inputs)):
        change = 1e-7 * random.normal(size=found.shape) * (1 if k < 2 else np.abs(inputs[k]))
        wanted = (loss(k, change) - loss(k, -change)) / 2
        errors.append(abs((found * change).sum() - wanted) / (abs(wanted) + 1e-9))
    return errors


@pytest.mark.parametrize("seed", range(4))
def test_it_is_the_product_of_the_steps_matrices(seed):
    """Without the guards, whose state the matrices hold fixed."""
    cone = ["pyramidal", "elliptic"][seed % 2]
    xml = random_model(
        seed, shapes=SMOOTHLY_MEETING[seed % 3], tendons=False, compat="4.2", cone=cone, **CONVERGED
    )
    model = supple.MjModel.from_xml_string(xml)
    data, random = supple.MjData(model), np.random.default_rng(seed)
    start = starts_of(model, 1)[0]
    controls = random.uniform(-1, 1, (6, model.nu))
    by_readings = random.normal(size=(6, model.nsensordata))
    found = gradient(model, data, start, controls, by_sensordata=by_readings)

    supple.mj_resetData(model, data)
    supple.mj_setState(model, data, start, PHYSICS)
    size, steps = 2 * model.nv + model.na, []
    for data.ctrl in controls:
        steps.append(
            [np.zeros((r, c)) for r in (size, model.nsensordata) for c in (size, model.nu)]
        )
        supple.mjd_transition(model, data, *steps[-1])
        supple.mj_step(model, data)
    costate = np.zeros(size)
    for step in reversed(range(6)):
        a, b, c, d = steps[step]
        wanted = costate @ b + by_readings[step] @ d
        np.testing.assert_allclose(found.control[0, step], wanted, atol=1e-6 * np.abs(wanted).max())
        costate = costate @ a + by_readings[step] @ c
    rates = costate[model.nv :]
    np.testing.assert_allclose(
        found.initial_state[0, 1 + model.nq :], rates, atol=1e-6 * np.abs(rates).max()
    )


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("integrator", ["Euler", "RK4", "implicitfast"])
def test_random_models_agree_with_differences(integrator, cone):
    errors = []
    for seed in range(4):
        xml = random_model(
            seed,
            bodies=3,
            shapes=SMOOTHLY_MEETING[seed % 3],
            integrator=integrator,
            cone=cone,
            **CONVERGED,
        )
        model, random = supple.MjModel.from_xml_string(xml), np.random.default_rng(seed)
        values = [np.array(operator.attrgetter(name)(model)) for name in FIELDS]
        inputs = [starts_of(model, 3), random.uniform(-1, 1, (3, 5, model.nu)), *values]
        errors.append(max(errors_against_differences(Simulation(model, FIELDS), inputs, random)))
    # Differences are themselves wrong across the edge of a contact.
    assert np.sort(errors)[-2] < 1e-3


@pytest.mark.parametrize("seed", range(4))
def test_the_recursion_back_through_the_poses_agrees_with_the_tape(seed):
    """With body_pos among the inputs, the tape holds the arithmetic of the poses."""
    xml = random_model(seed, shapes=SMOOTHLY_MEETING[0], tendons=False, **CONVERGED)
    model, random = supple.MjModel.from_xml_string(xml), np.random.default_rng(seed)
    starts = starts_of(model, 2)
    arguments = (model, supple.MjData(model), starts, random.uniform(-1, 1, (2, 3, model.nu)))
    weights = {
        "by_state": random.normal(size=(2, 3, starts.shape[1])),
        "by_sensordata": 1e-3 * random.normal(size=(2, 3, model.nsensordata)),
    }
    fields = ["body_mass", "body_subtreemass", "body_inertia"]
    results = []
    for more in [], ["body_pos"]:
        found = gradient(*arguments, **weights, fields=fields + more, set_const=False)
        results.append(
            np.hstack([found.initial_state, *(found.fields[f].reshape(2, -1) for f in fields)])
        )
    np.testing.assert_allclose(*results, rtol=0, atol=1e-8 * np.abs(results[1]).max())


def test_what_the_guards_carry_is_differentiated(root):
    """A box that is held by friction, and then slides, with its own mass in each world."""
    model = supple.MjModel.from_xml_string("""<mujoco><option tolerance="1e-16"/>
      <worldbody><geom type="plane" size="0 0 1" friction=".1"/>
        <body pos="0 0 .05"><freejoint name="j"/>
          <geom type="box" size=".1 .1 .05" friction=".5"/></body>
      </worldbody>
      <actuator><motor joint="j" gear="30 4 0 0 0 0"/></actuator></mujoco>""")
    random = np.random.default_rng(0)
    start = state_of(model, supple.MjData(model))
    start[3] -= 1e-4
    push = np.linspace(0, 1, 150).reshape(1, -1, 1) * [[[1.0]], [[0.3]]]
    inputs = [start, push, np.array([[0, 4.0], [0, 3.0]]), model.geom_friction.copy()]
    simulation = Simulation(model, ["body_mass", "geom_friction"])
    assert max(errors_against_differences(simulation, inputs, random)[1:]) < 1e-4


def test_a_long_rollout_and_a_field_that_is_zero():
    """After n steps h under the force f:  v = n h f / m,  and a damper b takes b h (n + 1) / 2m."""
    model = supple.MjModel.from_xml_string(BLOCK)
    steps = 700
    by_state = np.zeros((steps, 3))
    by_state[-1, 2] = 1
    found = gradient(
        model,
        supple.MjData(model),
        [0, 0, 0],
        [3.0],
        by_state=by_state,
        fields=["body_mass", "dof_damping"],
    )
    speed = steps * 0.01 * 3 / 2
    np.testing.assert_allclose(found.control, 0.005, rtol=1e-12)
    np.testing.assert_allclose(found.initial_state, [[0, 0, 1]], atol=1e-12)
    assert found.fields["body_mass"][0, 1] == pytest.approx(-speed / 2, rel=1e-9)
    assert found.fields["dof_damping"][0, 0] == pytest.approx(
        -speed * 0.01 * (steps + 1) / 4, rel=1e-9
    )


def test_a_wrench_that_is_zero_has_a_gradient():
    model = supple.MjModel.from_xml_string(BLOCK)
    spec = supple.mjtState.mjSTATE_XFRC_APPLIED
    found = gradient(
        model, supple.MjData(model), [0, 0, 0], np.zeros(12), control_spec=spec, by_state=[0, 0, 1]
    )
    assert found.control[0, 0, 8] == pytest.approx(0.005)


@pytest.mark.parametrize("flag", ["", '<flag hard="enable"/>'])
def test_an_impact_or_a_rigid_contact_is_differenced(flag):
    model = supple.MjModel.from_xml_string(f"""<mujoco><option>{flag}</option>
      <worldbody><geom type="plane" size="0 0 1"/>
        <body pos="0 0 .12"><joint name="z" type="slide"/><geom size=".1" restitution=".7"/></body>
      </worldbody><actuator><motor joint="z"/></actuator></mujoco>""")
    inputs = [np.array([[0, 0, -3.0], [0, 0.1, 0]]), np.ones((2, 10, 1)), model.body_mass.copy()]
    simulation = Simulation(model, ["body_mass"])
    assert simulation.forward(*inputs)[0][0, -1, 2] > 1
    assert max(errors_against_differences(simulation, inputs, np.random.default_rng(0))) < 1e-4


def test_a_sensor_that_is_differenced_adds_its_part():
    model = supple.MjModel.from_xml_string(SEARCHING_SENSOR)
    found = gradient(model, supple.MjData(model), [0, 0, 0], by_sensordata=[[0, 0], [2, 3]])
    np.testing.assert_allclose(found.initial_state, [[0, 3, 2 + 3 * model.opt.timestep]])


def test_a_world_has_the_same_gradient_among_others_and_on_threads():
    model = supple.MjModel.from_xml_string(
        random_model(2, shapes=SMOOTHLY_MEETING[1], tendons=False)
    )
    starts, random = starts_of(model, 19), np.random.default_rng(0)
    controls = random.uniform(-1, 1, (19, 4, model.nu))
    states, _ = rollout.rollout(model, supple.MjData(model), starts, controls)
    asked = {"fields": ["geom_friction"]}
    data = [supple.MjData(model) for _ in range(2)]
    together = gradient(model, data, starts, controls, by_state=states, **asked)
    for w in 0, 9, 18:
        alone = gradient(model, data[0], starts[w], controls[w], by_state=states[w], **asked)
        for a, b in zip(
            (alone.initial_state, alone.control, alone.fields["geom_friction"]),
            (together.initial_state, together.control, together.fields["geom_friction"]),
            strict=True,
        ):
            np.testing.assert_allclose(a[0], b[w], atol=1e-6 * (1 + np.abs(a).max()))


def test_bad_arguments_are_named():
    model = supple.MjModel.from_xml_string(BLOCK)
    arguments = (model, supple.MjData(model), [0, 0, 0], np.zeros((4, 1)))
    with pytest.raises(ValueError, match="no field 'mass'"):
        gradient(*arguments, fields=["mass"])
    with pytest.raises(supple.FatalError, match="geom_type has no gradient"):
        gradient(*arguments, fields=["geom_type"], set_const=False)
    with pytest.raises(ValueError, match="steps"):
        gradient(*arguments, by_state=np.zeros((5, 3)))


def test_a_world_that_diverges_is_an_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = supple.MjModel.from_xml_string(BLOCK)
    with pytest.raises(supple.FatalError, match=r"world 1: .* warning"):
        gradient(model, supple.MjData(model), [[0, 0, 0], [0, np.nan, 0]], nstep=3)
