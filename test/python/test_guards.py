"""With no option set, rows bear their loads, friction holds, and sliding is steady."""

import numpy as np
import pytest
import supple as mj
from plain import FLOOR, SETTINGS, SLIDES, G, each_setting, load, run
from random_models import random_model

BOX = '<geom type="box" size=".05 .05 .05" mass="{}"/>'


@each_setting
@pytest.mark.parametrize("force", [10, 1000])
def test_a_pressed_box_sinks_by_under_a_millimetre(option, force):
    m, d = load(f'{FLOOR}<body pos="0 0 .05"><freejoint/>{BOX.format(0.05)}</body>', option=option)
    run(m, d, 1, lambda: d.xfrc_applied.__setitem__((1, 2), -force * min(1, 5 * d.time)))
    assert run(m, d, 0.5, lambda: d.qpos[2]) == pytest.approx(0.05, abs=1e-3)


@each_setting
def test_a_heavy_box_rests_on_a_light_one(option):
    m, d = load(
        f"""{FLOOR}<body pos="0 0 .05"><freejoint/>{BOX.format(0.1)}</body>
        <body pos=".01 0 .15"><freejoint/>{BOX.format(100)}</body>""",
        option=option,
    )
    run(m, d, 2)
    assert run(m, d, 0.5, lambda: d.contact.dist.min()) == pytest.approx(0, abs=1e-3)
    assert d.qpos[7:10] == pytest.approx([0.01, 0, 0.15], abs=2e-3)


@each_setting
@pytest.mark.parametrize("force", [5, 100])
def test_a_gripper_neither_crushes_nor_drops_its_part(option, force):
    finger = """<body pos="{0} 0 0"><joint name="{1}" type="slide" axis="{2} 0 0" damping="100"/>
      <geom type="box" size=".005 .02 .02" mass=".04"/></body>"""
    m, d = load(
        finger.format(-0.02, "a", 1)
        + finger.format(0.02, "b", -1)
        + '<body><freejoint/><geom type="box" size=".015 .01 .01" mass=".02"/></body>',
        '<actuator><motor joint="a"/><motor joint="b"/></actuator>',
        option,
    )
    d.ctrl = force
    run(m, d, 1)
    height = d.qpos[4]
    assert run(m, d, 3, lambda: d.qpos[:2].sum()) == pytest.approx(0, abs=1e-3)
    assert d.qpos[4] == pytest.approx(height, abs=1e-4)


@each_setting
@pytest.mark.parametrize(
    ("attributes", "rest"),
    [
        ('range="-.1 0"', ""),
        ("", '<tendon><fixed range="-.1 0"><joint joint="j" coef="1"/></fixed></tendon>'),
        ("", '<equality><joint joint1="j"/></equality>'),
        ("", '<equality><connect body1="b" anchor="0 0 0"/></equality>'),
        ("", '<equality><weld body1="b"/></equality>'),
    ],
)
def test_limits_and_equalities_give_by_under_a_millimetre(option, attributes, rest):
    m, d = load(
        f'<body name="b"><joint name="j" type="slide" {attributes}/>{BOX.format(0.1)}</body>',
        rest,
        option,
    )
    d.qfrc_applied = 200
    run(m, d, 1.5)
    assert run(m, d, 0.5, lambda: d.qpos[0]) == pytest.approx(0, abs=1e-3)


def test_softness_that_the_file_states_is_obeyed():
    def depth(option):
        ball = '<body pos="0 0 .1"><freejoint/><geom size=".1" solref=".1 1"/></body>'
        m, d = load(FLOOR + ball, option=option)
        d.xfrc_applied[1, 2] = -200
        run(m, d, 2)
        return 0.1 - d.qpos[2]

    assert depth("") > 0.005
    assert depth("") == pytest.approx(depth('compat="4.2"'), rel=1e-6)


