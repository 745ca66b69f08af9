"""mjd_transition, against centered differences and closed forms."""

import re
from itertools import product

import numpy as np
import pytest
import supple
from random_models import SEARCHING_SENSOR, SMOOTHLY_MEETING, random_data, random_model

Differenced = supple.mjtDifferenced
CONVERGED = {"iterations": 200, "tolerance": 1e-15}

DRIVEN = """<mujoco>
  <default><geom size=".05 .1 .07" type="box" contype="0"/></default>
  <worldbody>
    <site name="post" pos="0 .3 0"/>
    <body pos="0 0 1"><freejoint/><geom pos=".1 0 0"/>
      <body pos=".2 0 .1" euler="10 20 30">
        <joint name="ball" type="ball" pos="0 .1 0" stiffness="2"/><geom/>
        <body pos="0 .3 0">
          <joint name="slide" type="slide" axis="1 2 0"/>
          <joint name="hinge" axis="0 1 1" pos=".1 0 0" armature=".1"/>
          <geom euler="40 0 10"/><site name="tip" pos=".1 .1 0"/>
        </body>
      </body>
    </body>
  </worldbody>
  <tendon>
    <fixed stiffness="9" armature=".1">
      <joint joint="slide" coef="1"/><joint joint="hinge" coef="2"/>
    </fixed>
  </tendon>
  <actuator>
    <position joint="slide" kp="5" kv="1"/>
    <general joint="hinge" dyntype="filterexact" dynprm=".1" actearly="true" gaintype="affine"
             gainprm="1 2 -3"/>
    <pid joint="hinge" kp="4" kv="1" ki="2"/>
    <dcmotor joint="hinge" motorconst=".3" resistance="2" inductance=".01 0" cogging=".05 6 .3"/>
    <orientation joint="ball" kp="3" kv=".5"/>
    <position site="tip" refsite="post" gear="1 0 1 0 1 0" kp="2"/>
    <motor cranksite="tip" slidersite="post" cranklength="3"/>
  </actuator>
</mujoco>"""

SPRING = """<mujoco><option timestep=".01" gravity="0 0 0" integrator="{}"/>
  <worldbody>
    <body><joint name="x" type="slide" stiffness="50"/><geom size=".1" mass="2"/></body>
  </worldbody>
  <actuator><motor joint="x" ctrlrange="-1 1"/></actuator>
</mujoco>"""

TERRAIN = """<mujoco>
  <asset>
    <hfield name="h" nrow="3" ncol="3" size="1 1 .1 .1" elevation="0 1 3 2 0 1 4 1 0"/>
    <mesh name="rock" vertex="-.1 -.1 -.1  .12 -.1 -.09  0 .13 -.1  0 .01 .1"/>
  </asset>
  <worldbody>
    <geom type="hfield" hfield="h"/>
    <body pos=".3 .1 .2"><freejoint/><geom type="mesh" mesh="rock"/></body>
    <body pos="-.4 .2 .2"><freejoint/><geom type="capsule" size=".05 .1" euler="80 10 0"/></body>
    <body pos=".29 .11 1"><joint type="ball"/><geom size=".01"/>
      <site name="eye" zaxis=".01 0 -1"/></body>
  </worldbody>
  <sensor><rangefinder site="eye"/></sensor>
</mujoco>"""


def matrices(model):
    states = 2 * model.nv + model.na
    rows, columns = (states, model.nsensordata), (states, model.nu)
    return [np.zeros((height, width)) for height in rows for width in columns]


def exact(model, data):
    found = matrices(model)
    return found, supple.mjd_transition(model, data, *found)


def error_against_differences(model, data):
    found, flags = exact(model, data)
    wanted = matrices(model)
    supple.mjd_transitionFD(model, data, 1e-6, True, *wanted)
    for each in found, wanted:
        each[0] -= np.eye(len(each[0]))
    # What the solver leaves in a difference is the same for the inputs that matter little.
    pairs = [(np.hstack(found[k : k + 2]), np.hstack(wanted[k : k + 2])) for k in (0, 2)]
    errors = [np.linalg.norm(a - b) / (np.linalg.norm(b) + 1e-9) for a, b in pairs]
    return max(errors), flags


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("integrator", ["Euler", "implicit", "implicitfast", "discrete"])
def test_random_models_agree_with_differences(integrator, cone):
    errors, whole = [], 0
    for seed in range(12):
        xml = random_model(
            seed,
            variety=True,
            shapes=SMOOTHLY_MEETING[seed % 3],
            integrator=integrator,
            cone=cone,
            **CONVERGED,
        )
        model = supple.MjModel.from_xml_string(xml)
        data = random_data(model, seed)
        supple.mj_step(model, data, nstep=30)
        data.act += 0.01  # a muscle has a kink where it has reached its control
        error, flags = error_against_differences(model, data)
        errors.append(error)
        whole += bool(flags & Differenced.mjDIFF_STEP)
    # Differences are themselves wrong across the edge of a contact.
    assert np.sort(errors)[-2] < 1e-4
    assert np.median(errors) < 1e-6
    assert whole <= 3


