"""The discrete integrator against closed forms, and on scenes that are too stiff for the others."""

from pathlib import Path

import numpy as np
import pytest
import supple as mj

MODELS = Path(__file__).parents[2] / "model"
G = 9.81
FLOOR = '<geom type="plane" size="0 0 1"/>'
RIGID = 'solref="-1e9 -1e5"'
SLIDES = '<joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint type="slide"/>'
ROTOR = '<inertial pos="0 0 0" mass="1" diaginertia=".01 .01 .01"/>'
SOLVERS = ['solver="Newton"', 'solver="CG" iterations="1000" tolerance="1e-12"']


def load(world, rest="", option="", timestep=0.01):
    m = mj.MjModel.from_xml_string(f"""<mujoco>
      <option integrator="discrete" timestep="{timestep}" {option}/>
      <worldbody>{world}</worldbody>{rest}</mujoco>""")
    d = mj.MjData(m)
    mj.mj_forward(m, d)
    return m, d


def run(m, d, seconds, watch=lambda: 0):
    seen = []
    for _ in range(round(seconds / m.opt.timestep)):
        mj.mj_step(m, d)
        seen.append(np.array(watch()))
    assert not any(warning.number for warning in d.warning)
    return np.array(seen)


# Each is a stiffness of 1e5 and a damping of 3 on the joint j.
SPRINGS = {
    "joint": ('stiffness="1e5" damping="3"', ""),
    "tendon": (
        "",
        """<tendon><fixed stiffness="2.5e4" damping=".75"><joint joint="j" coef="2"/></fixed>
        </tendon>""",
    ),
    "position": ("", '<actuator><position joint="j" gear="-2" kp="2.5e4" kv=".75"/></actuator>'),
    "pid": ("", '<actuator><pid joint="j" kp="1e5" kv="3"/></actuator>'),
}


@pytest.mark.parametrize("kind", SPRINGS)
def test_a_step_is_backward_euler(kind):
    joint, rest = SPRINGS[kind]
    m, d = load(f'<body><joint name="j" {joint}/>{ROTOR}</body>', rest)
    d.qpos[0], d.qvel[0] = 0.1, 2
    mj.mj_step(m, d)
    assert 0.01 * (d.qvel[0] - 2) / 0.01 == pytest.approx(-1e5 * d.qpos[0] - 3 * d.qvel[0])


@pytest.mark.parametrize(
    ("joint", "servo"),
    [
        ('stiffness="1e6"', ""),
        ("", '<orientation joint="j" kp="1e6"/>'),
        ("", '<orientation site="tip" refsite="base" kp="1e6"/>'),
        ("", '<orientation joint="j" kp="1e6" kv="1e5" forcerange="0 1"/>'),
    ],
)
def test_a_stiff_ball_joint_settles(joint, servo):
    world = f"""<site name="base"/><body><joint name="j" type="ball" {joint}/><site name="tip"/>
      <geom type="box" size=".05 .08 .13"/></body>"""
    m, d = load(world, f"<actuator>{servo}</actuator>")
    d.qpos[:] = [0.5, 0.5, -0.5, 0.5]
    run(m, d, 4)
    assert abs(d.qpos) == pytest.approx([1, 0, 0, 0], abs=1e-6)


LIMITED = {
    "actuator": ("", "", '<position joint="j" kp="1e6" kv="2e5" forcerange="-2 2"/>'),
    "joint": ('actuatorfrcrange="-2 2"', "", '<position joint="j" kp="1e6" kv="2e5"/>'),
    "pair": (
        'actuatorfrcrange="-2 2"',
        "",
        '<position joint="j" kp="1e6"/><velocity joint="j" kv="2e5"/>',
    ),
    "tendon": ("", 'actuatorfrcrange="-2 2"', '<position tendon="t" kp="1e6" kv="2e5"/>'),
}


def limited_servo(kind, obstacle=""):
    joint, tendon, servos = LIMITED[kind]
    rest = f"""<tendon><fixed name="t" {tendon}><joint joint="j" coef="1"/></fixed></tendon>
      <actuator>{servos}</actuator>"""
    body = f'<body><joint name="j" type="slide" {joint}/><geom size=".1" mass=".5"/></body>'
    m, d = load(obstacle + body, rest, 'gravity="0 0 0"')
    d.ctrl[0] = -0.2
    return m, d


