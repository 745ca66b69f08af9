"""Forces that feed motion bring M - h D to a pole. No integrator may leap there, or turn back."""

import numpy as np
import pytest
import supple
from supple.batch import Batch

STEP = 0.125
IMPLICIT = ["implicit", "implicitfast"]
# h c / m, for the force c v. The pole is at 1.
GAINS = [0.5, 0.9, 1 - 1e-9, 1, 1 + 1e-9, 3, 100]


def load(integrator, contents, option="", flags=""):
    return supple.MjModel.from_xml_string(
        f"""<mujoco><option integrator="{integrator}" timestep="{STEP}" gravity="0 0 0" {option}>
          <flag contact="disable" {flags}/></option>{contents}</mujoco>"""
    )


def slider(integrator, source, gain, **settings):
    """A unit mass with the force (gain / STEP) v, beside one that nothing may disturb."""
    c = gain / STEP
    damping = -c if source == "joint" else 0
    feedback = f'<general joint="j" biastype="affine" biasprm="0 0 {c}"/>'
    extra = {
        "joint": "",
        "actuator": f"<actuator>{feedback}</actuator>",
        "tendon": f'<tendon><fixed damping="{-c}"><joint joint="j" coef="1"/></fixed></tendon>',
    }[source]
    return load(
        integrator,
        f"""<worldbody>
          <body><joint name="j" type="slide" damping="{damping}"/><geom size="1" mass="1"/></body>
          <body><joint type="slide" damping="{-0.5 / STEP}"/><geom size="1" mass="1"/></body>
        </worldbody>{extra}""",
        **settings,
    )


def stepped(model, qvel):
    data = supple.MjData(model)
    data.qvel[:] = qvel
    supple.mj_step(model, data)
    assert not data.warning.number.any()
    return data


def growth(gain, implicit=True):
    return 1 / (1 - gain) if implicit and gain < 2 / 3 else 1 + gain


@pytest.mark.parametrize("gain", GAINS)
@pytest.mark.parametrize("source", ["joint", "actuator", "tendon"])
@pytest.mark.parametrize("integrator", ["Euler", *IMPLICIT, "discrete"])
def test_the_speed_grows_with_the_right_sign(integrator, source, gain):
    model = slider(integrator, source, gain)
    implicit = integrator in IMPLICIT or (integrator, source) == ("Euler", "joint")
    expected = [growth(gain, implicit), growth(0.5, integrator != "discrete")]
    np.testing.assert_allclose(stepped(model, 1).qvel, expected, rtol=1e-12)


@pytest.mark.parametrize("gain", GAINS)
@pytest.mark.parametrize("integrator", ["Euler", *IMPLICIT])
def test_so_it_does_with_hard_constraints(integrator, gain):
    model = slider(integrator, "joint", gain, flags='hard="enable"')
    np.testing.assert_allclose(stepped(model, 1).qvel, [growth(gain), 2], rtol=1e-12)


@pytest.mark.parametrize("gain", GAINS)
@pytest.mark.parametrize("integrator", ["Euler", *IMPLICIT])
def test_discrete_inverse_dynamics_explains_the_step(integrator, gain):
    model = slider(integrator, "joint", gain, flags='invdiscrete="enable"')
    data = supple.MjData(model)
    data.qvel[:], data.qacc[:] = 1, (stepped(model, 1).qvel - 1) / STEP
    supple.mj_inverse(model, data)
    np.testing.assert_allclose(data.qfrc_inverse, 0, atol=1e-9)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-12), ("single", 1e-5)])
@pytest.mark.parametrize("integrator", ["Euler", *IMPLICIT])
def test_each_lane_decides_alone(integrator, precision, tolerance):
    gains = np.array([-2, 0, *GAINS])
    batch = Batch(slider(integrator, "joint", 0), len(gains), nthread=1, precision=precision)
    batch.expand("dof_damping")[:, 0] = -gains / STEP
    assert batch.nlane > 1
    batch.qvel = 1
    batch.step()
    np.testing.assert_allclose(batch.qvel, [[growth(gain), 2] for gain in gains], rtol=tolerance)


def in_a_batch(model, qvel):
    batch = Batch(model, 2, nthread=1)
    assert batch.nlane > 1
    batch.qvel[0] = qvel
    batch.step()
    return batch.qvel[0]


def inertia_of(model):
    data = supple.MjData(model)
    supple.mj_forward(model, data)
    columns = np.eye(model.nv)
    for column in columns:
        supple.mj_mulM(model, data, column, column.copy())
    return columns