# At rest, `discrete` is at a kink: it takes only positive stiffness implicitly.
@pytest.mark.parametrize(
    ("integrator", "at_rest"),
    [*product(["Euler", "implicit", "implicitfast"], [True, False]), ("discrete", False)],
)
def test_actuators_and_springs_have_their_slopes_even_at_zero(integrator, at_rest):
    model = supple.MjModel.from_xml_string(
        DRIVEN.replace("<default>", f'<option integrator="{integrator}"/><default>')
    )
    data = supple.MjData(model) if at_rest else random_data(model, 0)
    error, flags = error_against_differences(model, data)
    assert flags == 0
    assert error < 1e-7


@pytest.mark.parametrize("settings", [{"noslip_iterations": 3}, {"density": 900, "viscosity": 0.1}])
def test_noslip_and_fluids_are_exact(settings):
    xml = random_model(3, shapes=("sphere", "capsule"), tendons=False, **CONVERGED, **settings)
    model = supple.MjModel.from_xml_string(xml)
    data = random_data(model, 3)
    supple.mj_step(model, data, nstep=30)
    error, flags = error_against_differences(model, data)
    assert data.ncon > 0
    assert flags == 0
    assert error < 1e-5


def test_the_guards_of_a_robot_that_has_settled_are_exact(root):
    model = supple.MjModel.from_xml_path(str(root / "model/quadruped/quadruped.xml"))
    model.opt.tolerance = 1e-15
    data = supple.MjData(model)
    supple.mj_resetDataKeyframe(model, data, 0)
    supple.mj_step(model, data, nstep=500)
    data.qvel[0] += 0.3
    supple.mj_step(model, data, nstep=3)
    assert data.body_carry.any()
    error, flags = error_against_differences(model, data)
    assert flags == 0
    assert error < 1e-5


def test_hulls_and_terrain_move_their_contacts_and_rays():
    model = supple.MjModel.from_xml_string(TERRAIN)
    model.opt.tolerance = 1e-15
    data = supple.MjData(model)
    supple.mj_step(model, data, nstep=120)
    error, flags = error_against_differences(model, data)
    assert 0 < data.sensordata[0] < 0.9  # it sees the rock
    assert flags == Differenced.mjDIFF_CONTACTS
    assert error < 1e-5


def test_crossed_cylinders_move_their_contact_as_capsules_do():
    """Their search stops at a tolerance, so its differences are no measure."""
    random = np.random.default_rng(0)
    for _ in range(20):
        turn, tilt, height = random.uniform([30, 82, 0.086], [150, 98, 0.0898])
        velocity, found = random.normal(0, 0.1, 6), []
        for shape in "capsule", "cylinder":
            model = supple.MjModel.from_xml_string(f"""<mujoco><worldbody>
              <geom type="{shape}" size=".05 .4" zaxis="1 0 0"/>
              <body pos=".01 0 {height}" euler="0 0 {turn}"><freejoint/>
                <inertial pos="0 0 0" mass="1" diaginertia=".01 .01 .01"/>
                <geom type="{shape}" size=".04 .4" euler="0 {tilt} 0"/>
              </body></worldbody></mujoco>""")
            data = supple.MjData(model)
            data.qvel = velocity
            found.append(exact(model, data)[0][0] - np.eye(12))
        assert np.linalg.norm(found[1] - found[0]) < 0.05 * np.linalg.norm(found[0])


def test_runge_kutta_gives_four_terms_of_the_exponential():
    model = supple.MjModel.from_xml_string(SPRING.format("RK4"))
    (a, b, _, _), flags = exact(model, supple.MjData(model))
    step = 0.01 * np.array([[0, 1, 0], [-25, 0, 0.5], [0, 0, 0]])
    wanted = sum(np.linalg.matrix_power(step, k) / f for k, f in enumerate([1, 1, 2, 6, 24]))
    assert flags == 0
    np.testing.assert_allclose(np.hstack([a, b]), wanted[:2], rtol=1e-14)


