"""Flexes against closed forms and identities."""

import copy
from pathlib import Path

import numpy as np
import pytest
import supple as mj
from flexes import ALONE, FLOOR, IMPLICIT, load, run

MODELS = Path(__file__).parents[2] / "model" / "flex"


def flexcomp(shape, material, parts=ALONE):
    return f'<flexcomp name="f" radius=".001" {shape}><elasticity {material}/>{parts}</flexcomp>'


def on_arm(contents):
    return f"""<body name="arm" euler="10 20 30"><joint axis="0 1 0"/><joint type="slide"/>
      <geom size=".02" mass="1" contype="0" conaffinity="0"/>{contents}</body>"""


SOLID = 'dim="3" count="3 3 3" spacing=".05 .05 .05"'
SHEET = 'count="4 3 1" spacing=".05 .05 .05"'
RUBBER = 'young="1e4" poisson=".3"'
THIN = f'{RUBBER} thickness=".02"'
LAWS = {
    "solid": (SOLID, RUBBER),
    "membrane": (SHEET, f'{THIN} elastic2d="stretch"'),
    "plate": (SHEET, f'{THIN} elastic2d="bend"'),
    "planar": (f'{SHEET} dof="2d"', f'{THIN} elastic2d="stretch"'),
    "cells": (f'{SOLID} dof="trilinear" cellcount="2 1 1"', RUBBER),
    "quadratic": (f'{SOLID} dof="quadratic"', RUBBER),
    "shell": (f'{SOLID} dof="trilinear"', f'{THIN} elastic2d="stretch"'),
}
PINNED = ALONE + '<pin id="0 1 2"/>'


def passive_force(m, d, displacement):
    d.qpos[:] = displacement
    mj.mj_forward(m, d)
    return d.qfrc_passive.copy()


def stiffness_times(m, d, vector):
    """K v, from what the metric adds to the inverse dynamics of an undamped flex at rest."""
    forces = []
    for acceleration in (vector, 0):
        d.qacc[:] = acceleration
        mj.mj_inverse(m, d)
        forces.append(d.qfrc_inverse.copy())
    inertial = np.zeros(m.nv)
    mj.mj_mulM(m, d, inertial, vector)
    return (forces[0] - forces[1] - inertial) / m.opt.timestep**2


@pytest.mark.parametrize("carry", [str, on_arm])
@pytest.mark.parametrize("law", LAWS)
def test_stiffness_is_the_derivative_of_the_force(law, carry):
    m, d = load(carry(flexcomp(*LAWS[law], PINNED)), IMPLICIT)
    vector = np.random.default_rng(0).normal(size=m.nv)
    if law == "plate":  # which is exact along its normal
        vector[-27:] *= np.tile([0, 0, 1], 9)
    product = stiffness_times(m, d, vector)
    slope = (passive_force(m, d, -1e-7 * vector) - passive_force(m, d, 1e-7 * vector)) / 2e-7
    np.testing.assert_allclose(product, slope, atol=1e-4 * abs(slope).max())


def test_tension_stiffens_a_membrane_across_its_plane():
    m, d = load(flexcomp(*LAWS["membrane"]), IMPLICIT)
    stretched = 0.1 * d.flexvert_xpos.ravel()
    vector = np.random.default_rng(0).normal(size=m.nv)
    slope = passive_force(m, d, stretched - 1e-7 * vector) - passive_force(m, d, stretched)
    np.testing.assert_allclose(stiffness_times(m, d, vector), slope / 1e-7, atol=0.01)