@pytest.mark.parametrize("integrator", ["Euler", *IMPLICIT])
def test_a_stiff_damper_in_the_same_tree_stays_implicit(integrator):
    model = load(
        integrator,
        """<worldbody><body><joint type="slide" damping="1000"/><geom size="1" mass="1"/>
          <body><joint type="slide" axis="0 1 1" damping="-30"/><geom size="1" mass="1"/></body>
        </body></worldbody>""",
    )
    metric = inertia_of(model) + STEP * np.diag([1000, 0])
    expected = 1 + STEP * np.linalg.solve(metric, [-1000, 30])
    np.testing.assert_allclose(stepped(model, 1).qvel, expected, rtol=1e-12)
    np.testing.assert_allclose(in_a_batch(model, 1), expected, rtol=1e-12)


@pytest.mark.parametrize("integrator", IMPLICIT)
def test_a_damper_across_two_branches_is_explicit_until_it_is_stiff(integrator):
    """qDeriv has no room for the two fingers' coupling, and without it J'J is indefinite."""
    finger = '<body><joint name="{}" type="slide" axis="{}"/><geom size="1" mass="1"/></body>'
    joints = "".join(f'<joint joint="{name}" coef="1"/>' for name in "abc")
    model = load(
        integrator,
        f"""<worldbody><body><joint name="a" type="slide"/><geom size="1" mass="1"/>
          {finger.format("b", "1 0 0")}{finger.format("c", "0 1 0")}</body></worldbody>
        <tendon><fixed damping="1">{joints}</fixed></tendon>""",
    )
    inertia, start = inertia_of(model), np.array([1.0, 2, -1])
    for damping in np.geomspace(1, 1e5, 200):
        model.tendon_damping[0] = damping
        end = stepped(model, start).qvel
        stiff = STEP * damping * model.dof_invweight0.sum() > 0.25
        metric = inertia + stiff * STEP * damping * np.ones((3, 3))
        change = np.linalg.solve(metric, np.full(3, -STEP * damping * start.sum()))
        np.testing.assert_allclose(end, start + change, atol=1e-11)
        assert end @ inertia @ end < start @ inertia @ start, damping
    np.testing.assert_allclose(in_a_batch(model, start), end, rtol=1e-9)


@pytest.mark.parametrize("integrator", [*IMPLICIT, "discrete"])
def test_a_spin_about_the_middle_axis_passes_the_pole(integrator):
    """A wobble grows at the rate w sqrt((B - A) (C - B) / (A C)), for the moments A < B < C."""
    model = load(
        integrator,
        """<worldbody><body><freejoint/><inertial pos="0 0 0" mass="1" diaginertia="2 3 4"/>
        </body></worldbody>""",
    )
    for share in [0.9, 0.999, 1, 1.001, 2]:
        start = np.array([0, 0, 0, 0.1, share * np.sqrt(8) / STEP, 0])
        end = stepped(model, start).qvel
        assert 0.999 < (end[3:] ** 2 @ [2, 3, 4]) / (start[3:] ** 2 @ [2, 3, 4]) <= 1
        if integrator != "discrete":
            np.testing.assert_allclose(in_a_batch(model, start), end, atol=1e-9)


@pytest.mark.parametrize("pivot", [0, 0.01])
@pytest.mark.parametrize("integrator", [*IMPLICIT, "discrete"])
def test_a_light_plate_that_a_fluid_turns_over_does_not_leap(integrator, pivot):
    """Moving edgewise it is unstable, more so the faster it goes, and somewhere is a pole."""
    model = load(
        integrator,
        f"""<worldbody><body><joint type="slide" axis="1 0 0"/><joint type="slide"/>
          <joint axis="0 1 0" pos="{pivot} 0 0"/>
          <geom type="ellipsoid" size=".1 .1 .01" fluidshape="ellipsoid" fluidcoef="0 0 0 0 0"/>
        </body></worldbody>""",
        option='density="1000"',
    )
    inertia = inertia_of(model)
    for speed in np.geomspace(0.01, 10, 300):
        data = stepped(model, [speed, 1e-6, 0])
        taken = (data.qvel - [speed, 1e-6, 0]) / STEP
        explicit = np.linalg.solve(inertia, data.qfrc_smooth)
        assert taken @ inertia @ explicit > 0, speed
        assert taken @ inertia @ taken < 100 * explicit @ inertia @ explicit, speed


@pytest.mark.parametrize("integrator", ["implicitfast", "discrete"])
def test_a_flex_with_negative_damping_swells_faster(integrator):
    def speed_after_step(damping):
        model = load(
            integrator,
            f"""<worldbody><flexcomp name="cube" type="grid" count="2 2 2" spacing="1 1 1" dim="3"
              mass="1"><elasticity young="100" damping="{damping}"/></flexcomp></worldbody>""",
            option='solver="CG"',
        )
        outward = 1e-3 * model.body_pos[1:].ravel()
        return stepped(model, outward).qvel @ outward / (outward @ outward)

    speeds = [speed_after_step(damping) for damping in np.linspace(0, -1, 30)]
    assert speeds[0] > 0
    np.testing.assert_allclose(np.diff(speeds), speeds[1] - speeds[0], rtol=1e-3)
    assert speeds[1] > speeds[0]
