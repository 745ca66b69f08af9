"""With no setting, flexes can be gripped, bear loads, and let nothing through."""

import numpy as np
import pytest
import supple as mj
from flexes import ALONE, FLOOR, load, run

CG = 'solver="CG" integrator="implicitfast"'
EDGES = f'<edge equality="true"/>{ALONE}'
BOX = 'type="box" size=".01 .005 .01"'
PAD_MESH = """<asset><mesh name="pad" scale=".01 .005 .01"
  vertex="1 1 1  1 1 -1  1 -1 1  1 -1 -1  -1 1 1  -1 1 -1  -1 -1 1  -1 -1 -1"/></asset>"""


def cloth(attributes, parts=EDGES):
    return f"""<flexcomp name="cloth" count="7 7 1" spacing=".025 .025 .025" radius=".001"
      mass=".02" {attributes}>{parts}</flexcomp>"""


def pinch(force, x=0.012, z=0.06, gap=0.002, option="", parts=EDGES, pad=BOX):
    pads = "".join(
        f"""<body pos="{x} {side * (0.005 + gap / 2)} {z}"><geom {pad} mass=".05"/>
          <joint type="slide" axis="0 {-side} 0" damping="20"/></body>"""
        for side in (-1, 1)
    )
    m, d = load(pads + cloth('euler="90 0 0"', parts), option, PAD_MESH)
    d.qfrc_applied[:2] = force
    return m, d


@pytest.mark.parametrize("option", ["", CG, 'integrator="discrete" solver="CG"', 'cone="elliptic"'])
@pytest.mark.parametrize(
    ("force", "x", "z"), [(1, 0.012, 0.06), (10, 0.03, 0.062), (30, 0, 0.065), (30, 0.012, 0.037)]
)
def test_pads_hold_a_cloth_and_it_does_not_creep(force, x, z, option):
    m, d = pinch(force, x, z, option=option)
    held = np.argmin(np.linalg.norm(d.flexvert_xpos - [x, 0, z], axis=1))
    start = d.flexvert_xpos[held, 2]
    run(m, d, 1)
    settled = d.flexvert_xpos[held, 2]
    run(m, d, 1)
    assert 0 < d.qpos[:2].sum() < 1e-3
    assert settled == pytest.approx(start, abs=5e-3)
    assert d.flexvert_xpos[held, 2] == pytest.approx(settled, abs=1e-4)


@pytest.mark.parametrize("force", [1, 30])
@pytest.mark.parametrize(
    "pad",
    [
        'type="mesh" mesh="pad"',
        'type="cylinder" size=".01 .005" zaxis="0 1 0"',
        'type="capsule" size=".005 .01"',
    ],
)
def test_pads_of_other_shapes_hold_it_too(pad, force):
    m, d = pinch(force, 0.028, 0.052, pad=pad)
    run(m, d, 1)
    assert 0 < d.qpos[:2].sum() < 1e-3
    assert d.flexvert_xpos[:, 2].max() > 0.06


@pytest.mark.parametrize("gap", [0.01, 0.023, 0.04])
def test_pads_that_close_by_three_radii_in_a_step_stop_at_the_cloth(gap):
    m, d = pinch(30, gap=gap, parts=EDGES + '<pin id="6 48"/>')
    for _ in range(100):
        run(m, d, m.opt.timestep)
        assert gap - d.qpos[:2].sum() > 0
    assert gap - d.qpos[:2].sum() > 1e-3


@pytest.mark.parametrize("flag", ["mjENBL_HARD", "mjENBL_SPECULATIVE"])
def test_pads_hold_it_under_the_flags_too(flag):
    m, d = pinch(10)
    m.opt.enableflags |= getattr(mj.mjtEnableBit, flag)
    run(m, d, 0.5)
    assert d.qpos[:2].sum() < 1e-3
    assert d.flexvert_xpos[:, 2].max() > 0.07


@pytest.mark.parametrize("pad", [BOX, 'type="capsule" size=".005 .012"'])
@pytest.mark.parametrize("force", [1, 20])
def test_pads_with_a_softness_of_their_own_do_not_close_through_it(pad, force):
    m, d = pinch(force, pad=f'{pad} solref=".005 1"')
    run(m, d, 1)
    assert d.xpos[2, 1] - d.xpos[1, 1] - 0.01 > 0.5 * m.flex_radius[0]
    assert d.flexvert_xpos[:, 2].max() > 0.06


def test_a_cloth_falls_once_the_pads_open():
    m, d = pinch(10)
    run(m, d, 0.3)
    d.qfrc_applied[:2] = -1
    run(m, d, 0.3)
    assert d.flexvert_xpos[:, 2].max() < -0.2


@pytest.mark.parametrize("ground", [FLOOR, '<geom type="box" size=".2 .2 .02" pos="0 0 -.02"/>'])
@pytest.mark.parametrize("height", [0.022, 0.1])
@pytest.mark.parametrize("option", ["", CG])
def test_a_weight_does_not_crush_a_sheet(ground, height, option):
    weight = f"""<body pos=".005 .003 {height}"><freejoint/>
      <geom type="box" size=".03 .03 .02" mass="5"/></body>"""
    m, d = load(ground + weight + cloth('pos="0 0 .001"'), option)
    run(m, d, 1)
    assert d.qpos[2] - 0.02 == pytest.approx(0.002, abs=1e-3)
    assert d.flexvert_xpos[:, 2].min() > 0


def test_a_cloth_does_not_creep_down_a_slope():
    m, d = load(FLOOR + cloth('pos="0 0 .001"'), 'gravity="3 0 -9"')
    run(m, d, 1)
    settled = d.qpos.copy()
    run(m, d, 1)
    np.testing.assert_allclose(d.qpos, settled, atol=1e-5)