@pytest.mark.parametrize("young", ["1e3", "1e9"])  # by iteration, and by the whole factor
@pytest.mark.parametrize("carry", [str, on_arm])
@pytest.mark.parametrize("law", LAWS)
def test_inverse_dynamics_undoes_the_step(law, carry, young):
    shape, material = LAWS[law]
    material = material.replace("1e4", young) + ' damping=".001"'
    m, d = load(carry(flexcomp(shape, material, PINNED)), IMPLICIT)
    random = np.random.default_rng(1)
    d.qvel[:], d.qfrc_applied[:] = 0.01 * random.normal(size=m.nv), random.normal(size=m.nv)
    mj.mj_forward(m, d)
    mj.mj_inverse(m, d)
    np.testing.assert_allclose(d.qfrc_inverse, d.qfrc_applied, atol=1e-4)


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("law", LAWS)
def test_a_discrete_step_is_the_same_by_cg_and_by_newton(law, cone):
    floor = '<geom type="plane" size="0 0 1" pos="0 0 -.03"/>'
    ball = '<body pos="1 0 0"><joint name="j" type="slide" damping="9"/><geom size=".04"/></body>'
    parts = PINNED + ("" if "dof" in LAWS[law][0] else '<edge damping=".5"/>')
    world = floor + ball + on_arm(flexcomp(*LAWS[law], parts)).replace("0 1 0", '0 1 0" name="a')
    servo = '<actuator><position joint="a" kp="1e3" kv="10"/></actuator>'
    m, d = load(world, f'integrator="discrete" cone="{cone}" tolerance="1e-14"', servo)
    run(m, d, 0.05)
    assert d.ncon > 1
    by_newton = d.qacc.copy()
    m.opt.solver, m.opt.iterations = mj.mjtSolver.mjSOL_CG, 2000
    d.qacc_warmstart[:] = 0
    mj.mj_forward(m, d)
    np.testing.assert_allclose(d.qacc, by_newton, atol=1e-4 * abs(by_newton).max())
    mj.mj_inverse(m, d)
    np.testing.assert_allclose(d.qfrc_inverse, d.qfrc_actuator, atol=1e-3)


@pytest.mark.parametrize("law", ["solid", "plate", "cells"])
def test_implicit_matches_euler_at_a_small_timestep_on_a_moving_parent(law):
    ends = []
    for option in (IMPLICIT, ""):
        m, d = load(on_arm(flexcomp(*LAWS[law], PINNED)), f'timestep="1e-5" {option}')
        d.qvel[0] = 10
        run(m, d, 0.03)
        ends.append(d.qpos.copy())
    assert abs(ends[1][2:]).max() > 1e-3
    np.testing.assert_allclose(*ends, atol=0.02 * abs(ends[1][2:]).max())


@pytest.mark.parametrize("dof", ["full", "trilinear", "quadratic"])
def test_a_solid_has_its_modulus_and_ratio(dof):
    m, d = load(flexcomp(f'{SOLID} dof="{dof}"', RUBBER))
    points = m.body_pos[1:]
    force = passive_force(m, d, (1e-6 * points * [1, -0.3, -0.3]).ravel()).reshape(-1, 3)
    assert -force[points[:, 0] > 0.04, 0].sum() == pytest.approx(1e4 * 1e-6 * 0.01, rel=1e-4)
    assert force[points[:, 1] > 0.04, 1].sum() == pytest.approx(0, abs=1e-8)


def settle(m, d):
    m.opt.timestep = 0.05
    run(m, d, 2)


def test_a_solid_cantilever_converges_to_beam_theory():
    length, side, young = 1, 0.05, 1e8
    errors = []
    for cells in (2, 4, 8):
        shape = f'''dim="3" count="21 4 4" spacing="{length / 20} {side / 3} {side / 3}"
            dof="quadratic" cellcount="{cells} 1 1"'''
        m, d = load(flexcomp(shape, f'young="{young}"', ALONE + '<pin range="0 8"/>'), IMPLICIT)
        weight = 9.81 * m.body_mass.sum() / (1 - 1 / (6 * cells))  # the pinned nodes have none
        settle(m, d)
        errors.append(abs(-d.qpos[-1] / (weight * length**3 / (8 * young * side**4 / 12)) - 1))
    assert errors[0] > 2 * errors[2]
    assert errors[2] < 0.005  # shear, which the theory leaves out, adds 0.2%


