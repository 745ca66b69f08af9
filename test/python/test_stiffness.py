"""With no option set, what is too stiff for the time step is stable all the same."""

import numpy as np
import pytest
import supple as mj
from plain import FLOOR, SLIDES, G, load, run

ROTOR = '<inertial pos="0 0 0" mass="1" diaginertia=".01 .01 .01"/>'
INTEGRATORS = ["Euler", "implicitfast", "implicit", "RK4"]
each_integrator = pytest.mark.parametrize("option", [f'integrator="{i}"' for i in INTEGRATORS])
SPRINGS = {
    "joint": ('stiffness="1e6"', ""),
    "tendon": ("", '<tendon><fixed stiffness="1e6"><joint joint="j" coef="1"/></fixed></tendon>'),
    "servo": ("", '<actuator><position joint="j" kp="1e6"/></actuator>'),
    "geared": ("", '<actuator><position joint="j" kp="100" kv=".1" gear="100"/></actuator>'),
    "limited": ("", '<actuator><position joint="j" kp="1e6" forcerange="-20 20"/></actuator>'),
    "filtered": ("", '<actuator><position joint="j" kp="1e6" timeconst=".05"/></actuator>'),
}


@each_integrator
@pytest.mark.parametrize(("attributes", "rest"), SPRINGS.values(), ids=SPRINGS)
def test_a_stiff_spring_settles_where_hooke_says(option, attributes, rest):
    m, d = load(f'<body><joint name="j" {attributes}/>{ROTOR}</body>', rest, option)
    d.qpos, d.qfrc_applied = 0.01, 5
    run(m, d, 2)
    assert d.qpos[0] == pytest.approx(5e-6, rel=1e-6)
    mj.mj_forward(m, d)
    mj.mj_inverse(m, d)
    assert d.qfrc_inverse == pytest.approx(d.qfrc_applied + d.qfrc_actuator, abs=1e-6)


@each_integrator
def test_a_stiff_speed_servo_reaches_its_speed(option):
    rest = '<actuator><velocity joint="j" kv="500"/></actuator>'
    m, d = load(f'<body><joint name="j"/>{ROTOR}</body>', rest, option)
    d.ctrl = 2
    assert run(m, d, 0.1, lambda: d.qvel[0])[10:] == pytest.approx(2)


@each_integrator
def test_a_spring_that_the_step_can_follow_is_left_alone(option):
    def swing(compat):
        m, d = load(f'<body><joint stiffness="6000"/>{ROTOR}</body>', option=f"{option} {compat}")
        d.qpos = 0.01
        return run(m, d, 0.1, lambda: d.qpos[0])

    assert swing("") == pytest.approx(swing('compat="4.2"'), abs=1e-12)


def test_a_soft_spring_beside_a_stiff_one_keeps_its_energy():
    m, d = load(
        f'<body><joint stiffness="1e6"/>{ROTOR}</body><body><joint stiffness="4"/>{ROTOR}</body>'
    )
    d.qpos = 0.1
    assert run(m, d, 5, lambda: d.qpos[1])[-200:].max() == pytest.approx(0.1, rel=0.01)


def test_gains_that_are_raised_while_it_runs_count():
    rest = '<actuator><position joint="j" kp="10"/></actuator>'
    m, d = load(f'<body><joint name="j"/>{ROTOR}</body>', rest)
    d.ctrl = 0.1
    run(m, d, 0.1)
    m.actuator_gainprm[0, 0], m.actuator_biasprm[0, 1] = 1e6, -1e6
    run(m, d, 0.1)
    assert d.qpos[0] == pytest.approx(0.1)


@each_integrator
def test_a_steel_rod_sags_as_a_beam(option):
    m, d = load(
        """<composite type="cable" curve="s" count="21 1 1" size=".5" initial="none">
          <plugin plugin="mujoco.elasticity.cable">
            <config key="bend" value="2e11"/><config key="twist" value="8e10"/></plugin>
          <joint kind="main" damping=".05"/>
          <geom type="cylinder" size=".002" density="8000" contype="0"/></composite>""",
        '<extension><plugin plugin="mujoco.elasticity.cable"/></extension>',
        option,
    )
    run(m, d, 2)
    sag = 8000 * G * 0.5**4 / (2 * 2e11 * 0.002**2)
    assert -d.site("S_last").xpos[2] == pytest.approx(sag, rel=0.15)


@each_integrator
@pytest.mark.parametrize("more", ["", 'solver="CG"', 'cone="elliptic" noslip_iterations="2"'])
def test_a_rubber_block_settles_under_its_weight(option, more):
    m, d = load(
        f"""{FLOOR}<flexcomp name="r" type="grid" dim="3" count="3 3 3" spacing=".05 .05 .05"
          pos="0 0 .052" radius=".001" mass="1"><elasticity young="1e6" damping=".001"/>
          <contact selfcollide="none" internal="false"/></flexcomp>""",
        option=f"{option} {more}".replace('solver="CG"', 'solver="CG" tolerance="1e-12"'),
    )
    run(m, d, 0.5)
    z = d.flexvert_xpos[:, 2].reshape(9, 3)
    assert 0.1 - np.mean(z[:, 2] - z[:, 0]) == pytest.approx(1000 * G * 0.1**2 / 2e6, rel=0.2)


def beads(tie):
    bodies = "".join(
        f"""<body pos="0 0 {-0.05 * i}">{SLIDES}<site name="s{i}"/>
        <geom size=".01" contype="0" mass="{10 if i == 10 else 0.01}"/></body>"""
        for i in range(1, 11)
    )
    return f'<site name="s0"/>{bodies}', "".join(tie(i) for i in range(1, 11))


