"""Elastic rods against closed forms and identities."""

import copy

import numpy as np
import pytest
import supple as mj
from flexes import ALONE, FLOOR, IMPLICIT, load, run

RADIUS = 0.005
MOMENT = np.pi * RADIUS**4 / 4
WEIGHTLESS = 'gravity="0 0 0"'
STEPS = ["", 'integrator="discrete"', 'integrator="implicitfast" solver="CG"']
CLAMP = '<pin id="0 1"/>'


def rod(material, parts=CLAMP, count=11, spacing=0.05, attributes=f'radius="{RADIUS}" mass=".1"'):
    return f"""<flexcomp name="r" dim="1" count="{count} 1 1" spacing="{spacing} 1 1" {attributes}>
      <edge equality="true"/><elasticity {material}/>{ALONE}{parts}</flexcomp>"""


def dof_of_tip(m, axis):
    return m.body_dofadr[m.flex_vertbodyid[-1]] + axis


def push_tip(m, d, axis, force):
    d.qfrc_applied[dof_of_tip(m, axis)] = force


# A clamp holds the middle of its element, so ten elements have the length of nine and a half.
LENGTH = 9.5 * 0.05


@pytest.mark.parametrize("option", STEPS)
@pytest.mark.parametrize("young", [3e9, 2e11])  # nylon and steel
def test_a_cantilever_bends_as_a_beam(young, option):
    m, d = load(rod(f'young="{young}" damping=".01"'), f"{WEIGHTLESS} {option}")
    force = 0.01 * 3 * young * MOMENT / LENGTH**3
    push_tip(m, d, 2, force)
    run(m, d, 1)
    assert d.flexvert_xpos[-1, 2] == pytest.approx(0.01, rel=0.03)


@pytest.mark.parametrize("option", STEPS)
@pytest.mark.parametrize(("material", "modulus"), [('poisson=".25"', 8e10), ('shear="3e10"', 3e10)])
def test_a_shaft_twists_by_more_than_a_turn(material, modulus, option):
    m, d = load(rod(f'young="2e11" damping=".01" {material}'), f"{WEIGHTLESS} {option}")
    end = m.joint("r_twist")
    d.qfrc_applied[end.dofadr] = 7 * modulus * 2 * MOMENT / (9 * 0.05)
    run(m, d, 0.3)
    assert d.qpos[end.qposadr] == pytest.approx(7, rel=1e-3)


@pytest.mark.parametrize(("share", "buckles"), [(0.97, False), (1.03, True)])
def test_a_column_buckles_at_eulers_load(share, buckles):
    young = 1e8
    m, d = load(rod(f'young="{young}" damping=".05"'), WEIGHTLESS)
    m.eq_solimp[0, :2] = 0.9999  # so that it keeps its length
    push_tip(m, d, 0, -share * np.pi**2 * young * MOMENT / (2 * LENGTH) ** 2)
    d.qvel[dof_of_tip(m, 1)] = 1e-3
    sways = []
    for _ in range(8):
        run(m, d, 1)
        sways.append(abs(d.flexvert_xpos[-1, 1]))
    assert (sways[-1] > 10 * max(sways[:2])) if buckles else (max(sways) < 1e-3)


@pytest.mark.parametrize("sizes", [(0.01, 0.002), (0.002, 0.01)])
@pytest.mark.parametrize("axis", [1, 2])
def test_a_box_section_has_two_stiffnesses(sizes, axis):
    material = f'young="1e10" damping=".02" section="box" sectionsize="{sizes[0]} {sizes[1]}"'
    m, d = load(rod(material, attributes='mass=".02"'), WEIGHTLESS)
    moment = 4 * sizes[axis - 1] ** 3 * sizes[2 - axis] / 3
    push_tip(m, d, axis, 1e-3 * 3 * 1e10 * moment / LENGTH**3)
    run(m, d, 1)
    assert d.flexvert_xpos[-1, axis] == pytest.approx(1e-3, rel=0.01)


def test_a_frame_scales_a_box_section():
    ribbon = rod('young="1e8" section="box" sectionsize=".004 .002"', attributes="")
    m, _ = load(f'<frame scale="2">{ribbon}</frame>')
    assert m.flex_radius[0] == 0.004


def helix(material, parts=""):
    turns = np.linspace(0, 5, 8)
    points = np.c_[0.05 * np.cos(turns), 0.05 * np.sin(turns), 0.02 * turns]
    return f"""<flexcomp name="r" type="direct" dim="1" mass=".1"
      point="{" ".join(map(str, points.ravel()))}" element="0 1 1 2 2 3 3 4 4 5 5 6 6 7">
      <edge equality="true"/><elasticity {material}/>{ALONE}{parts}</flexcomp>"""


