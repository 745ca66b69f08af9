"""A flex whose free vertices slide in the frame of a moving body."""

import numpy as np
import pytest
import supple

EDGES = '<edge equality="true"/>'
ELASTIC = '<elasticity young="2e4" thickness=".003" elastic2d="stretch" damping=".001"/>'
PINS = '<pin id="0 1"/>'
COUNTS = {1: "12 1 1", 2: "7 7 1", 3: "4 4 4"}
BOX = '<body pos=".02 .01 .5"><freejoint/><geom type="box" size=".04 .04 .04"/></body>'


def scene(dim, material, option="", others=BOX, height=0.12, joint="<freejoint/>", euler="0 0 0"):
    model = supple.MjModel.from_xml_string(f"""<mujoco><option {option}/><worldbody>
      <geom type="plane" size="0 0 1"/><body pos="0 0 {height}" euler="{euler}">{joint}
        <geom size=".01" mass=".004" contype="0" conaffinity="0"/>
        <flexcomp name="f" dim="{dim}" count="{COUNTS[dim]}" spacing=".03 .03 .03" mass=".2"
          radius=".005">{material}<contact selfcollide="none"/></flexcomp></body>{others}
      </worldbody></mujoco>""")
    return model, supple.MjData(model)


@pytest.mark.parametrize(
    "option", ["", 'integrator="implicit"', 'integrator="implicitfast" solver="CG"']
)
@pytest.mark.parametrize(
    ("dim", "material"), [(1, EDGES), (1, EDGES + PINS), (2, ELASTIC + PINS), (3, EDGES)]
)
def test_a_box_that_lands_on_it_throws_nothing_far(dim, material, option):
    model, data = scene(dim, material, option)
    for _ in range(40):
        supple.mj_step(model, data, 10)
        assert np.abs(data.flexvert_xpos).max() < 0.4
    assert not any(warning.number for warning in data.warning)


def test_its_contacts_do_not_turn_a_carrier_that_no_vertex_is_pinned_to():
    model, data = scene(1, EDGES)
    supple.mj_step(model, data, 200)
    assert data.xpos[-1, 2] < 0.1
    np.testing.assert_allclose(data.qvel[3:6], 0, atol=1e-3)


def test_it_lies_still_on_the_floor_while_its_carrier_spins():
    hinge = '<joint axis="0 1 0" armature="100"/>'
    model, data = scene(1, '<edge stiffness="1"/>', others="", height=0.005, joint=hinge)
    supple.mj_forward(model, data)
    start, spin = data.flexvert_xpos.copy(), 10
    data.qvel[0] = spin
    data.qvel[1:] = -np.cross([0, spin, 0], start - data.xpos[1]).ravel()
    supple.mj_step(model, data, 250)
    np.testing.assert_allclose(data.flexvert_xpos, start, atol=6e-4)


@pytest.mark.parametrize("euler", ["20 0 0", "0 90 0", "130 40 10"])
def test_a_vertex_equality_is_at_rest_in_a_body_that_is_turned(euler):
    model, data = scene(2, '<edge equality="vert"/>', others="", height=1, joint="", euler=euler)
    supple.mj_forward(model, data)
    assert data.ne == 2 * 49
    np.testing.assert_allclose(data.efc_pos, 0, atol=1e-12)


def test_the_stiffest_mode_counts_the_body_that_it_is_pinned_to():
    def stiffness(armature):
        ball = f'<joint type="ball" armature="{armature}"/>'
        model, _ = scene(2, ELASTIC + '<pin id="0 3 42"/>', joint=ball)
        return model.flex_mode0[0, 0]

    assert stiffness(0) > 1.3 * stiffness(1)


def test_a_vertex_on_a_body_that_turns_about_its_center_has_a_soft_contact():
    hinge = '<joint axis="0 1 0"/>'
    model, data = scene(1, EDGES + PINS, others="", height=0.004, joint=hinge)
    supple.mj_forward(model, data)
    assert model.body_invweight0[1, 0] < 1e-15 and data.ncon >= 12
    assert data.efc_R[data.ne :].min() > 1e-3
