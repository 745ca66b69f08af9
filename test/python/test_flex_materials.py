"""Plasticity, woven shear and the neo-Hookean solid against closed forms."""

import numpy as np
import pytest
import supple as mj
from flexes import ALONE, FLOOR, load, run

WEIGHTLESS = 'gravity="0 0 0"'
BAR = 'dim="3" count="4 2 2"'
STRIP = 'count="4 3 1"'
MEMBRANE = 'thickness=".01" elastic2d="stretch"'


def flex(shape, material):
    return f"""<flexcomp name="f" spacing=".1 .1 .1" radius=".001" {shape}>
      <elasticity {material}/>{ALONE}</flexcomp>"""


def hold(m, d, displacement):
    d.qpos[:], d.qvel[:] = np.ravel(displacement), 0


@pytest.mark.parametrize("option", ["", 'integrator="discrete"', 'integrator="RK4"'])
@pytest.mark.parametrize(("shape", "kind"), [(BAR, ""), (STRIP, MEMBRANE)])
@pytest.mark.parametrize(("strain", "kept"), [(0.0015, 0), (0.01, 0.008)])
def test_a_bar_keeps_the_stretch_past_its_yield(shape, kind, strain, kept, option):
    young = 2e5 if kind else 2e4
    material = f'young="{young}" damping=".001" yield=".002" {kind}'
    m, d = load(flex(shape, material), f"{WEIGHTLESS} {option}")
    rest = d.flexvert_xpos.copy()
    hold(m, d, rest * strain * [1, -0.5, -0.5])
    m.dof_armature[:] = 1e9
    mj.mj_step(m, d)
    m.dof_armature[:] = 0
    m.flex_yield[:] = 1  # so that it springs back with no overshoot that yields
    m.dof_damping[:] = 2
    run(m, d, 2)
    assert np.ptp(d.flexvert_xpos[:, 0]) / 0.3 - 1 == pytest.approx(kept, abs=5e-5)


def test_clay_flows_at_constant_volume_and_pressure_does_not_yield_it():
    m, d = load(flex(BAR, 'young="1e3" yield=".001"'), WEIGHTLESS)
    rest = d.flexvert_xpos.copy()
    m.dof_armature[:] = 1e9
    hold(m, d, rest * -0.2)
    mj.mj_step(m, d)
    assert not d.plastic.any()
    hold(m, d, rest * [-0.5, 0, 0])
    mj.mj_step(m, d)
    m.dof_armature[:] = 0
    m.flex_yield[:] = 1
    m.dof_damping[:] = 1
    run(m, d, 4)
    sides = np.ptp(d.flexvert_xpos, axis=0)
    assert sides[0] < 0.25
    assert np.prod(sides) == pytest.approx(0.003, rel=0.01)


@pytest.mark.parametrize("option", ["", 'solver="CG" integrator="implicitfast"'])
def test_clay_stays_flattened_by_a_fall_that_rubber_recovers_from(option):
    heights = []
    for strain in (0, 0.01):
        material = f'young="1e5" poisson=".3" damping=".002" yield="{strain}"'
        m, d = load(FLOOR + flex('dim="3" count="3 3 3" pos="0 0 .5" mass="5"', material), option)
        run(m, d, 2)
        heights.append(np.ptp(d.flexvert_xpos[:, 2]))
    assert heights[0] > 0.198
    assert 0.1 < heights[1] < 0.19


@pytest.mark.parametrize("angle", [0.05, -0.8, 2])
def test_a_sheet_keeps_a_crease(angle):
    material = 'young="1e6" thickness=".01" elastic2d="both" yield="0 .005"'
    m, d = load(flex('count="3 2 1"', material), WEIGHTLESS)
    rest = d.flexvert_xpos.copy()

    def fold(by):
        hold(m, d, np.outer(rest[:, 0].clip(0), [np.cos(by) - 1, 0, np.sin(by)]))

    m.dof_armature[:] = 1e9
    fold(angle)
    mj.mj_step(m, d)
    elastic = 0.005 * 2 * 0.1 / 0.01  # the strain is half the thickness times angle / spacing
    fold(angle - np.clip(angle, -elastic, elastic))
    mj.mj_forward(m, d)
    assert abs(d.qfrc_spring).max() < 1e-8