@pytest.mark.parametrize("kind", LIMITED)
def test_a_stiff_servo_uses_its_whole_limit_and_settles_without_chatter(kind):
    m, d = limited_servo(kind)
    accelerations = run(m, d, 4, lambda: d.qacc[0])
    assert accelerations[:10] == pytest.approx(-4)
    assert abs(accelerations).max() < 4 + 1e-6
    assert (d.qpos[0], d.qvel[0]) == pytest.approx((-0.2, 0), abs=1e-6)


@pytest.mark.parametrize("kind", LIMITED)
def test_a_stalled_servo_presses_with_its_limit(kind):
    m, d = limited_servo(kind, '<geom type="plane" size="0 0 1" pos="0 0 -.29"/>')
    run(m, d, 2)
    assert d.qfrc_constraint[0] == pytest.approx(2)


def beads(tie, mass=10):
    world, rest = '<site name="s0"/>', ""
    for i in range(1, 21):
        world += f"""<body pos="0 0 {-0.05 * i}">{SLIDES}<site name="s{i}"/>
          <geom size=".01" contype="0" mass="{mass if i == 20 else 0.01}"/></body>"""
        path = f'<site site="s{i - 1}"/><site site="s{i}"/>'
        rest += f'<tendon><spatial name="t{i}" {tie}>{path}</spatial></tendon>'
        if not tie:
            rest += f'<equality><tendon tendon1="t{i}" {RIGID}/></equality>'
    return world, rest


LINK = '<geom type="capsule" size=".004" fromto="0 0 0 0 0 -.05" mass=".01" contype="0"/>'
WEIGHT = '<geom size=".05" mass="10" contype="0"/>'


def jointed_chain(joint):
    links = f"<body>{joint}{LINK}" + 19 * f'<body pos="0 0 -.05">{joint}{LINK}'
    return f'{links}<body pos="0 0 -.05">{WEIGHT}</body>{20 * "</body>"}', ""


def free_links(tie):
    world, rest = '<site name="b0"/>', ""
    for i in range(1, 22):
        world += f"""<body pos="0 0 {-0.05 * (i - 1)}"><freejoint/>{LINK if i < 21 else WEIGHT}
          <site name="a{i}" pos="0 0 -.005"/><site name="c{i}"/><site name="b{i}" pos="0 0 -.05"/>
        </body>"""
        rest += tie.format(above=i - 1, below=i)
    return world, rest


def flex_rope(edge):
    bodies = "".join(
        f"""<body name="v{i}" pos="0 0 {-0.05 * i}">{SLIDES}
          <geom size=".01" contype="0" mass="{10 if i == 20 else 0.01}"/></body>"""
        for i in range(1, 21)
    )
    names = " ".join(["world", *(f"v{i}" for i in range(1, 21))])
    elements = " ".join(f"{i} {i + 1}" for i in range(20))
    rest = f"""<deformable><flex name="f" dim="1" body="{names}" element="{elements}">{edge}
      <contact contype="0" conaffinity="0"/></flex></deformable>"""
    return bodies, rest + ("" if edge else f'<equality><flex flex="f" {RIGID}/></equality>')


CHAINS = {
    "springs": beads('stiffness="1e6"'),
    "slack springs": beads('stiffness="1e6" springlength="0 .05"'),
    "equalities": beads(""),
    "limits": beads('range="0 .05" solreflimit="-1e9 -1e5"'),
    "balls": jointed_chain('<joint type="ball"/>'),
    "hinges": jointed_chain('<joint axis="0 1 0"/>'),
    "connects": free_links(
        f'<equality><connect site1="b{{above}}" site2="c{{below}}" {RIGID}/></equality>'
    ),
    "tied links": free_links(
        """<tendon><spatial stiffness="1e6"><site site="b{above}"/><site site="a{below}"/></spatial>
        </tendon>"""
    ),
    "flex springs": flex_rope('<edge stiffness="1e6"/>'),
    "flex equality": flex_rope(""),
}


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("kind", CHAINS)
def test_a_load_of_a_thousand_links_swings_as_a_pendulum(kind, solver):
    tilt = 0.1
    m, d = load(*CHAINS[kind], f'{solver} gravity="{G * np.sin(tilt)} 0 {-G * np.cos(tilt)}"')
    d.qvel[:] = 0.01 * np.random.default_rng(0).normal(size=m.nv)
    places = run(m, d, 3, lambda: d.xipos)
    swing = places[:, -1, 0]
    assert 0.01 * swing[:200].argmax() == pytest.approx(np.pi / G**0.5, abs=0.04)
    assert swing.max() == pytest.approx(2 * tilt, rel=0.06)
    assert np.linalg.norm(places[-1, -1]) == pytest.approx(1, abs=0.005)
    assert abs(np.diff(places[100:], 2, axis=0)).max() / 0.01**2 < 2 * G * tilt


