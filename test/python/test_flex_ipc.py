"""Flexes with ipc never cross anything, and have Coulomb's friction and their stated adhesion."""

import copy
import pickle

import numpy as np
import pytest
import supple as mj
from crossings import crossings, edges_of, triangles_of
from flexes import FLOOR, load, run
from supple.batch import Batch

DISCRETE = 'integrator="discrete"'
WEIGHTLESS = f'{DISCRETE} gravity="0 0 0"'
FABRIC = '<elasticity young="1e5" poisson=".2" thickness=".0005" elastic2d="both" damping=".002"/>'
RADIUS = 0.001
ASSETS = """<asset>
  <mesh name="block" scale=".03 .03 .03"
    vertex="1 1 1  1 1 -1  1 -1 1  1 -1 -1  -1 1 1  -1 1 -1  -1 -1 1  -1 -1 -1"/>
  <mesh name="ring" builtin="supertorus" params="16 .3 1 1" scale=".025 .025 .025"/>
  <hfield name="hill" nrow="3" ncol="3" size=".04 .04 .03 .01" elevation="0 0 0  0 1 0  0 0 0"/>
</asset>"""


def cloth(attributes="", contact="", count=6, spacing=0.02, name="cloth", parts=FABRIC):
    return f"""<flexcomp name="{name}" count="{count} {count} 1" radius="{RADIUS}" mass=".01"
      spacing="{spacing} {spacing} {spacing}" {attributes}>
      <contact ipc="true" {contact}/>{parts}</flexcomp>"""


def count_crossings(m, d):
    mj.mj_fwdKinematics(m, d)
    return crossings(d.flexvert_xpos, edges_of(m), triangles_of(m))


def cuts_a_geom(m, d):
    """Whether a ray along some edge of a flex hits one."""
    mj.mj_fwdKinematics(m, d)
    return any(
        0 <= mj.mj_ray(m, d, start, end - start, None, 1, -1, None) <= 1
        for start, end in d.flexvert_xpos[edges_of(m)]
    )


def crumple(m, d, steps, seed=0):
    """Pulls the vertices toward a point that jumps about, and shakes them. Yields at each step."""
    rng = np.random.default_rng(seed)
    bodies = m.flex_vertbodyid
    for step in range(steps):
        if step % 100 == 0:
            center = rng.uniform([-0.05, -0.05, 0], [0.05, 0.05, 0.05])
            gusts = rng.normal(0, 60, (len(bodies), 3))
        pulls = 2000 * (center - d.xpos[bodies]) + gusts
        d.xfrc_applied[bodies, :3] = m.body_mass[bodies, None] * pulls
        mj.mj_step(m, d)
        yield step
    assert not any(warning.number for warning in d.warning)


def limp_cloth(option=DISCRETE):
    limp = FABRIC.replace('"both"', '"stretch"').replace("1e5", "2e4")
    return load(FLOOR + cloth('pos="0 0 .02"', 'friction=".3"', count=9, parts=limp), option)


@pytest.mark.parametrize("option", ["", 'solver="CG" iterations="2"'])
def test_a_crumpled_cloth_never_crosses_itself(option):
    """With two iterations the forces are far off, and only the last resort keeps it apart."""
    m, d = limp_cloth(f"{DISCRETE} {option}")
    most_contacts = 0
    for step in crumple(m, d, 300 if option else 2000):
        most_contacts = max(most_contacts, (d.contact.flex[:, 0] == 0).sum())
        if step % 4 == 0:
            assert count_crossings(m, d) == 0
            assert d.flexvert_xpos[:, 2].min() > 0
    assert most_contacts > 100


def test_without_ipc_that_cloth_does_cross_itself():
    m, d = limp_cloth()
    m.flex_ipc[:] = False
    assert any(step % 10 == 0 and count_crossings(m, d) for step in crumple(m, d, 500))