@pytest.mark.parametrize("turn", [0, 0.6])
def test_a_weave_has_its_own_shear_modulus_and_stretches_as_before(turn):
    warp, weft = np.array([[np.cos(turn), np.sin(turn), 0], [-np.sin(turn), np.cos(turn), 0]])

    def energy(shear, gradient):
        shape = f'{STRIP} euler="0 0 {np.degrees(turn)}"'
        m, d = load(flex(shape, f'young="1e4" poisson=".3" shear="{shear}" {MEMBRANE}'))
        hold(m, d, 1e-6 * d.flexvert_xpos @ gradient)
        mj.mj_forward(m, d)
        return -0.5 * d.qfrc_spring @ d.qpos / 1e-12

    assert energy(50, np.outer(weft, warp)) == pytest.approx(0.5 * 50 * 0.06 * 0.01, rel=1e-3)
    along = np.outer(warp, warp)
    assert energy(50, along) == pytest.approx(energy(0, along), rel=1e-6)


def neo_hookean(material, option):
    world = f"<worldbody>{flex(BAR, material)}</worldbody>"
    spec = mj.MjSpec.from_string(f"<mujoco><option {WEIGHTLESS} {option}/>{world}</mujoco>")
    spec.flexes[0].elastic3d = 1
    return spec


def test_a_neo_hookean_solid_has_the_stiffness_and_damping_of_the_other_at_rest():
    material, option = 'young="1e4" poisson=".3" damping=".01"', 'integrator="discrete"'
    nudge, velocity = 1e-8 * np.random.default_rng(0).normal(size=(2, 48))
    found = []
    for m in (neo_hookean(material, option).compile(), load(flex(BAR, material), option)[0]):
        d = mj.MjData(m)
        m.opt.gravity[:], d.qpos[:], d.qvel[:] = 0, nudge, 100 * velocity
        mj.mj_forward(m, d)
        found.append(d.qacc.copy())
    np.testing.assert_allclose(*found, atol=1e-4 * abs(found[1]).max())


@pytest.mark.parametrize("option", ["", 'integrator="discrete" solver="CG"'])
@pytest.mark.parametrize("squash", [-1, -1.5])
def test_a_neo_hookean_solid_recovers_from_flat_and_from_inside_out(squash, option):
    m = neo_hookean('young="1e5" poisson=".4" damping=".005"', option).compile()
    d = mj.MjData(m)
    hold(m, d, m.body_pos[1:] * [0, 0, squash])
    run(m, d, 1)
    np.testing.assert_allclose(d.flexedge_length, m.flexedge_length0, atol=1e-4)
    x = d.flexvert_xpos[m.flex_elem.reshape(-1, 4)]
    assert (np.linalg.det(x[:, 1:] - x[:, :1]) < 0).all()  # as at rest


def test_a_neo_hookean_solid_is_not_saved_as_the_other():
    with pytest.raises(ValueError, match="no attribute for the elastic3d"):
        neo_hookean('young="1e4"', "").to_xml()


@pytest.mark.parametrize(
    ("shape", "material", "message"),
    [
        (BAR, 'yield=".1 .2"', "a solid does not bend"),
        (BAR, 'yield="-1"', "negative"),
        (f'{BAR} dof="trilinear"', 'yield=".1"', "'yield' is not supported on an interpolated"),
        (STRIP, f'{MEMBRANE} shear="1" yield=".1"', "cannot yield in stretch"),
        ('type="box" count="2 2 2" texcoord="' + "0 " * 16 + '"', f'{MEMBRANE} shear="1"', "span"),
    ],
)
def test_bad_input_is_named(shape, material, message):
    with pytest.raises(ValueError, match=message):
        load(flex(shape, f'young="1e3" {material}'))