@pytest.mark.parametrize(("ctrl", "slope"), [(0, 0.005), (1, 0.005), (-1, 0.005), (1.1, 0)])
def test_a_control_has_a_slope_within_its_range(ctrl, slope):
    model = supple.MjModel.from_xml_string(SPRING.format("Euler"))
    data = supple.MjData(model)
    data.ctrl = ctrl
    b = np.ones((2, 1))
    supple.mjd_transition(model, data, None, b, None, None)
    assert b[1, 0] == pytest.approx(slope, rel=1e-14)


def test_any_matrix_may_be_left_out_and_the_data_is_untouched():
    model = supple.MjModel.from_xml_string(random_model(1))
    data = random_data(model, 1)
    supple.mj_step(model, data)
    before = data.__getstate__()
    wanted, _ = exact(model, data)
    for k, matrix in enumerate(matrices(model)):
        supple.mjd_transition(model, data, *[matrix if i == k else None for i in range(4)])
        np.testing.assert_allclose(matrix, wanted[k], rtol=1e-9, atol=1e-9)
    assert data.__getstate__() == before


def test_an_edit_of_the_model_counts_at_once():
    model = supple.MjModel.from_xml_string(SPRING.format("Euler"))
    data = supple.MjData(model)
    assert exact(model, data)[0][0][1, 0] == pytest.approx(-0.25)
    model.jnt_stiffness = 100
    assert exact(model, data)[0][0][1, 0] == pytest.approx(-0.5)
    model.opt.timestep = 0.02
    assert exact(model, data)[0][0][1, 0] == pytest.approx(-1)


@pytest.mark.parametrize(
    ("integrator", "flag"),
    [("implicitfast", Differenced.mjDIFF_CALLBACKS), ("RK4", Differenced.mjDIFF_STEP)],
)
def test_callbacks_are_differenced(integrator, flag):
    """They stand for a spring, a damper and a motor of twice the gear."""

    def drag(model, data):
        data.qfrc_passive -= 4 * data.qvel

    def pull(model, data):
        data.xfrc_applied[1, 2] = -30 * data.qpos[0]
        data.qfrc_applied = data.ctrl

    model = supple.MjModel.from_xml_string(SPRING.format(integrator))
    data = supple.MjData(model)
    before = data.__getstate__()
    supple.set_mjcb_passive(drag)
    supple.set_mjcb_control(pull)
    try:
        (a, b, _, _), flags = exact(model, data)
    finally:
        supple.set_mjcb_passive(None)
        supple.set_mjcb_control(None)
    assert flags == flag
    assert data.__getstate__() == before
    np.testing.assert_allclose(
        [*a[1], *b[1]], [-0.4, 0.98, 0.01], rtol=0.02 if integrator == "RK4" else 1e-8
    )


def test_a_sensor_that_searches_the_scene_is_differenced_alone():
    model = supple.MjModel.from_xml_string(SEARCHING_SENSOR)
    (_, _, c, _), flags = exact(model, supple.MjData(model))
    assert flags == Differenced.mjDIFF_SENSORS
    assert list(c[0]) == [0, 1]
    assert c[1] == pytest.approx([1, 0])


def without_terms(xml):
    """Adds a last sensor for which the whole step runs on dual numbers."""
    return xml.replace("</mujoco>", "<sensor><e_potential/></sensor></mujoco>")


def routes_differ(xml, prepare):
    """The sum of terms must agree with passes through the whole step, but for its last bits."""
    results = []
    for text in xml, without_terms(xml):
        model = supple.MjModel.from_xml_string(text)
        results.append(exact(model, prepare(model))[0])
    for found, wanted in zip(*results, strict=True):
        scale = np.abs(wanted).max(initial=1)
        np.testing.assert_allclose(found, wanted[: len(found)], rtol=0, atol=1e-7 * scale)
    return not np.array_equal(results[0][0], results[1][0])


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("integrator", ["Euler", "implicitfast"])
def test_terms_add_up_to_the_whole_step(integrator, cone):
    def pushed(model):
        data = random_data(model, seed)
        supple.mj_step(model, data, nstep=30)
        data.xfrc_applied[-1] = [1, -2, 3, 0.1, 0.2, -0.1]
        return data

    by_terms = 0
    for seed in range(24):
        xml = random_model(
            seed,
            bodies=1 + seed % 4,
            variety=seed % 3 == 0,
            tendons=seed % 3 == 0,
            equalities=seed % 4 == 1,
            shapes=SMOOTHLY_MEETING[seed % 3],
            integrator=integrator,
            cone=cone,
            **CONVERGED,
        )
        xml = re.sub(r' (density|viscosity)="[^"]*"|<(force|touch) [^>]*>', "", xml)
        if seed % 3:  # a drive at a site has all the bodies placed
            xml = re.sub("<motor site[^>]*>", "", xml)
        by_terms += routes_differ(xml, pushed)
    assert by_terms >= 12