def on_ball(contents):
    return f"""<body name="hand" euler="10 20 30"><joint type="ball"/>
      <geom size=".02" mass="1" contype="0" conaffinity="0"/>{contents}</body>"""


RIBBON = 'young="1e7" section="box" sectionsize=".004 .002"'


def spring_force(m, d, start, motion):
    d.qpos[:] = start
    mj.mj_integratePos(m, d.qpos, motion, 1)
    mj.mj_forward(m, d)
    return d.qfrc_spring.copy()


def test_the_forces_of_a_bent_and_twisted_ribbon_have_a_potential():
    m, d = load(helix(RIBBON), WEIGHTLESS)
    assert abs(d.qfrc_spring).max() < 1e-12
    rng = np.random.default_rng(0)
    scales = np.where(m.jnt_type == mj.mjtJoint.mjJNT_HINGE, 0.5, 0.005)
    d.qpos[:] = rng.normal(size=m.nq) * scales
    start = d.qpos.copy()
    mj.mj_step(m, d)  # which puts the frames there
    a, b = rng.normal(size=(2, m.nv)) * scales * 1e-5
    slope = [spring_force(m, d, start, x) - spring_force(m, d, start, -x) for x in (a, b)]
    # A tangent that goes round a loop turns its frame by the area of the loop.
    tangents = np.diff(d.flexvert_xpos, axis=0)
    turns = [np.diff(x[:24].reshape(-1, 3), axis=0) for x in (a, b)]
    areas = np.sum(np.cross(*turns) * tangents, 1) / np.linalg.norm(tangents, axis=1) ** 3
    work = 2 * d.qfrc_spring[24:] @ areas
    assert abs(slope[0] @ b - slope[1] @ a) == pytest.approx(abs(work), rel=1e-3)
    d.qpos[:] = start
    mj.mj_forward(m, d)
    forces = d.qfrc_spring[:24].reshape(-1, 3)
    tangents = np.diff(d.flexvert_xpos, axis=0)
    twists = d.qfrc_spring[24:] @ (tangents / np.linalg.norm(tangents, axis=1)[:, None])
    np.testing.assert_allclose(forces.sum(0), 0, atol=1e-12)
    np.testing.assert_allclose(np.cross(d.flexvert_xpos, forces).sum(0) + twists, 0, atol=1e-12)


@pytest.mark.parametrize("option", [IMPLICIT, 'integrator="discrete"'])
def test_the_implicit_stiffness_is_the_derivative_of_the_force(option):
    m, d = load(on_ball(helix(RIBBON, CLAMP)), f"{WEIGHTLESS} {option}")
    m.opt.disableflags |= mj.mjtDisableBit.mjDSBL_EQUALITY
    mj.mj_step(m, d)  # which puts the frames in place
    vector = np.random.default_rng(0).normal(size=m.nv)
    d.qacc[:] = vector
    mj.mj_inverse(m, d)
    inertial = np.zeros(m.nv)
    mj.mj_mulM(m, d, inertial, vector)
    product = (d.qfrc_inverse - inertial) / m.opt.timestep**2
    slope = spring_force(m, d, m.qpos0, -1e-7 * vector) - spring_force(m, d, m.qpos0, 1e-7 * vector)
    np.testing.assert_allclose(product, slope / 2e-7, atol=1e-5 * abs(product).max())


def test_a_clamp_feels_the_torque_through_any_number_of_turns():
    hand = f"""<body><joint name="spin" axis="1 0 0"/><geom size=".01" contype="0" conaffinity="0"/>
      <flexcomp name="r" type="direct" dim="1" radius="{RADIUS}" element="0 1 1 2"
        point="0 0 0 .1 0 0 .2 0 0"><edge equality="true"/><elasticity young="1e6"/>{CLAMP}
      </flexcomp></body>"""
    m, d = load(hand, WEIGHTLESS)
    for angle in np.linspace(0, 20, 41):
        d.qpos[:], d.qvel[:] = 0, 0
        d.joint("spin").qpos = angle
        mj.mj_step(m, d)
    assert d.qfrc_spring[0] == pytest.approx(-20 * 5e5 * 2 * MOMENT / 0.1)


@pytest.mark.parametrize("option", STEPS)
@pytest.mark.parametrize("young", [3e9, 2e11])
def test_an_undamped_rod_that_swings_into_the_floor_stays_whole(young, option):
    attributes = 'radius=".002" mass=".05" pos="0 0 .3"'
    m, d = load(FLOOR + rod(f'young="{young}"', '<pin id="0"/>', 21, 0.025, attributes), option)
    run(m, d, 2)
    assert np.linalg.norm(d.flexvert_xpos[-1] - d.flexvert_xpos[0]) == pytest.approx(0.5, abs=0.01)
    assert d.flexvert_xpos[-1, 2] == pytest.approx(0.002, abs=1e-3)
    assert abs(d.qvel[:60]).max() < 0.05