def test_a_plate_bent_into_a_cylinder_has_its_true_energy():
    material = 'young="1e6" poisson=".3" thickness=".01" elastic2d="bend"'
    m, d = load(flexcomp('count="21 5 1" spacing=".01 .01 .01"', material))
    curvature = 0.01
    shape = np.outer(0.5 * curvature * m.body_pos[1:, 0] ** 2, [0, 0, 1]).ravel()
    energy = -0.5 * passive_force(m, d, shape) @ shape
    rigidity, area_between_hinges = 1e6 * 0.01**3 / (12 * 0.91), 0.19 * 0.04
    assert energy == pytest.approx(0.5 * rigidity * curvature**2 * area_between_hinges)


@pytest.mark.parametrize(("cells", "error"), [(8, 0.12), (16, 0.06)])  # of the first order
def test_a_simply_supported_plate_sags_as_navier_found(cells, error):
    side = cells + 1
    rim = f"0 0 0 {cells}  {cells} 0 {cells} {cells}  0 0 {cells} 0  0 {cells} {cells} {cells}"
    shape = f'count="{side} {side} 1" spacing="{1 / cells} {1 / cells} 1"'
    material = 'young="1e10" poisson=".3" thickness=".01" elastic2d="both"'
    m, d = load(flexcomp(shape, material, f'{ALONE}<pin gridrange="{rim}"/>'), IMPLICIT)
    pressure, rigidity = 9.81 * cells**2 / side**2, 1e4 / (12 * 0.91)
    settle(m, d)
    assert -d.qpos.min() == pytest.approx(0.00406 * pressure / rigidity, rel=error)


def test_a_curved_shell_rests_and_its_forces_are_conservative():
    material = f'{THIN} elastic2d="bend"'
    m, d = load(flexcomp('type="ellipsoid" count="4 3 5" spacing=".05 .04 .03"', material))
    assert abs(d.qfrc_passive).max() < 1e-12
    start, a, b = 1e-3 * np.random.default_rng(0).normal(size=(3, m.nv))

    def slope(along):
        return passive_force(m, d, start + 1e-4 * along) - passive_force(m, d, start - 1e-4 * along)

    assert slope(a) @ a < 0
    assert slope(a) @ b == pytest.approx(slope(b) @ a, rel=1e-5)


def test_a_stiff_sheet_at_rest_gains_no_energy():
    material = 'young="1e9" thickness=".002" elastic2d="both"'
    m, d = load(FLOOR + flexcomp(f'{SHEET} pos="0 0 .002" mass=".05"', material), IMPLICIT)
    run(m, d, 1)
    assert abs(d.qvel).max() < 1e-6
    assert d.flexvert_xpos[:, 2] == pytest.approx(0.001, abs=5e-4)


def test_a_step_beyond_the_explicit_limit_is_warned_of_and_is_stable_when_implicit(capfd):
    block = FLOOR + flexcomp(f'{SOLID} pos="0 0 .1" euler="5 10 0"', 'young="1e7"')
    load(block, 'timestep="1e-5"')
    m, d = load(block, IMPLICIT)
    assert "too stiff" not in "".join(capfd.readouterr())
    run(m, d, 1)
    assert abs(d.qvel).max() < 1e-3
    load(block)
    assert "too stiff" not in "".join(capfd.readouterr())
    load(block, 'compat="4.2"')
    assert 'solver="CG"' in "".join(capfd.readouterr())


def with_state_of(m, d):
    fresh = mj.MjData(m)
    mj.mj_copyState(m, d, fresh, mj.mjtState.mjSTATE_INTEGRATION)
    return fresh


