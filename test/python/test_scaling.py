"""Frames that scale their contents."""

import pickle

import numpy as np
import pytest
import supple
from models import differences

load = supple.MjModel.from_xml_string


def model_with(frame, contents, rest=""):
    return f"""<mujoco>
      <asset><mesh name="wedge" vertex="0 0 0 .3 0 0 0 .2 0 0 0 .1"/></asset>
      <worldbody><frame {frame}>{contents}</frame></worldbody>{rest}</mujoco>"""


def period(xml):
    """Of the first joint's small swings, from the times at which it passes zero."""
    model = load(xml)
    model.opt.timestep, model.opt.integrator = 1e-3, supple.mjtIntegrator.mjINT_RK4
    data = supple.MjData(model)
    data.qpos[0] = 1e-3
    crossings = []
    while len(crossings) < 3:
        before = data.qpos[0]
        supple.mj_step(model, data)
        if before * data.qpos[0] < 0:
            crossings.append(data.time - 1e-3 * data.qpos[0] / (data.qpos[0] - before))
    return crossings[2] - crossings[0]


@pytest.mark.parametrize("scale", [0.25, 1, 3])
@pytest.mark.parametrize("options", ["", 'massscale="7"', 'scaling="geometry"'])
def test_a_pendulums_period_grows_with_the_root_of_its_scale(scale, options):
    bob = '<body><joint axis="0 1 0"/><geom size=".05" pos="0 0 -.4"/></body>'
    length, radius = 0.4 * scale, 0.05 * scale
    expected = 2 * np.pi * np.sqrt((length**2 + 0.4 * radius**2) / (9.81 * length))
    assert period(model_with(f'scale="{scale}" {options}', bob)) == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize(("scaling", "slowdown"), [("similar", 1), ("geometry", 2**2.5)])
def test_a_torsion_spring_follows_only_a_similar_scale(scaling, slowdown):
    wheel = '<body><joint stiffness="4"/><geom size=".5" mass="1"/></body>'
    expected = 2 * np.pi * np.sqrt(0.1 / 4) * slowdown
    found = period(model_with(f'scale="2" scaling="{scaling}"', wheel))
    assert found == pytest.approx(expected, 1e-5)


MACHINE = """
  <geom type="plane" size="0 0 1"/><site name="hook" pos="0 0 1"/>
  <body name="cart" pos="0 0 .6">
    <joint name="rail" type="slide" axis="1 0 0" range="-.02 .02" stiffness="30 5" damping="2"
           armature=".3" frictionloss=".2"/>
    <geom type="mesh" mesh="wedge" euler="10 20 30"/>
    <body name="arm" pos="0 .3 0">
      <joint name="hinge" axis="0 1 0" stiffness=".4" damping=".05" springref="20"/>
      <geom type="capsule" size=".02" fromto="0 0 0 .3 0 0"/><site name="tip" pos=".3 0 0"/>
    </body>
  </body>
  <body pos="1 0 .12">
    <joint type="free" damping=".01" armature=".002"/>
    <inertial pos=".01 0 0" mass="2" fullinertia=".01 .012 .015 .001 0 0"/>
    <geom size=".1" condim="6" margin=".01"/>
  </body>"""
DRIVES = """
  <option cone="elliptic" tolerance="1e-14"/>
  <tendon>
    <spatial name="cord" stiffness="8" damping="1"><site site="hook"/><site site="tip"/></spatial>
    <fixed name="mix" stiffness="2">
      <joint joint="rail" coef="3"/><joint joint="hinge" coef=".1"/>
    </fixed>
  </tendon>
  <actuator>
    <position joint="rail" kp="50" dampratio=".5" forcerange="-4 4"/>
    <pid joint="hinge" kp="1" kv=".1" ki="2" imax=".1" input="pos vel ff"/>
    <motor tendon="cord"/><intvelocity tendon="mix" kp="3" actrange="-.1 .1"/>
  </actuator>
  <keyframe>
    <key qpos=".01 .2 1.1 0 .13 1 0 0 0" qvel=".1 0 .5 0 0 0 2 1" ctrl=".05 .3 .1 .2 -1 .4"/>
  </keyframe>"""


def test_a_similar_copy_moves_alike_in_scaled_gravity():
    ends = []
    for scale, frame in [(1, ""), (2.5, 'scale="2.5" massscale="3"')]:
        model = load(model_with(frame, MACHINE, DRIVES))
        model.opt.gravity *= scale
        model.opt.compat = supple.mjtCompat.mjCOMPAT_4_2  # the guards have lengths of their own
        model.opt.enableflags |= supple.mjtEnableBit.mjENBL_DIAGEXACT
        data = supple.MjData(model)
        supple.mj_resetDataKeyframe(model, data, 0)
        supple.mj_step(model, data, 200)
        assert data.ncon == 1
        ends.append(np.hstack([data.xpos / scale, data.xquat]))
    np.testing.assert_allclose(*ends, atol=1e-6)


def test_nested_frames_multiply_and_do_not_scale_their_own_pose():
    inner = """<frame pos="1 0 0" scale="3" massscale="1">
      <body pos="0 1 0"><geom size="1" mass="1"/></body></frame>"""
    model = load(model_with('pos="0 0 1" scale="2"', inner))
    assert model.body_pos[1].tolist() == [2, 6, 1]
    assert (model.geom_size[0, 0], model.body_mass[1]) == (6, pytest.approx(8))