@pytest.mark.parametrize("ground", [FLOOR, '<geom type="box" size="1 1 .1" pos="0 0 -.1"/>'])
def test_a_rod_rolls_down_a_slope_as_a_cylinder(ground):
    attributes = 'radius=".02" mass=".1" pos="0 0 .02"'
    m, d = load(
        ground + rod('young="1e7" damping=".01"', "", 5, 0.1, attributes), 'gravity="0 1 -9"'
    )
    run(m, d, 0.5)
    assert d.qvel[1] == pytest.approx(0.5 * 2 / 3, rel=0.03)
    assert d.joint("r_twist").qvel == pytest.approx(-d.qvel[1] / 0.02, rel=0.03)


def test_a_wire_keeps_the_twist_past_its_yield():
    m, d = load(rod('young="1e9" damping=".01" yield=".01"', count=4), WEIGHTLESS)
    end = m.joint("r_twist")
    for angle in np.linspace(0, 2, 400):
        d.qpos[end.qposadr], d.qvel[end.dofadr] = angle, 0
        m.dof_armature[end.dofadr] = 1e6
        mj.mj_step(m, d)
    m.dof_armature[end.dofadr] = 0
    run(m, d, 0.5)
    assert d.qpos[end.qposadr] == pytest.approx(2 - np.sqrt(3) * 0.01 * 0.1 / RADIUS, rel=0.01)


def test_the_state_and_the_saved_model_are_whole(tmp_path):
    wire = helix(f'{RIBBON} yield=".001" damping=".001"', CLAMP)
    xml = f"<mujoco><worldbody>{on_ball(wire)}</worldbody></mujoco>"
    spec = mj.MjSpec.from_string(xml)
    m = spec.compile()
    d = mj.MjData(m)
    run(m, d, 0.1)
    assert d.plastic[-18:].any()
    mj.mj_saveModel(m, str(tmp_path / "rod.mjb"))
    models = [
        mj.MjModel.from_binary_path(str(tmp_path / "rod.mjb")),
        mj.MjModel.from_xml_string(spec.to_xml()),
    ]
    state = np.zeros(mj.mj_stateSize(m, mj.mjtState.mjSTATE_INTEGRATION))
    mj.mj_getState(m, d, state, mj.mjtState.mjSTATE_INTEGRATION)
    np.testing.assert_array_equal(spec.recompile(m, copy.copy(d))[1].plastic, d.plastic)
    run(m, d, 0.02)
    for other in models:
        again = mj.MjData(other)
        mj.mj_setState(other, again, state, mj.mjtState.mjSTATE_INTEGRATION)
        run(other, again, 0.02)
        np.testing.assert_allclose(again.qpos, d.qpos, atol=1e-4)


def test_a_chain_without_twist_joints_bends_and_says_so(capfd):
    bodies = "".join(
        f"""<body name="b{i}" pos="{i} 0 0"><joint type="slide"/>
          <geom size=".1" contype="0" conaffinity="0"/></body>"""
        for i in range(3)
    )
    flex = """<deformable><flex name="r" dim="1" body="b0 b1 b2" element="0 1 1 2">
      <edge stiffness="1e-9"/><elasticity young="1e9"/></flex></deformable>"""
    m, d = load(bodies, rest=flex)
    assert "does not twist" in "".join(capfd.readouterr())
    force = spring_force(m, d, m.qpos0, np.array([0, 1e-4, 0]))
    assert force[1] == pytest.approx(-4e-4 * 1e9 * MOMENT, rel=1e-4)


@pytest.mark.parametrize(
    ("attributes", "material", "message"),
    [
        ('type="circle"', "", "'young' is not supported on a ring"),
        ("", 'section="box"', "two positive numbers in sectionsize"),
        ('radius=".003"', 'section="box" sectionsize=".002 .004"', "leave 'radius' out"),
        ('radius="0"', "", "positive radius"),
    ],
)
def test_bad_input_is_named(attributes, material, message):
    with pytest.raises(ValueError, match=message):
        load(rod(f'young="1e6" {material}', "", attributes=attributes))


def test_a_long_bent_rod_is_solved_in_one_newton_step():
    rod = f"""<flexcomp name="rod" dim="1" count="601 1 1" spacing=".01 1 1" mass=".6"
      radius=".002"><edge equality="true"/>{ALONE}<elasticity young="2e8" damping=".002"/>
      <pin id="0 1"/></flexcomp>"""
    m, d = load(rod, 'integrator="discrete"')
    run(m, d, 0.25)
    assert d.solver_niter[0] == 1
    assert d.flexedge_length.max() < 0.011