def rope(i, attributes=""):
    ends = f'<site site="s{i - 1}"/><site site="s{i}"/>'
    return f'<tendon><spatial name="t{i}" {attributes}>{ends}</spatial></tendon>'


def link(i):
    geom = f'<geom size=".005" pos="0 0 -.025" contype="0" mass="{10 if i == 9 else 0.01}"/>'
    return f'<body pos="0 0 {-0.05 * (i > 0)}"><joint type="ball"/>{geom}'


CHAINS = {
    "springs": beads(lambda i: rope(i, 'stiffness="1e6"')),
    "cables": beads(lambda i: rope(i, 'stiffness="1e6" springlength="0 .05"')),
    "limits": beads(lambda i: rope(i, 'range="0 .05"')),
    "equalities": beads(lambda i: rope(i) + f'<equality><tendon tendon1="t{i}"/></equality>'),
    "stiff equalities": beads(
        lambda i: rope(i) + f'<equality><tendon tendon1="t{i}" solref="-1e9 -1e5"/></equality>'
    ),
    "links": ("".join(link(i) for i in range(10)) + "</body>" * 10, ""),
}


@pytest.mark.parametrize("option", ["", 'timestep=".01" integrator="implicitfast"'])
@pytest.mark.parametrize(("world", "rest"), CHAINS.values(), ids=CHAINS)
def test_a_heavy_load_swings_on_a_light_chain(option, world, rest):
    m, d = load(world, rest, option)
    length = -d.xipos[-1, 2]
    d.qvel[::3] = 0.002 * (-1) ** np.arange(10)
    d.xfrc_applied[-1, 1] = 10
    run(m, d, 0.2)
    d.xfrc_applied = 0
    run(m, d, 2)
    path = run(m, d, 2, lambda: [*d.xipos[-1], abs(d.cvel[1:, 3:]).max()])
    assert np.linalg.norm(path[:, :3], axis=1) == pytest.approx(length, abs=0.01)
    assert 0.04 < np.ptp(path[:, 1]) < 0.1
    assert path[:, 3].max() < 1


@each_integrator
@pytest.mark.parametrize("spin", [10, 60, 2000])
def test_a_tumbling_hammer_gains_no_energy(option, spin):
    if "RK4" in option and spin > 1000:
        pytest.skip("RK4 cannot follow radians in a step")
    m, d = load(
        """<body><freejoint/><geom type="capsule" size=".01" fromto="0 0 0 .3 0 0"/>
        <body pos=".3 0 0" euler="10 20 0"><geom type="box" size=".02 .05 .015"/></body></body>""",
        '<option gravity="0 0 0"><flag energy="enable"/></option>',
        option,
    )
    d.qvel[3:] = spin * np.array([0.8, 0.5, 0.3])
    mj.mj_forward(m, d)
    first = d.energy[1]
    energy = run(m, d, 2, lambda: d.energy[1]) / first
    assert energy.max() < 1.001
    if "Euler" in option:
        assert energy.min() > 0.999


@each_integrator
def test_a_step_that_would_diverge_is_taken_in_parts(option):
    def stiff_spring(m, d):
        d.qfrc_passive += -1e5 * d.qpos - 10 * d.qvel

    m, d = load(f"<body><joint/>{ROTOR}</body>", option=option)
    d.qpos = 0.3
    mj.set_mjcb_passive(stiff_spring)
    try:
        angles = run(m, d, 1, lambda: d.qpos[0])
    finally:
        mj.set_mjcb_passive(None)
    assert abs(angles).max() < 1
    assert d.time == pytest.approx(1)


@each_integrator
def test_a_light_ball_in_syrup_sinks_as_stokes_says(option):
    m, d = load(
        '<body><freejoint/><geom size=".002" fluidshape="ellipsoid"/></body>',
        option=f'{option} viscosity="10"',
    )
    run(m, d, 0.5)
    assert -d.qvel[2] == pytest.approx(2 / 9 * 1000 * G * 0.002**2 / 10, rel=0.01)


def test_a_great_force_is_not_taken_for_a_divergence():
    m, d = load(f'<body><joint type="slide" axis="1 0 0"/>{ROTOR}</body>')
    d.qfrc_applied = 1e6
    mj.mj_step(m, d)
    assert (d.qpos[0], d.qvel[0]) == pytest.approx((4, 2000))


def test_soft_springs_between_two_long_branches_are_not_taken_for_stiff():
    def branch(name, y):
        link = '<body pos=".05 0 0"><joint axis="0 0 1" pos="-.05 0 0"/><geom size=".01"/>'
        links = "".join(f'{link}<site name="{name}{i}"/>' for i in range(12))
        return f'<body pos="0 {y} 0">{links}{"</body>" * 13}'

    rungs = "".join(
        f'<spatial stiffness="20"><site site="a{i}"/><site site="b{i}"/></spatial>'
        for i in range(12)
    )
    world = f'<body><joint/><geom size=".01"/>{branch("a", 0.03)}{branch("b", -0.03)}</body>'
    ends = []
    for option in ("", 'compat="4.2"'):
        m, d = load(world, f"<tendon>{rungs}</tendon>", f'gravity="0 0 0" {option}')
        d.qvel[:] = np.random.default_rng(0).normal(0, 0.01, m.nv)
        run(m, d, 0.1)
        ends.append(d.qvel)
    np.testing.assert_allclose(*ends, atol=1e-12)