# Ties of 5 mm cannot follow links that move several times as far in a step.
@pytest.mark.parametrize("kind", [kind for kind in CHAINS if kind != "tied links"])
def test_a_chain_that_starts_level_and_shaken_swings_to_the_other_side(kind):
    m, d = load(*CHAINS[kind], f'gravity="{G} 0 0"')
    d.qvel[:] = 0.1 * np.random.default_rng(0).normal(size=m.nv)
    places = run(m, d, 1.5, lambda: d.xipos[-1])
    assert np.linalg.norm(places, axis=1) == pytest.approx(1, abs=0.03)
    assert places[:, 2].max() > 0.9


def test_the_shipped_chain_swings():
    m = mj.MjModel.from_xml_path(str(MODELS / "chain" / "chain.xml"))
    d = mj.MjData(m)
    places = run(m, d, 6, lambda: d.site("eye").xpos - d.site("hook").xpos)
    assert np.linalg.norm(places, axis=1) == pytest.approx(1, abs=0.005)
    assert np.ptp(places[-250:, 0]) > 0.7


def test_a_rope_that_is_slack_neither_pulls_nor_is_sensed_until_it_catches_its_load():
    world = f'<site name="a"/><body pos="0 0 -.5">{SLIDES}{WEIGHT}<site name="b"/></body>'
    rest = """<tendon><spatial name="t" range="0 1" solreflimit="-1e9 -1e5">
      <site site="a"/><site site="b"/></spatial></tendon>
      <sensor><tendonlimitpos tendon="t"/><tendonlimitfrc tendon="t"/></sensor>"""
    m, d = load(world, rest)
    assert not run(m, d, 0.3, lambda: d.sensordata).any()
    assert d.qvel[2] == pytest.approx(-0.3 * G)
    assert run(m, d, 0.3, lambda: d.ten_length[0]).max() == pytest.approx(1, abs=1e-5)
    assert d.sensordata[1] == pytest.approx(10 * G)


@pytest.mark.parametrize("kind", ["equalities", "limits", "connects"])
def test_with_hard_constraints_a_chain_needs_no_stiff_solref(kind):
    world, rest = CHAINS[kind]
    rest = rest.replace(RIGID, "").replace('solreflimit="-1e9 -1e5"', "")
    m, d = load(world, rest + '<option><flag hard="enable"/></option>', 'gravity="1 0 -9.81"')
    places = run(m, d, 2, lambda: d.xipos[-1])
    assert np.linalg.norm(places[50:], axis=1) == pytest.approx(1, abs=0.002)
    assert places[:, 0].max() == pytest.approx(0.2, abs=0.015)


def test_with_hard_contact_a_stiff_servo_grips_without_creep():
    world = """<body><freejoint/><geom type="box" size=".01 .01 .01" mass=".1"/></body>
      <geom type="box" size=".005 .03 .05" pos=".015 0 0"/>
      <body pos="-.015 0 0"><joint name="j" type="slide" axis="1 0 0"/>
        <geom type="box" size=".005 .03 .05" mass=".05"/></body>"""
    rest = """<actuator><position joint="j" kp="1e5"/></actuator>
      <option><flag hard="enable"/></option>"""
    m, d = load(world, rest)
    d.ctrl[0] = 1e-3
    heights = run(m, d, 2, lambda: d.qpos[2])
    assert np.ptp(heights[50:]) < 1e-6
    assert d.qfrc_constraint[6] == pytest.approx(-100, rel=0.01)