def test_a_stretch_moves_every_vertex_and_every_particle():
    contents = """
      <body euler="0 0 30"><geom type="mesh" mesh="wedge" pos=".1 0 0" euler="10 20 30"/></body>
      <body euler="0 90 0"><inertial pos="1 0 0" mass="6" diaginertia="1 1 1"/></body>"""
    points = []
    for frame in ["", 'scale="2 3 5" scaling="geometry"']:
        model = load(model_with(frame, contents))
        data = supple.MjData(model)
        supple.mj_forward(model, data)
        points.append(model.mesh_vert @ data.geom_xmat[0].reshape(3, 3).T + data.geom_xpos[0])
    np.testing.assert_allclose(points[1], points[0] * [2, 3, 5], atol=1e-6)
    # The second body is a unit cube, and becomes a box with those sides.
    np.testing.assert_allclose(data.xipos[2], [0, 0, -5], atol=1e-12)
    np.testing.assert_allclose(model.body_inertia[2], np.array([34, 29, 13]) * 180 / 12)


def test_a_mesh_has_a_copy_for_each_scale():
    geom = '<geom type="mesh" mesh="wedge"/>'
    spec = supple.MjSpec.from_string(model_with("", f'{geom}<frame scale="2">{geom * 2}</frame>'))
    model = spec.compile()
    assert [model.mesh(i).name for i in model.geom_dataid] == ["wedge", "wedge@1", "wedge@1"]
    assert len(spec.meshes) == 1 and spec.geoms[1].meshname == "wedge"


def test_compiling_leaves_the_spec_as_it_was():
    spec = supple.MjSpec.from_string(model_with('scale="1.1" massscale="3"', MACHINE, DRIVES))
    spec.compiler.savecompiled = False
    text, model = spec.to_xml(), spec.compile()
    assert spec.to_xml() == text and 'scale="1.1"' in text
    assert differences(model, spec.compile(), 0) == []
    assert pickle.loads(pickle.dumps(spec)).frames[0].massscale == 3
    spec.frames[0].scale = 2.2
    assert spec.compile().body("cart").pos[2] == pytest.approx(1.32)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("damping", ['damping=".01" armature=".002"', ""])
def test_saved_text_gives_the_same_model(compiled, damping):
    machine = MACHINE.replace('damping=".01" armature=".002"', damping)
    spec = supple.MjSpec.from_string(model_with('scale="1.7"', machine, DRIVES))
    spec.compiler.savecompiled = compiled
    assert differences(spec.compile(), load(spec.to_xml())) == []
    assert ('<frame scale="1.7"' in spec.to_xml()) == (not compiled or bool(damping))


def test_edits_are_copied_back_in_the_units_of_the_spec():
    spec = supple.MjSpec.from_string(model_with('scale="2"', MACHINE, DRIVES))
    model = spec.compile()
    model.body("arm").pos[1] = 1
    model.body("arm").mass = 16
    model.joint("rail").stiffness = 80
    model.key_qpos[0, 0] = 0.03
    spec.copy_back(model)
    assert spec.body("arm").pos.tolist() == pytest.approx([0, 0.5, 0])
    assert spec.body("arm").mass == 2 and spec.joint("rail").stiffness.tolist() == [10, 5, 0]
    assert spec.keys[0].qpos[:3].tolist() == [0.015, 0.2, 1.1]


def test_a_flexcomp_is_scaled_with_its_pins():
    rope = '<flexcomp name="f" dim="1" count="3 1 1" spacing=".1 .1 .1"><pin id="0"/></flexcomp>'
    xml = model_with('pos="0 0 1" scale="2"', rope)
    spec = supple.MjSpec.from_string(xml)
    spec.compiler.savecompiled = False
    for model in load(xml), load(spec.to_xml()):
        data = supple.MjData(model)
        supple.mj_forward(model, data)
        np.testing.assert_allclose(data.flexvert_xpos, [[-0.2, 0, 1], [0, 0, 1], [0.2, 0, 1]])
        assert model.flex_radius[0] == 0.01


@pytest.mark.parametrize(
    ("frame", "contents", "rest", "message"),
    [
        ('scale="0"', "", "", "must be positive"),
        ('scale="1 2"', "", "", "1 or 3 numbers"),
        ('scale="1 2 3"', "", "", 'needs scaling="geometry"'),
        ('scale="1 2 3" scaling="geometry"', '<geom size="1"/>', "", "use an ellipsoid"),
        ('scale="1 2 3" scaling="geometry"', '<geom type="capsule" size="1 1"/>', "", "equally"),
        (
            'scale="1 2 3" scaling="geometry"',
            '<geom type="box" size="1 1 1" euler="0 0 20"/>',
            "",
            "must be along",
        ),
        (
            'scale="2"',
            MACHINE,
            '<actuator><general joint="rail" gaintype="user"/></actuator>',
            "cannot be scaled",
        ),
    ],
)
def test_what_cannot_be_scaled_is_refused(frame, contents, rest, message):
    with pytest.raises(ValueError, match=message):
        load(model_with(frame, contents, rest))