@pytest.mark.parametrize("speed", [2, 50])
def test_two_sheets_that_meet_fast_stay_on_their_sides(speed):
    upper = cloth('pos=".003 .004 .03" euler="10 5 30"', name="upper")
    m, d = load(cloth() + upper, WEIGHTLESS)
    d.qvel[m.nv // 2 + 2 :: 3] = -speed
    for _ in range(30):
        mj.mj_step(m, d)
        assert count_crossings(m, d) == 0
    assert d.qvel[2 : m.nv // 2 : 3].mean() < -0.3 * speed
    assert d.qvel[2::3].mean() == pytest.approx(-speed / 2, rel=1e-3)


SHAPES = [
    'type="sphere" size=".03"',
    'type="capsule" size=".001 .03" euler="90 0 0"',
    'type="cylinder" size=".03 .001"',
    'type="ellipsoid" size=".03 .02 .01"',
    'type="box" size=".03 .03 .0005"',
    'type="box" size=".01 .01 .01" euler="45 35 0"',
    'type="mesh" mesh="block"',
    'type="mesh" mesh="ring"',
    'type="hfield" hfield="hill"',
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("speed", [0, 20])
def test_a_cloth_lands_on_any_geom(shape, speed):
    m, d = load(f"<geom {shape}/>" + cloth('pos=".002 .003 .04"', count=7), DISCRETE, ASSETS)
    d.qvel[2::3] = -speed
    touched = False
    for _ in range(25 if speed else 100):
        mj.mj_step(m, d)
        touched |= d.flexvert_lambda.any()
        assert not cuts_a_geom(m, d)
    assert touched
    assert speed or d.flexvert_xpos[24, 2] > 0


@pytest.mark.parametrize("speed", [1, 30])
def test_a_small_ball_is_caught_and_shares_its_momentum(speed):
    ball = '<body pos=".003 .005 .02"><freejoint/><geom size=".003" mass=".02"/></body>'
    m, d = load(ball + cloth(count=7), WEIGHTLESS)
    d.qvel[2] = -speed
    run(m, d, 0.06)
    assert d.qpos[2] > d.flexvert_xpos[:, 2].min()
    assert -0.8 * speed < d.qvel[2] < -0.4 * speed
    assert 0.02 * d.qvel[2] + 0.01 * d.qvel[8::3].mean() == pytest.approx(-0.02 * speed, rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_melee_of_tumbling_bodies_crosses_nothing_and_gains_no_energy(seed):
    rng = np.random.default_rng(seed)
    starts = np.array([[0.1, 0, 0.16], [-0.04, 0.09, 0.18], [-0.07, -0.08, 0.15]])
    bodies = "".join(
        f"""<body pos="{x} {y} {z}"><freejoint/>
          <geom {rng.choice(SHAPES[:-1])} mass="{10 ** rng.uniform(-2, 1)}"/></body>"""
        for x, y, z in starts
    )
    sheets = cloth('pos="0 0 .07"') + cloth('pos="0 0 .09" euler="5 0 20"', name="upper")
    m, d = load(FLOOR + bodies + sheets, DISCRETE, ASSETS)
    m.opt.enableflags = mj.mjtEnableBit.mjENBL_ENERGY
    d.qvel[:18] = np.hstack([70 * ([0, 0, 0.07] - starts), rng.normal(0, 30, (3, 3))]).ravel()
    mj.mj_forward(m, d)
    energy = d.energy.sum()
    for _ in range(40):
        mj.mj_step(m, d)
        assert count_crossings(m, d) == 0
        assert not cuts_a_geom(m, d)
        assert d.energy.sum() < 1.01 * energy


def test_a_cloth_rests_at_its_radius_and_reports_its_weight():
    m, d = load(FLOOR + cloth('pos="0 0 .01"'), DISCRETE)
    run(m, d, 0.3)
    assert d.flexvert_xpos[:, 2] == pytest.approx(RADIUS, rel=0.02)
    assert d.flexvert_lambda.sum() == pytest.approx(0.01 * 9.81, rel=1e-3)
    force = np.zeros((d.ncon, 6))
    for c in range(d.ncon):
        mj.mj_contactForce(m, d, c, force[c])
    assert force[:, 0].sum() == pytest.approx(0.01 * 9.81, rel=1e-3)


@pytest.mark.parametrize("height", [0, -0.003])
@pytest.mark.parametrize("ground", [FLOOR, '<geom type="box" size=".2 .2 .1" pos="0 0 -.1"/>'])
def test_a_cloth_that_starts_in_a_geom_comes_out_gently(ground, height):
    m, d = load(ground + cloth(f'pos="0 0 {height}"'), DISCRETE)
    for _ in range(150):
        mj.mj_step(m, d)
        assert d.flexvert_xpos[:, 2].max() < 0.01
    assert d.flexvert_xpos[:, 2] == pytest.approx(RADIUS, rel=0.05)


GROUNDS = {
    "plane": '<geom type="plane" size="0 0 1" friction=".5"/>',
    "box": '<geom type="box" size="1 1 .1" pos="0 0 -.1" friction=".5"/>',
    "flex": cloth('rigid="true" pos="0 0 -.001"', 'friction=".5"', 9, 0.1, "ground", ""),
}


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("slope", [0.47, 0.53, 0.7])
def test_friction_holds_below_its_angle_and_slides_above(ground, cone, slope):
    patch = cloth(f'pos=".01 .02 {RADIUS}"', 'friction=".5"', count=3)
    m, d = load(GROUNDS[ground] + patch, f'{DISCRETE} cone="{cone}"')
    downhill = np.array([0.8, 0.6])
    m.opt.gravity = [*(9 * slope * downhill), -9]
    run(m, d, 0.2)
    before = d.qvel.reshape(-1, 3).mean(0)
    run(m, d, 0.3)
    velocity = d.qvel.reshape(-1, 3).mean(0)
    if slope < 0.5:
        # On a flex, edges that cross share their vertices' memory of slip, and lose some.
        assert abs(velocity).max() < (1e-4 if ground == "flex" else 1e-6)
    else:
        gain = 0.3 * 9 * (slope - 0.5) * downhill
        assert (velocity - before)[:2] == pytest.approx(gain, rel=0.03)
    assert d.flexvert_xpos[-9:, 2] == pytest.approx(RADIUS, abs=1e-4)


def test_a_belt_carries_a_cloth():
    belt = '<geom type="box" size="1 1 .1" pos="0 0 -.1" surfacevel="1.2 .9 0 0 0 0"/>'
    m, d = load(belt + cloth(f'pos="0 0 {RADIUS}"', count=3), DISCRETE)
    run(m, d, 0.1)
    assert d.qvel[:3] == pytest.approx([0.8 * 0.981, 0.6 * 0.981, 0], abs=0.02)
    run(m, d, 0.2)
    assert d.qvel[:3] == pytest.approx([1.2, 0.9, 0], abs=1e-4)


@pytest.mark.parametrize("shape", ['size=".02"', 'type="cylinder" size=".02 .02" euler="90 0 0"'])
def test_a_spinning_body_ends_up_rolling_on_a_sheet(shape):
    wheel = (
        f'<body pos="-.2 .01 .02" euler="0 0 25"><freejoint/><geom {shape} friction=".5"/></body>'
    )
    m, d = load(wheel + GROUNDS["flex"], DISCRETE)
    d.qvel[4] = 100
    run(m, d, 0.3)
    share = 1 / 3 if "cylinder" in shape else 2 / 7
    assert np.hypot(*d.qvel[:2]) == pytest.approx(2 * share, rel=0.03)
    assert d.qvel[4] * 0.02 == pytest.approx(2 * share, rel=0.03)


def test_a_rod_rolls_down_a_slope():
    rod = ROPE.format("rod", 'pos="0 0 .001"', '<elasticity young="1e8"/>')
    m, d = load(FLOOR + rod, f'{DISCRETE} gravity="0 1 -9"')
    run(m, d, 0.1)
    speed = d.qvel[m.jnt_dofadr[m.body_jntadr[m.flex_vertbodyid[5]]] + 1]
    assert 0.05 < speed < 0.1
    assert abs(d.joint("rod_twist").qvel[0]) * RADIUS == pytest.approx(speed, rel=0.02)


def test_a_rigid_flex_on_a_free_body_lands_on_another():
    shell = """<body pos=".01 0 .1" euler="10 20 0"><freejoint/>
      <inertial pos="0 0 0" mass="1" diaginertia=".001 .001 .001"/>
      <flexcomp name="shell" type="box" dim="2" count="2 2 2" spacing=".06 .06 .06" radius=".001"
        rigid="true"><contact ipc="true"/></flexcomp></body>"""
    m, d = load(shell + GROUNDS["flex"], DISCRETE)
    d.qvel[2] = -20
    run(m, d, 1)
    assert d.qpos[2] == pytest.approx(0.03 + RADIUS, abs=3e-4)
    assert abs(d.qvel).max() < 1e-3


def test_condim_1_has_no_friction():
    patch = cloth(f'pos="0 0 {RADIUS}"', 'condim="1" priority="1"', count=3)
    m, d = load(FLOOR + patch, f'{DISCRETE} gravity="1 0 -9"')
    run(m, d, 0.2)
    assert d.qvel[::3] == pytest.approx(0.2, rel=1e-3)


def comes_off(stress, contact, ground=FLOOR, height=RADIUS):
    """Presses a patch down, and then pulls each part of it up by that many N/m^2."""
    m, d = load(ground + cloth(f'pos="0 0 {height}"', contact, count=4), DISCRETE)
    run(m, d, 0.05)
    m.opt.gravity = 0
    corners = triangles_of(m)[-18:].ravel()
    areas = np.bincount(corners)[-16:] * 0.02**2 / 6
    d.xfrc_applied[m.flex_vertbodyid[-16:], 2] = stress * areas
    run(m, d, 0.1)
    return d.flexvert_xpos[-16:, 2].min() > 0.02


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("adhesion", [50, 5000])
def test_adhesion_holds_up_to_its_stress(ground, adhesion):
    assert not comes_off(0.95 * adhesion, f'adhesion="{adhesion}"', GROUNDS[ground])
    assert comes_off(1.05 * adhesion, f'adhesion="{adhesion}"', GROUNDS[ground])


def test_adhesion_is_on_the_chosen_face_and_yields_to_priority():
    assert not comes_off(50, 'adhesion="100" adhesionside="neg"')
    assert comes_off(50, 'adhesion="100" adhesionside="pos"')
    assert comes_off(50, 'adhesion="100"', FLOOR.replace("/>", ' priority="1"/>'))
    assert not comes_off(50, "", FLOOR.replace("/>", ' adhesion=".03"/>'))


def test_adhesion_does_not_pull_what_it_has_not_touched():
    m, d = load(FLOOR + cloth('pos="0 0 .002"', 'adhesion="1000"'), WEIGHTLESS)
    run(m, d, 0.05)
    assert d.flexvert_xpos[:, 2] == pytest.approx(0.002)


@pytest.mark.parametrize(("share", "escapes"), [(0.8, False), (1.25, True)])
def test_to_peel_takes_half_of_the_stress_times_the_gap(share, escapes):
    patch = cloth(f'pos="0 0 {RADIUS}"', 'adhesion="10" gap=".004"', count=2, spacing=0.05)
    m, d = load(FLOOR + patch, f'{DISCRETE} timestep=".0002"')
    m.body_mass[1:] = 0.01 * np.bincount(triangles_of(m).ravel()) / 6  # as the areas are
    mj.mj_setConst(m, d)
    run(m, d, 0.01)
    m.opt.gravity = 0
    d.qvel[2::3] = np.sqrt(2 * share * (0.5 * 10 * 0.004 * 0.05**2) / 0.01)
    run(m, d, 0.25)
    assert (d.flexvert_xpos[:, 2].mean() > 0.005) == escapes


def test_a_sticky_cloth_lifts_a_free_body():
    plate = f"""<body pos="0 0 {-0.005 - RADIUS}"><freejoint/>
      <geom type="box" size=".05 .05 .005" mass=".1"/></body>"""
    m, d = load(plate + cloth(contact='adhesion="1000"', count=4), WEIGHTLESS)
    d.qvel[2] = 0.01
    run(m, d, 0.02)
    start = d.qvel[2]
    d.qfrc_applied[8::3] = 1.1 / 16
    run(m, d, 0.1)
    assert d.qvel[2] - start == pytest.approx(1, rel=0.01)


def gripper(pad, option=""):
    pads = "".join(
        f"""<body pos="0 {side * 0.012} 0"><geom {pad} mass=".05"/>
          <joint type="slide" axis="0 {-side} 0" damping="20"/></body>"""
        for side in (-1, 1)
    )
    hand = f"""<body pos=".004 0 .033"><joint name="lift" type="slide" axis="0 0 1"/>
      <inertial pos="0 0 0" mass=".2" diaginertia="1e-3 1e-3 1e-3"/>{pads}</body>"""
    lift = '<actuator><position joint="lift" kp="3000" kv="300"/></actuator>'
    return load(hand + cloth('euler="90 0 0"'), f"{WEIGHTLESS} {option}", lift)


@pytest.mark.parametrize("option", ["", 'solver="CG"', 'cone="elliptic"'])
@pytest.mark.parametrize("force", [1, 30])
@pytest.mark.parametrize("pad", ['type="box" size=".008 .005 .008"', 'size=".005"'])
def test_a_gripper_lifts_a_cloth_and_bears_its_weight(pad, force, option):
    m, d = gripper(pad, option)
    d.qfrc_applied[1:3] = force
    run(m, d, 0.3)
    m.opt.gravity = [0, 0, -9.81]
    d.ctrl = 0.1
    run(m, d, 1)
    between = 0.014 - d.qpos[1:3].sum()
    assert 1.2 * RADIUS < between < 2.02 * RADIUS
    top = d.flexvert_xpos[:, 2].max()
    assert top == pytest.approx(0.05 + d.qpos[0], abs=0.006)
    assert d.actuator_force[0] == pytest.approx(0.31 * 9.81, rel=0.003)
    d.qfrc_applied[1:3] = -10
    run(m, d, 0.3)
    assert d.flexvert_xpos[:, 2].max() < top - 0.1


def test_a_heavy_box_does_not_crush_two_layers():
    box = """<body pos="0 0 .04"><freejoint/>
      <geom type="box" size=".025 .025 .02" mass="10"/></body>"""
    upper = cloth('pos=".003 .004 .004" euler="0 0 20"', name="upper")
    m, d = load(FLOOR + box + cloth('pos="0 0 .001"') + upper, DISCRETE)
    run(m, d, 0.4)
    assert count_crossings(m, d) == 0
    assert d.qpos[2] - 0.02 == pytest.approx(3.6 * RADIUS, abs=0.4 * RADIUS)
    assert abs(d.qvel[:3]).max() < 0.001


def test_a_mocap_plate_carries_a_cloth():
    plate = '<body mocap="true"><geom type="box" size=".1 .1 .0005"/></body>'
    m, d = load(plate + cloth('pos="0 0 .0015"'), DISCRETE)
    for step in range(200):
        d.mocap_pos[0] += min(step / 100, 1) * np.array([0.001, 0, 0.004])
        mj.mj_step(m, d)
    mj.mj_fwdKinematics(m, d)
    offset = d.flexvert_xpos.mean(0) - d.mocap_pos[0]
    assert offset == pytest.approx([0, 0, 0.0055], abs=0.002)  # where the plate will be next


ROPE = """<flexcomp name="{}" dim="1" count="11 1 1" spacing=".02 1 1" radius=".001" mass=".01" {}>
  <contact ipc="true"/><edge equality="true"/>{}</flexcomp>"""


def test_a_rope_that_is_thrown_at_another_hangs_on_it():
    line = ROPE.format("line", "", '<pin id="0 10"/>')
    m, d = load(line + ROPE.format("thrown", 'pos=".01 .01 .02" euler="0 0 90"', ""), DISCRETE)
    d.qvel[27 + 2 :: 3] = -5
    run(m, d, 0.1)
    assert d.flexvert_xpos[11:, 2].max() > d.flexvert_xpos[:11, 2].min()


@pytest.mark.parametrize("dof", ["full", "trilinear"])
def test_a_solid_lands_on_a_sheet(dof):
    solid = f"""<flexcomp name="solid" dim="3" count="3 3 3" spacing=".015 .015 .015" dof="{dof}"
      pos="0 0 .05" euler="20 30 0" radius=".001" mass=".03">
      <contact ipc="true"/><elasticity young="1e5" damping=".002"/></flexcomp>"""
    m, d = load(cloth(parts=FABRIC + '<pin id="0 5 30 35"/>') + solid, DISCRETE)
    d.qvel[96 + 2 :: 3] = -3
    for _ in range(100):
        mj.mj_step(m, d)
        assert count_crossings(m, d) == 0
    assert d.flexvert_xpos[36:, 2].min() > d.flexvert_xpos[:36, 2].min()


def test_a_thick_fine_cloth_does_not_push_itself_at_rest():
    m, d = load(cloth(spacing=2 * RADIUS), WEIGHTLESS)
    run(m, d, 0.02)
    assert abs(d.qpos).max() < 1e-12


def test_filters_and_flags_turn_it_off():
    for contact, flag in [
        ('contype="2" conaffinity="2"', 0),
        ("", mj.mjtDisableBit.mjDSBL_CONTACT),
    ]:
        m, d = load(FLOOR + cloth('pos="0 0 .01"', contact), DISCRETE)
        m.opt.disableflags = flag
        run(m, d, 0.1)
        assert d.flexvert_xpos[:, 2].max() < 0


def test_it_meets_a_flex_without_ipc_by_soft_contact():
    plain = cloth('pos=".003 .004 .004"', name="plain").replace('ipc="true"', "")
    m, d = load(FLOOR + cloth('pos="0 0 .001"') + plain, DISCRETE)
    run(m, d, 0.2)
    assert d.flexvert_xpos[36 + 14, 2] == pytest.approx(3 * RADIUS, abs=0.5 * RADIUS)


@pytest.mark.parametrize("compat", ["", 'compat="4.2"'])
def test_a_copy_or_a_restored_state_goes_on_to_the_bit(compat):
    m, d = limp_cloth(f"{DISCRETE} {compat}")
    m.flex_adhesion[:] = 20
    list(crumple(m, d, 60))
    assert d.flexvert_carry.any()
    whole = mj.mjtState.mjSTATE_INTEGRATION
    state = np.zeros(mj.mj_stateSize(m, whole))
    mj.mj_getState(m, d, state, whole)
    restored = mj.MjData(m)
    mj.mj_setState(m, restored, state, whole)
    others = [restored, copy.copy(d), pickle.loads(pickle.dumps(d))]
    mj.mj_forward(m, others[1])
    for data in [d, *others]:
        mj.mj_step(m, data, 20)
    for data in others:
        assert np.array_equal(data.qpos, d.qpos)


def test_a_batch_steps_it_as_one_world_would():
    m, d = load(FLOOR + cloth('pos="0 0 .02" euler="20 0 0"'), DISCRETE)
    batch = Batch(m, 2)
    for _ in range(3):
        batch.step(nstep=20)
    mj.mj_step(m, d, 60)
    assert np.array_equal(batch.qpos[1], d.qpos)


def test_it_is_saved_and_loaded(tmp_path):
    sticky = cloth('pos="0 0 .01"', 'adhesion="30" adhesionside="neg" gap=".002"')
    xml = f"<mujoco><option {DISCRETE}/><worldbody>{FLOOR}{sticky}</worldbody></mujoco>"
    spec = mj.MjSpec.from_string(xml)
    mj.mj_saveModel(spec.compile(), str(tmp_path / "cloth.mjb"))
    for m in (
        mj.MjModel.from_xml_string(spec.to_xml()),
        mj.MjModel.from_binary_path(str(tmp_path / "cloth.mjb")),
    ):
        assert (m.flex_ipc[0], m.flex_adhesion[0], m.flex_adhesionside[0]) == (True, 30, 2)
        d = mj.MjData(m)
        run(m, d, 0.1)
        assert d.flexvert_lambda.sum() == pytest.approx(0.01 * 9.81, rel=0.02)


def with_flag(flag, world, option=DISCRETE):
    return mj.MjModel.from_xml_string(
        f'<mujoco><option {option}><flag {flag}="enable"/></option>'
        f"<worldbody>{world}</worldbody></mujoco>"
    )


@pytest.mark.parametrize("flag", ["ipc", "hard", "speculative", "fwdinv"])
def test_it_works_with_the_flags(flag):
    world = FLOOR + cloth('pos="0 0 .01"')
    m = with_flag(flag, world.replace('ipc="true"', "") if flag == "ipc" else world)
    d = mj.MjData(m)
    d.qvel[2::3] = -20
    mj.mj_step(m, d)
    assert d.qpos[2::3].min() > -0.01
    run(m, d, 0.5)
    assert d.flexvert_lambda.sum() == pytest.approx(0.01 * 9.81, rel=0.01)


def test_adhesion_that_cannot_act_is_warned_of(capfd):
    load(cloth(contact='adhesion="1"').replace('ipc="true"', ""), DISCRETE)
    assert "'adhesion' has no effect" in "".join(capfd.readouterr())


def test_what_it_cannot_do_is_refused():
    with pytest.raises(ValueError, match='needs integrator="discrete"'):
        load(cloth())
    with pytest.raises(ValueError, match='needs integrator="discrete"'):
        with_flag("ipc", cloth().replace('ipc="true"', ""), "")
    with pytest.raises(ValueError, match="Wide"):
        load(cloth(), f'{DISCRETE} solver="Wide"')
    with pytest.raises(ValueError, match="sleep"):
        with_flag("sleep", cloth())
    with pytest.raises(ValueError, match="both ipc and passive"):
        load(cloth(contact='passive="true"'), DISCRETE)
    m, d = load(cloth(), DISCRETE)
    m.opt.integrator = mj.mjtIntegrator.mjINT_EULER
    with pytest.raises(mj.FatalError, match='needs integrator="discrete"'):
        mj.mj_step(m, d)