def test_with_speculative_contact_a_stiff_spring_cannot_throw_a_pellet_through_a_wall():
    world = """<geom type="box" size=".001 1 1" pos=".5 0 0"/>
      <body><joint type="slide" axis="1 0 0" stiffness="1e4" springref="1"/>
      <geom size=".005" mass=".01"/></body>"""
    m, d = load(world, '<option><flag speculative="enable"/></option>')
    assert run(m, d, 0.3, lambda: d.qpos[0]).max() == pytest.approx(0.494, abs=0.003)


def test_a_whirling_load_keeps_its_speed():
    world = f'<site name="a"/><body pos="1 0 0">{SLIDES}<geom size=".1"/><site name="b"/></body>'
    rope = '<tendon><spatial stiffness="1e4"><site site="a"/><site site="b"/></spatial></tendon>'
    m, d = load(world, rope, 'gravity="0 0 0"', 0.001)
    d.qvel[1] = 5
    run(m, d, 2)
    assert np.cross(d.xpos[1], d.qvel)[2] == pytest.approx(5, rel=0.01)


def test_a_tumbling_brick_moves_as_under_implicitfast():
    ends = []
    for integrator in (mj.mjtIntegrator.mjINT_DISCRETE, mj.mjtIntegrator.mjINT_IMPLICITFAST):
        m, d = load('<body><freejoint/><geom type="box" size=".05 .1 .2" pos=".1 0 0"/></body>')
        m.opt.integrator, d.qvel[3:] = integrator, [5, 40, 3]
        run(m, d, 0.5)
        ends.append(d.qvel.copy())
    np.testing.assert_allclose(*ends, atol=1e-6)


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("solver", [*SOLVERS, 'solver="PGS"'])
def test_a_spring_passes_a_contact_on_to_a_tree_that_has_none(solver, cone):
    world = f"""{FLOOR}
      <body pos="0 0 .1"><freejoint/><geom size=".1" mass="1"/><site name="a"/></body>
      <body pos="0 0 .5"><joint type="slide"/><geom size=".1" mass="2"/><site name="b"/></body>"""
    strut = '<tendon><spatial stiffness="1e8"><site site="a"/><site site="b"/></spatial></tendon>'
    m, d = load(world, strut, f'{solver} cone="{cone}"')
    run(m, d, 0.5)
    assert d.qfrc_constraint[2] == pytest.approx(3 * G, rel=1e-4)
    assert 0.4 - d.ten_length[0] == pytest.approx(2 * G / 1e8, rel=1e-3)


def test_a_soft_contact_sinks_as_far_as_under_the_other_integrators():
    heights = []
    for integrator in (mj.mjtIntegrator.mjINT_DISCRETE, mj.mjtIntegrator.mjINT_EULER):
        m, d = load(f'{FLOOR}<body pos="0 0 .1"><freejoint/><geom size=".1"/></body>')
        m.opt.integrator = integrator
        run(m, d, 1)
        heights.append(d.qpos[2])
    assert heights[0] == pytest.approx(heights[1], abs=1e-9)


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("dof", ["full", "trilinear"])
def test_a_stiff_solid_comes_to_rest(dof, solver, cone):
    solid = f"""<flexcomp name="f" dim="3" count="3 3 3" spacing=".05 .05 .05" pos="0 0 .08"
      euler="5 10 0" radius=".001" dof="{dof}"><elasticity young="1e8" damping=".001"/>
      <contact selfcollide="none"/></flexcomp>"""
    m, d = load(FLOOR + solid, option=f'{solver} cone="{cone}"', timestep=0.002)
    run(m, d, 0.6)
    assert abs(d.qvel).max() < 1e-3
    assert np.ptp(d.flexvert_xpos[:, 2]) == pytest.approx(0.1, abs=1e-4)