@each_setting
@pytest.mark.parametrize("share", [0.3, 0.9])
@pytest.mark.parametrize("heading", [0, 0.7])
def test_a_box_holds_on_a_slope(option, share, heading):
    m, d = load(
        f'{FLOOR}<body pos="0 0 .02"><freejoint/><geom type="box" size=".1 .1 .02"/></body>',
        option=option,
    )
    m.geom_friction[:, 0] = 0.5
    m.opt.gravity[:2] = share * 0.5 * G * np.array([np.cos(heading), np.sin(heading)])
    run(m, d, 2)
    start = d.qpos.copy()
    run(m, d, 5)
    assert d.qpos == pytest.approx(start, abs=2e-5)
    assert np.linalg.norm(start[:2]) < 5e-3


@each_setting
def test_a_box_slides_on_a_slope_that_is_too_steep(option):
    m, d = load(
        f'{FLOOR}<body pos="0 0 .02"><freejoint/><geom type="box" size=".1 .1 .02"/></body>',
        option=option,
    )
    m.geom_friction[:, 0] = 0.5
    m.opt.gravity[:2] = 0.6 * G * np.array([0.6, 0.8])
    assert run(m, d, 2, lambda: d.qpos[2]) == pytest.approx(0.02, abs=1e-3)
    assert d.qvel[:2] == pytest.approx(0.2 * G * np.array([0.6, 0.8]), rel=0.03)


@each_setting
@pytest.mark.parametrize("on_tendon", [False, True])
def test_dry_friction_holds_up_to_its_limit(option, on_tendon):
    loss = 'frictionloss="10"'
    m, d = load(
        f'<body><joint name="j" type="slide" {"" if on_tendon else loss}/>{BOX.format(1)}</body>',
        f'<tendon><fixed {loss if on_tendon else ""}><joint joint="j" coef="1"/></fixed></tendon>',
        option,
    )
    run(m, d, 1)
    start = d.qpos[0]
    run(m, d, 5)
    assert d.qpos[0] == pytest.approx(start, abs=1e-6)
    d.qfrc_applied = -1
    run(m, d, 1)
    assert d.qvel[0] == pytest.approx(10 - G - 1, rel=0.02)


@each_setting
@pytest.mark.parametrize("speed", [0.5, 5])
def test_a_thrown_box_stays_down_and_stops_where_coulomb_says(option, speed):
    m, d = load(f'{FLOOR}<body pos="0 0 .05"><freejoint/>{BOX.format(1)}</body>', option=option)
    m.geom_friction[:, 0] = 0.4
    run(m, d, 0.2)
    d.qvel[:2] = speed * np.array([0.8, 0.6])
    assert run(m, d, 2, lambda: d.qpos[2]) == pytest.approx(0.05, abs=1e-3)
    distance = speed**2 / (2 * 0.4 * G)
    slack = 0.02 * distance + speed * m.opt.timestep
    assert d.qpos[:2] == pytest.approx(distance * np.array([0.8, 0.6]), abs=slack)


# At a coarse step this mount resonates.
@pytest.mark.parametrize("option", [o for name, o in SETTINGS.items() if name != "coarse"])
@pytest.mark.parametrize("drop", [0, 0.05])
def test_a_probe_on_a_belt_reads_a_steady_force(option, drop):
    m, d = load(
        f"""<geom type="plane" size="0 0 1" surfacevel=".3 .2 0 0 0 0"/>
        <body pos="0 0 {0.02 + drop}">{SLIDES}<geom size=".01" pos="0 0 .1" mass=".3"/>
          <body><joint type="slide" stiffness="2000" damping="10"/><geom size=".02" mass=".2"/>
        </body></body>""",
        option=option,
    )
    m.jnt_stiffness[:2], m.dof_damping[:2] = 500, 20
    run(m, d, 2)
    assert run(m, d, 1, lambda: d.qfrc_constraint[3]) == pytest.approx(0.5 * G, rel=0.03)