@pytest.mark.parametrize("law", ["solid", "plate"])
def test_a_copy_and_a_fresh_start_take_the_same_path(law):
    shape, material = LAWS[law]
    world = FLOOR + flexcomp(
        f'{shape} pos="0 0 .06" euler="5 10 0"', material.replace("1e4", "1e8")
    )
    m, d = load(world, IMPLICIT)
    run(m, d, 0.2)
    m.body_mass[1:] *= 2
    fresh = with_state_of(m, d)
    mj.mj_step1(m, d)
    copy = mj.MjData(m)
    mj.mj_copyData(copy, m, d)
    for data in (d, copy):
        mj.mj_step2(m, data)
    mj.mj_step(m, fresh)
    assert np.array_equal(d.qvel, copy.qvel)
    assert np.array_equal(d.qvel, fresh.qvel)


CLOTH = """<flexcomp name="{}" count="6 6 1" spacing=".05 .05 .05" radius=".004" mass=".1" {}>
  <edge equality="true" damping=".01"/>{}</flexcomp>"""
ASSETS = """<asset><hfield name="h" nrow="4" ncol="4" size=".3 .3 .1 .1"/>
  <mesh name="m" scale=".2 .2 .1" vertex="-1 -1 0 1 -1 0 1 1 0 -1 1 0 0 0 -1"/></asset>"""


@pytest.mark.parametrize(
    "geom",
    [
        'type="plane" size="0 0 1"',
        'type="box" size=".2 .2 .1" pos="0 0 -.1"',
        'type="cylinder" size=".2 .1" pos="0 0 -.1"',
        'type="sphere" size="5" pos="0 0 -5"',
        'type="ellipsoid" size="1 1 .1" pos="0 0 -.1"',
        'type="mesh" mesh="m"',
        'type="hfield" hfield="h"',
    ],
)
@pytest.mark.parametrize("shape", ['dim="1"', 'dim="2"', 'dim="3"'])
def test_every_dimension_rests_on_every_geom(shape, geom):
    height = 0.035 if "3" in shape else 0.01
    world = f"""<geom {geom}/><flexcomp name="f" {shape} count="3 3 2" spacing=".05 .05 .05"
      pos=".003 .002 {height}" radius=".005"><edge equality="true"/></flexcomp>"""
    m, d = load(world, rest=ASSETS)
    run(m, d, 0.5)
    # An element has one soft contact with most shapes, so its corners may sink part of the radius.
    assert 0 < d.flexvert_xpos[:, 2].min() < 0.005


@pytest.mark.parametrize("solver", ["Newton", "CG"])
def test_a_sheet_held_at_its_vertices_hangs_from_its_pins(solver):
    parts = '<edge equality="vert" damping=".1"/><pin gridrange="0 0 0 2"/>'
    m, d = load(f'<flexcomp name="f" {SHEET}>{parts}</flexcomp>', f'solver="{solver}"')
    run(m, d, 1)
    assert np.linalg.norm(d.flexvert_xpos[10] - d.flexvert_xpos[1]) == pytest.approx(0.15, rel=0.1)


def test_a_cloth_sleeps_until_a_ball_lands_on_it():
    ball = '<body pos="0 0 1"><freejoint/><geom size=".03"/></body>'
    world = FLOOR + CLOTH.format("f", 'pos="0 0 .004"', ALONE) + ball
    m, d = load(world, 'sleep_tolerance=".01"', '<option><flag sleep="enable"/></option>')
    run(m, d, 0.3)
    assert (d.ntree_awake, d.nefc) == (1, 0)
    run(m, d, 0.16)
    assert d.ntree_awake == m.ntree


@pytest.mark.parametrize("shape", [SOLID, 'dim="1" count="4 1 1" spacing=".05 1 1"'])
def test_an_elastic_flex_sleeps_and_wakes_as_one(shape):
    parts = ALONE + ('<edge equality="true"/>' if shape != SOLID else "")
    m, d = load(FLOOR + flexcomp(f'{shape} pos="0 0 .052"', f'{RUBBER} damping=".01"', parts))
    m.opt.enableflags |= mj.mjtEnableBit.mjENBL_SLEEP
    counts = set()
    for _ in range(1500):
        mj.mj_step(m, d)
        counts.add(d.ntree_awake)
    assert counts == {0, m.ntree}
    d.qvel[-1] = 0.1
    mj.mj_step(m, d)
    assert d.ntree_awake == m.ntree