def test_elasticity_on_a_moving_parent_has_the_metric_of_the_implicit_flex_step():
    world = """<body euler="10 20 30"><joint axis="0 1 0"/><geom size=".02" mass="1" contype="0"/>
      <flexcomp name="f" count="4 3 1" spacing=".05 .05 .05" radius=".001"><pin id="0 1 2"/>
      <elasticity young="1e6" thickness=".02" elastic2d="both" damping=".01"/></flexcomp></body>"""
    m, d = load(world, '<option><flag contact="disable"/></option>', SOLVERS[1], 0.001)
    d.qvel[:] = 0.1 * np.random.default_rng(0).normal(size=m.nv)
    mj.mj_forward(m, d)
    discrete = d.qacc.copy()
    m.opt.integrator = mj.mjtIntegrator.mjINT_IMPLICITFAST
    mj.mj_forward(m, d)
    np.testing.assert_allclose(discrete, d.qacc, atol=1e-4 * abs(discrete).max())


def shipped(name):
    m = mj.MjModel.from_xml_path(str(MODELS / name))
    m.opt.integrator, m.opt.solver = mj.mjtIntegrator.mjINT_DISCRETE, mj.mjtSolver.mjSOL_NEWTON
    m.opt.tolerance = 1e-14
    return m, mj.MjData(m)


SCENES = {
    **{kind: lambda kind=kind: load(*CHAINS[kind]) for kind in ("limits", "balls", "connects")},
    **{kind: lambda kind=kind: limited_servo(kind) for kind in ("actuator", "pair")},
    "arm": lambda: shipped("arm/arm.xml"),
    "humanoid": lambda: shipped("humanoid/humanoid.xml"),
    "gripper": lambda: shipped("flex/gripper.xml"),
    "flag": lambda: shipped("flex/flag.xml"),
}


@pytest.mark.parametrize("scene", SCENES)
def test_inverse_dynamics_undoes_the_step(scene):
    m, d = SCENES[scene]()
    d.qfrc_applied[:] = (
        0.1 * np.minimum(1 / m.dof_invweight0, 1) * np.random.default_rng(0).normal(size=m.nv)
    )
    run(m, d, 30 * m.opt.timestep)
    before = mj.MjData(m)
    mj.mj_copyData(before, m, d)
    mj.mj_step(m, d)
    mj.mj_forward(m, before)
    before.qacc[:] = (d.qvel - before.qvel) / m.opt.timestep
    mj.mj_inverse(m, before)
    np.testing.assert_allclose(before.qfrc_inverse, d.qfrc_applied + d.qfrc_actuator, atol=1e-5)


@pytest.mark.parametrize("kind", ["equalities", "limits", "connects", "flex equality"])
def test_a_restored_state_takes_the_same_path_by_stages(kind):
    m, d = load(*CHAINS[kind], 'gravity="1 0 -9"')
    run(m, d, 0.2)
    whole, fresh = mj.mjtState.mjSTATE_INTEGRATION, mj.MjData(m)
    state = np.empty(mj.mj_stateSize(m, whole))
    mj.mj_getState(m, d, state, whole)
    mj.mj_setState(m, fresh, state, whole)
    mj.mj_step(m, d)
    for stage in ("Position", "Velocity", "Actuation", "Acceleration", "Constraint"):
        getattr(mj, f"mj_fwd{stage}")(m, fresh)
    mj.mj_implicit(m, fresh)
    assert np.array_equal(d.qvel, fresh.qvel)


def test_a_sprung_tree_sleeps_while_another_moves():
    world = f"""<body><joint stiffness="1e6"/>{WEIGHT}</body><body><joint/>{WEIGHT}</body>"""
    m, d = load(world, '<option><flag sleep="enable"/></option>')
    d.qpos[0], d.qvel[1] = 0.1, 1
    run(m, d, 0.5)
    assert d.tree_awake.tolist() == [0, 1]
    assert d.qvel == pytest.approx([0, 1])


def test_noslip_stops_creep():
    slider = '<body><joint type="slide" frictionloss="20"/><geom size=".1" mass="1"/></body>'
    speeds = []
    for passes in [0, 5]:
        model, data = load(slider, option=f'noslip_iterations="{passes}" noslip_tolerance="0"')
        model.opt.compat = mj.mjtCompat.mjCOMPAT_3_12
        mj.mj_step(model, data, 50)
        speeds.append(abs(data.qvel[0]))
    assert speeds[1] < 1e-4 * speeds[0]