@pytest.mark.parametrize("integrator", ["Euler", "implicitfast"])
def test_terms_know_what_joints_drives_and_their_sensors_depend_on(integrator):
    xml = f"""<mujoco><option integrator="{integrator}"/>
      <default><geom size=".1" pos=".1 0 0" contype="0"/><joint damping=".1 .2 .1"/></default>
      <worldbody><site name="post" euler="10 20 30"/>
        <body name="hand" mocap="true" pos="0 0 .5"><geom contype="1"/></body>
        <body pos="0 0 .69"><freejoint/><geom/><site name="held"/></body>
        <body pos="1 0 0"><joint name="a"/><geom/>
          <body name="arm" gravcomp=".5"><geom/>
            <joint name="b" axis="1 0 0" actuatorfrcrange="-9 9" actuatorgravcomp="true"/>
            <body gravcomp="1"><joint name="ball" type="ball" stiffness="1"/><geom/></body>
          </body></body>
      </worldbody>
      <tendon><fixed name="t" damping=".1" armature=".1" actuatorfrcrange="-.1 .1">
        <joint joint="a" coef="1"/><joint joint="b" coef="2"/></fixed></tendon>
      <actuator><motor name="pull" tendon="t"/><motor tendon="t"/>
        <damper joint="b" ctrlrange="0 1"/>
        <intvelocity joint="a" actrange="-2 2"/><position joint="ball" gear="1 2 3" kv=".1"/>
      </actuator>
      <sensor><actuatorfrc actuator="pull"/><actuatorvel actuator="pull"/><clock/>
        <tendonactuatorfrc tendon="t"/><jointactuatorfrc joint="b"/><jointpos joint="a"/>
        <ballquat joint="ball"/><ballangvel joint="ball"/><subtreeangmom body="arm"/>
        <framequat objtype="site" objname="held" reftype="site" refname="post"/>
        <frameangacc objtype="body" objname="arm"/><contact site="held" data="found"/></sensor>
    </mujoco>"""
    assert routes_differ(xml, lambda model: random_data(model, 0))


def test_terms_take_stiff_dampers_across_branches():
    xml = """<mujoco><option integrator="implicitfast"/>
      <default><geom size=".03" pos=".1 0 0" contype="0"/></default>
      <worldbody><body><joint name="wrist"/><geom/>
        <body><joint name="left" axis="1 1 0"/><geom/></body>
        <body><joint name="right" axis="0 1 1"/><geom/></body>
        <body><joint name="thumb" axis="0 1 0"/><geom/></body></body></worldbody>
      <tendon><fixed name="a"><joint joint="left" coef="1"/><joint joint="right" coef="2"/></fixed>
        <fixed damping="1 .2"><joint joint="left" coef="1"/><joint joint="thumb" coef="-1"/></fixed>
      </tendon>
      <actuator><velocity tendon="a" kv="2"/></actuator>
      <sensor><jointvel joint="left"/></sensor></mujoco>"""
    assert routes_differ(xml, lambda model: random_data(model, 0))


def test_a_new_data_follows_edits_made_since_the_last_was_deleted():
    def edited():
        model = supple.MjModel.from_xml_string(TERRAIN)
        model.hfield_data[:] *= 1.5
        return model

    def sunk(model):
        data = supple.MjData(model)
        data.qpos[2] = 0.11
        return exact(model, data)[0]

    wanted = sunk(edited())
    model = supple.MjModel.from_xml_string(TERRAIN)
    before = sunk(model)
    np.testing.assert_equal(sunk(model), before)
    model.hfield_data[:] *= 1.5
    np.testing.assert_equal(sunk(model), wanted)
    assert not np.array_equal(before[0], wanted[0])


@pytest.mark.parametrize("solver", ["CG", "PGS"])
def test_differences_under_a_solver_that_converges_are_those_of_the_optimum(solver):
    xml = random_model(1, bodies=2, shapes=("sphere",), solver=solver, iterations=5000)
    model = supple.MjModel.from_xml_string(xml)
    data = random_data(model, 1)
    supple.mj_step(model, data, nstep=30)
    assert data.nefc > 0
    assert error_against_differences(model, data)[0] < 1e-6


def test_delays_are_refused():
    xml = SPRING.format("Euler").replace("<motor", '<motor delay=".02" nsample="3"')
    model = supple.MjModel.from_xml_string(xml)
    with pytest.raises(supple.FatalError, match="delays"):
        exact(model, supple.MjData(model))