def test_a_turntable_keeps_its_load_in_place():
    m, d = load(
        f"""<body><joint armature="1e6"/><geom type="cylinder" size="1 .1" pos="0 0 -.1"/></body>
        <body pos=".2 0 .05"><freejoint/>{BOX.format(1)}</body>"""
    )
    d.qvel[[0, 2, 6]] = 2, 0.4, 2
    run(m, d, 1)
    radius = np.linalg.norm(d.qpos[1:3])
    run(m, d, 10)
    assert np.linalg.norm(d.qpos[1:3]) == pytest.approx(radius, abs=1e-4)


def test_inverse_dynamics_agrees_under_a_load():
    m, d = load(f'{FLOOR}<body pos="0 0 .05"><freejoint/>{BOX.format(0.1)}</body>')
    for push in [20, 120]:
        d.qfrc_applied[:3] = push, 0.5 * push, -100
        run(m, d, 0.05)
        mj.mj_forward(m, d)
        mj.mj_inverse(m, d)
        assert d.qfrc_inverse == pytest.approx(d.qfrc_applied, abs=1e-4)


@pytest.mark.parametrize("overlap", [0.005, 0.05])
def test_links_that_overlap_by_design_do_not_lock(overlap):
    def swing(option):
        m, d = load(
            f"""<body><joint axis="0 1 0" damping=".01"/><geom size=".1" pos="0 0 -.1"/>
              <body><joint axis="1 0 0" damping=".01"/><geom size=".01"/>
                <body><joint axis="0 0 1"/><geom size=".1" pos="0 0 {0.1 - overlap}" mass=".1"/>
            </body></body></body>""",
            option=option,
        )
        m.jnt_stiffness[1] = 1e3
        path = run(
            m, d, 3, lambda: d.qfrc_applied.fill(0.05 * np.sin(30 * d.time)) or d.efc_force.sum()
        )
        return path.max()

    assert swing("") < 10 * swing('compat="4.2"')


def test_fingers_that_close_on_each_other_come_out_once_they_rest():
    finger = """<body pos="{0} 0 0"><joint name="{1}" type="slide" axis="{2} 0 0" damping="20"/>
      <geom type="box" size=".02 .02 .02" mass=".1"/></body>"""
    fingers = finger.format(-0.03, "a", 1) + finger.format(0.03, "b", -1)
    m, d = load(
        f"<body><joint/>{BOX.format(1)}{fingers}</body>",
        '<actuator><motor joint="a"/><motor joint="b"/></actuator>',
    )
    for force in [2, 200, 20]:
        d.ctrl = force
        run(m, d, 2)
        assert d.qpos[1:].sum() == pytest.approx(0.02, abs=1e-3)


@each_setting
def test_an_arm_presses_on_a_table_without_sinking(option):
    m, d = load(
        f"""{FLOOR}<body pos="0 0 .12"><joint axis="0 1 0" damping=".5"/>
          <geom type="capsule" size=".02" fromto="0 0 0 .3 0 0"/>
          <body pos=".3 0 0"><joint axis="0 1 0" stiffness="500" damping="1"/>
            <geom size=".02" pos="0 0 -.1" mass=".05"/></body></body>""",
        option=option,
    )
    for torque in [1, 100, 10]:
        d.qfrc_applied[0] = torque
        run(m, d, 2)
        assert d.contact.dist.min() == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("seed", [3, 6, 22, 25, 31])
def test_rows_that_contradict_each_other_stay_stable(seed):
    def top_speed(compat):
        m = mj.MjModel.from_xml_string(random_model(seed))
        m.opt.compat = compat
        d = mj.MjData(m)
        d.qvel = np.random.default_rng(seed).normal(0, 0.5, m.nv)
        return run(m, d, 300 * m.opt.timestep, lambda: abs(d.qvel).max()).max()

    assert top_speed(mj.mjtCompat.mjCOMPAT_NONE) < 10 * top_speed(mj.mjtCompat.mjCOMPAT_4_2)


def test_noslip_and_the_hold_of_dry_friction_do_not_add_up():
    m, d = load(
        f'<body><joint type="slide" frictionloss="20"/>{BOX.format(1)}</body>',
        option='noslip_iterations="5"',
    )
    assert run(m, d, 2, lambda: d.qpos[0]) == pytest.approx(0, abs=1e-6)