def test_a_thin_shelf_stops_a_fast_cloth():
    m, d = load('<geom type="box" size=".2 .2 .001"/>' + cloth('pos="0 0 .105"'))
    d.qvel[2::3] = -10
    run(m, d, 0.3)
    assert d.flexvert_xpos[:, 2].min() > 0.001


def test_a_rope_bears_a_load_of_a_hundred_times_its_mass():
    rope = f"""<flexcomp name="rope" dim="1" count="6 1 1" spacing=".1 .1 .1" euler="0 90 0"
      mass=".01" radius=".002">{EDGES}<pin id="0"/></flexcomp>"""
    m, d = load(rope)
    d.qfrc_applied[-1] = -10
    run(m, d, 2)
    np.testing.assert_allclose(d.flexedge_length, 0.1, atol=1e-3)


def test_each_vertex_on_a_table_has_one_contact():
    sheet = f'<flexcomp name="c" count="9 9 1" pos="0 0 .004">{EDGES}</flexcomp>'
    _, d = load('<geom type="box" size="1 1 .1" pos="0 0 -.1"/>' + sheet)
    assert d.ncon == 81


def jelly(young, height, damping=0.3):
    return f"""<flexcomp name="jelly" dim="3" count="4 4 4" spacing=".05 .05 .05" pos="0 0 {height}"
      euler="20 30 0" radius=".005" mass="2"><elasticity young="{young}"/>
      <edge damping="{damping}"/>{ALONE}</flexcomp>"""


def test_the_floor_does_not_throw_a_soft_solid_and_then_bears_it():
    (m, d), (theirs, their_data) = (
        load(FLOOR + jelly(2e4, 0.6), f'timestep=".001" {option}')
        for option in ("", 'compat="4.2"')
    )
    for _ in range(15):
        run(m, d, 0.1)
        run(theirs, their_data, 0.1)
        assert d.subtree_com[0, 2] == pytest.approx(their_data.subtree_com[0, 2], abs=2e-3)
    run(m, d, 3)
    assert d.contact.dist.min() > -1e-3


def trampoline(young, height=0.5, option=""):
    world = f"""<flexcomp name="sheet" count="9 9 1" spacing=".1 .1 .1" radius=".002" mass=".8">
        <elasticity young="{young}" poisson=".3" thickness=".002" elastic2d="stretch"/>
        <contact selfcollide="none" solref=".004 1" condim="1"/>
        <pin gridrange="0 0 0 8  8 0 8 8  0 0 8 0  0 8 8 8"/></flexcomp>
      <body name="ball" pos=".03 .02 {height}"><freejoint/>
        <geom size=".12" mass="8" solref=".004 1" condim="1"/></body>"""
    return load(world, f'timestep=".001" {option}')


@pytest.mark.parametrize("option", ["", 'solver="CG"', 'solver="CG" integrator="implicitfast"'])
def test_a_sheet_that_is_stable_only_at_rest_stays_stable_as_it_stretches(option):
    m, d = trampoline(2.2e6, 1.5, option)
    assert 0.8 < m.flex_mode0[0, 0] * m.opt.timestep**2 / 4 < 1
    fastest = 0
    for _ in range(1200):
        mj.mj_step(m, d)
        fastest = max(fastest, np.abs(d.qvel).max())
    assert fastest < 12
    assert 0.5 < d.body("ball").xpos[2] < 1.5


def test_a_ball_on_a_free_sheet_is_as_soft_as_the_file_says():
    (m, d), (theirs, their_data) = trampoline(3e5), trampoline(3e5, option='compat="4.2"')
    deepest = 0
    for _ in range(600):
        mj.mj_step(m, d)
        mj.mj_step(theirs, their_data)
        deepest = max([deepest, *-d.contact.dist])
    assert deepest > m.flex_radius[0]
    assert d.body("ball").xpos[2] == pytest.approx(their_data.body("ball").xpos[2], abs=5e-3)


def test_edge_dampers_that_an_equality_bears_stay_explicit():
    sheet = cloth('pos="0 0 .01"', f'<edge equality="true" damping=".5"/>{ALONE}')
    (m, d), (theirs, their_data) = (load(sheet, option) for option in ("", 'compat="4.2"'))
    d.qvel[:] = their_data.qvel[:] = np.random.default_rng(0).normal(0, 0.01, m.nv)
    run(m, d, 0.1)
    run(theirs, their_data, 0.1)
    np.testing.assert_allclose(d.qpos, their_data.qpos, atol=1e-9)


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("carrier", ["", "<freejoint/><geom size='.05' pos='.2 0 .02'/>"])
def test_a_discrete_step_is_the_same_with_and_without_a_matrix_over_the_dofs(cone, carrier):
    """With sleep, it makes that matrix."""
    parts = '<edge damping=".1"/><elasticity young="1e5" thickness=".002" elastic2d="both"/>'
    sheet = cloth('pos="0 0 .02" euler="0 40 0"', parts)
    world = f"""{FLOOR}<body pos="0 0 .04">{carrier}{sheet}</body>
      <body pos="0 0 .12"><freejoint/><geom type="box" size=".02 .03 .02"/></body>"""
    m, d = load(world, f'integrator="discrete" cone="{cone}" tolerance="1e-13"')
    for _ in range(8):
        run(m, d, 0.04)
        expected = d.qacc.copy()
        m.opt.enableflags |= mj.mjtEnableBit.mjENBL_SLEEP
        mj.mj_forward(m, d)
        m.opt.enableflags = 0
        np.testing.assert_allclose(d.qacc, expected, atol=1e-4 * np.abs(expected).max())
    assert d.ncon > 10
