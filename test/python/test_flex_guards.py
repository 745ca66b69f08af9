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