def test_cloth_hangs_on_a_rod_that_is_thinner_than_its_mesh():
    rod = '<geom type="capsule" size=".008" fromto="0 -1 0 0 1 0"/>'
    m, d = load(rod + CLOTH.format("f", 'pos="0 0 .015"', ALONE))
    run(m, d, 1)
    assert d.flexvert_xpos[:, 2].max() > 0


@pytest.mark.parametrize("passive", ["false", "true"])
def test_one_cloth_lies_on_another(passive):
    contact = f'<contact passive="{passive}"/>'
    sheets = CLOTH.format("a", 'pos="0 0 .005"', contact)
    sheets += CLOTH.format("b", 'pos=".01 .01 .015"', contact)
    m, d = load(FLOOR + sheets, IMPLICIT.replace("1e-14", "1e-8"))
    run(m, d, 0.3)
    assert np.median(d.flexvert_xpos[36:, 2]) == pytest.approx(0.012, abs=0.002)


def test_self_collision_finds_the_pairs_that_a_search_of_all_does():
    m, d = load('<flexcomp name="f" dim="1" count="150 1 1" spacing=".05 1 1" radius=".02"/>')
    points = np.random.default_rng(2).normal(size=(150, 3)).cumsum(axis=0) * 0.05
    passive_force(m, d, (points - m.body_pos[1:]).ravel())
    samples = np.linspace(points[:-1], points[1:], 12, axis=1)
    gaps = np.linalg.norm(samples[:, None, :, None] - samples[None, :, None], axis=-1).min(
        axis=(2, 3)
    )
    found = {tuple(sorted(pair)) for pair in d.contact.elem.tolist()}

    def within(distance):
        return {(a, b) for a, b in np.argwhere(gaps < distance).tolist() if b > a + 1}

    assert found <= within(0.05)
    # Two elements that meet at a vertex have one contact there between them.
    assert all(
        any((a + i, b + j) in found for i in (-1, 0, 1) for j in (-1, 0, 1))
        for a, b in within(0.04)
    )
    assert len(found) > 10


def draped(option, edge):
    """Two sheets that fall over a ball and a box, large enough to be shared among threads."""
    sheets = "".join(
        f"""<flexcomp name="s{i}" count="{side} {side} 1" spacing=".02 .02 .02" radius=".004"
          pos="0 {0.003 * i} {0.105 + 0.009 * i}" mass=".3"><edge equality="{edge}"/>
          <elasticity young="1e3" thickness=".001" elastic2d="both" damping=".001"/></flexcomp>"""
        for i, side in enumerate((33, 12))
    )
    solid = f"""<flexcomp name="t" dim="3" count="11 11 11" spacing=".01 .01 .01" radius=".001"
      pos="1 0 .05" dof="trilinear"><elasticity young="1e3"/>{ALONE}</flexcomp>"""
    geoms = '<geom size=".1"/><geom type="box" size=".05 .3 .1" pos=".2 0 0"/>'
    return load(FLOOR + geoms + sheets + solid, option)


@pytest.mark.parametrize("edge", ["false", "true", "vert"])
def test_threads_and_remembered_pairs_do_not_change_the_result(edge):
    m, d = draped('integrator="implicitfast" solver="CG" tolerance="1e-6"', edge)
    run(m, d, 0.06)
    assert {(0, 1), (-1, 0)} <= set(map(tuple, d.contact.flex.tolist()))
    fresh = with_state_of(m, d)
    mj.mju_threadpool(fresh, 1)
    for data in (d, fresh):
        mj.mj_step(m, data, 8)
    assert np.array_equal(d.qvel, fresh.qvel)


def test_a_sheet_that_is_crumpled_bit_by_bit_has_the_contacts_of_a_fresh_search():
    m, d = load('<flexcomp name="f" count="7 7 1" spacing=".05 .05 .05" radius=".005"/>')
    direction, counts = np.random.default_rng(3).normal(size=m.nv), set()
    for step in range(60):
        m.flex_radius[0] = 0.005 if step < 45 else 0.009
        fresh = mj.MjData(m)
        for data in (d, fresh):
            passive_force(m, data, 3e-4 * step * direction)
        assert np.array_equal(d.contact.elem, fresh.contact.elem)
        counts.add(d.ncon)
    assert len(counts) > 5


def test_sensors_feel_a_flex():
    plate = """<body><geom type="box" size=".3 .3 .01" mass="1" pos="0 0 -.01"/>
      <site name="s" type="box" size=".3 .3 .05"/></body>"""
    sensors = '<sensor><touch site="s"/><force site="s"/></sensor>'
    m, d = load(plate + CLOTH.format("f", 'pos="0 0 .004"', ALONE), rest=sensors)
    run(m, d, 0.5)
    assert d.sensordata[[0, 3]] == pytest.approx([0.1 * 9.81, 1.1 * 9.81], abs=0.1)


def test_pins_follow_frames_replicas_and_attachments():
    rope = """<flexcomp name="f" dim="1" count="3 1 1" spacing=".1 .1 .1">
      <edge equality="true"/><pin id="0"/></flexcomp>"""
    xml = f"""<mujoco><asset><model name="part" file="part.xml"/></asset><worldbody>
      <replicate count="2" offset="0 1 0"><frame pos="0 0 1">{rope}</frame></replicate>
      <body name="holder" pos="5 0 0"><attach model="part" prefix="p"/></body>
    </worldbody></mujoco>"""
    part = f"<mujoco><worldbody>{rope}</worldbody></mujoco>"
    m = mj.MjModel.from_xml_string(xml, {"part.xml": part.encode()})
    d = mj.MjData(m)
    mj.mj_forward(m, d)
    assert [mj.mj_id2name(m, mj.mjtObj.mjOBJ_FLEX, f) for f in m.eq_obj1id] == ["f0", "f1", "pf"]
    np.testing.assert_allclose(d.flexvert_xpos[::3], [[-0.1, 0, 1], [-0.1, 1, 1], [4.9, 0, 0]])
    np.testing.assert_allclose(m.flexedge_length0, 0.1)
    assert m.flex_vertbodyid[6] == m.body("holder").id


@pytest.mark.parametrize(
    ("attributes", "parts", "message"),
    [
        ('dim="4"', "", "dim must be"),
        ('count="1 5 1"', "", "count of 2"),
        ('count="2000 2000 1"', "", "the limit"),
        ('spacing=".001 .001 .001"', "", "twice the radius"),
        ("", '<pin id="100"/>', "point to pin"),
        ("", '<pin grid="0 10"/>', "row to pin"),
        ("", '<elasticity young="1" elastic2d="both"/>', "thickness"),
        ('dim="3"', '<elasticity young="1" poisson=".5"/>', "poisson"),
        ("", '<edge stiffness="1"/>', "one dimension"),
        ("", '<edge equality="strain"/>', "trilinear"),
        ('type="box"', '<edge equality="vert"/>', "flat at rest"),
        ('dim="3" dof="trilinear"', "", "selfcollide"),
        ('dof="trilinear"', ALONE, "extent along every axis"),
        ("", '<contact passive="true"/>', 'solver="CG"'),
        ('type="direct" point="0 0 0 1 0 0 0 1 0" element="0 1 3"', "", "vertex with id 3"),
        ('type="direct" point="0 0 0 1 0 0 0 1 0" element="0 1 1"', "", "repeats a vertex"),
        ('type="gmsh" file="cut.msh"', "", "a number is missing"),
        ('type="mesh"', "", "needs a file"),
    ],
)
def test_bad_input_is_named(attributes, parts, message):
    flex = f'<flexcomp name="f" {attributes}>{parts}</flexcomp>'
    xml = f"<mujoco><worldbody>{flex}</worldbody></mujoco>"
    files = {"cut.msh": b"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n999999999\n1 0 0"}
    with pytest.raises(ValueError, match=message):
        mj.MjModel.from_xml_string(xml, files)


def shipped(name, seconds):
    m = mj.MjModel.from_xml_path(str(MODELS / f"{name}.xml"))
    d = mj.MjData(m)
    run(m, d, seconds)
    return m, d


def test_the_poncho_hangs_from_the_shoulders():
    heights = shipped("poncho", 1)[1].flexvert_xpos[:, 2]
    assert heights.max() > 1.4
    assert 0.7 < heights.min() < 1.1


def test_the_flag_flies():
    assert shipped("flag", 1.5)[1].flexvert_xpos[:, 0].max() > 0.7


def test_the_trampoline_throws_the_ball_back():
    _, d = shipped("trampoline", 0.75)
    assert d.body("ball").xpos[2] > 1


def test_the_jelly_comes_to_rest_on_a_face():
    _, d = shipped("jelly", 2)
    assert d.flexvert_xpos[:, 2].max() == pytest.approx(0.15, abs=0.01)


def test_the_sponge_sags_over_its_rod():
    heights = shipped("sponge", 1)[1].flexvert_xpos[:, 2]
    assert heights.max() > 0.2
    assert heights.min() < 0.1


def test_the_gripper_lifts_its_egg():
    m, d = shipped("gripper", 0.02)
    d.ctrl[0] = 0.025
    run(m, d, 0.3)
    d.ctrl[1] = 0.1
    run(m, d, 0.5)
    assert d.body("egg").xpos[2] > 0.1


def played(name, seconds):
    """After the controls of each keyframe in turn."""
    m, d = shipped(name, 0.002)
    for controls in m.key_ctrl:
        d.ctrl[:] = controls
        run(m, d, seconds)
    return d.flexvert_xpos


def test_the_arm_folds_its_towel():
    x = played("towel", 0.7)
    assert np.ptp(x[:, 0]) == pytest.approx(0.15, abs=0.025)
    assert np.median(x[:54, 2]) - np.median(x[-54:, 2]) == pytest.approx(0.004, abs=0.002)


def test_the_cable_coils_about_itself():
    x = played("cable", 4)
    lowest = x[:, 2].argmin()
    between = x[lowest - 12 : lowest - 2][::-1] - x[lowest + 3 : lowest + 13]
    assert np.linalg.norm(between, axis=1).min() > 0.008
    assert np.ptp(np.unwrap(np.arctan2(between[:, 1], between[:, 0]))) > np.pi


def test_the_clay_keeps_its_dent():
    top = played("clay", 0.6)[3::4, 2]
    assert top[40] < np.median(top) - 0.02


@pytest.mark.parametrize(
    "flex",
    [
        'dim="3" count="15 15 14"><elasticity young="5e4" damping=".002" yield=".001"/>',
        'count="56 56 1"><elasticity young="2e5" thickness=".001" elastic2d="both" damping=".01"/>',
        'count="56 56 1"><elasticity young="2e5" thickness=".001" elastic2d="bend"/>'
        '<edge equality="true"/>',
    ],
)
def test_a_large_flex_takes_the_same_path_on_any_number_of_threads(flex):
    world = f'{FLOOR}<flexcomp name="f" euler="3 2 0" mass="3" {flex}{ALONE}</flexcomp>'
    m, alone = load(world, 'integrator="implicitfast" solver="CG" iterations="8"')
    alone.qvel[:] = np.random.default_rng(0).normal(0, 0.1, m.nv)
    shared = copy.copy(alone)
    mj.mju_threadpool(shared, 2)
    for d in (alone, shared):
        mj.mj_step(m, d, 3)
    assert alone.ncon > 0
    np.testing.assert_array_equal(shared.qvel, alone.qvel)
    np.testing.assert_array_equal(shared.plastic, alone.plastic)
