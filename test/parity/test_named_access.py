"""model.body("a").mass and the like give what MuJoCo's do, as views of the same arrays."""

import gc

import mujoco
import numpy as np
import pytest
import supple

XML = """
<mujoco>
  <size nuser_body="2" nuser_jnt="1" nuser_geom="3" nuser_actuator="2"/>
  <asset>
    <texture name="a" type="2d" builtin="flat" width="2" height="2"/>
    <texture name="b" type="2d" builtin="flat" width="4" height="5" rgb1="1 0 0"/>
    <material name="b" texture="b"/>
    <mesh name="b" vertex="0 0 0  1 0 0  0 2 0  0 0 3"/>
    <hfield name="a" nrow="2" ncol="2" size="1 1 1 1"/>
    <hfield name="b" nrow="2" ncol="3" size="1 1 1 1" elevation="0 1 2 3 4 5"/>
    <skin name="b" vertex="0 0 0  1 0 0  0 1 0" face="0 1 2">
      <bone body="b" bindpos="0 0 0" bindquat="1 0 0 0" vertid="0 1 2" vertweight="1 1 1"/>
    </skin>
  </asset>
  <worldbody>
    <body name="free" pos="0 0 3"><freejoint/><geom size=".1"/></body>
    <body name="a" user="1 2">
      <joint name="a" axis="0 1 0" damping="2"/><geom name="a" size=".1"/>
      <site name="a" pos="0 0 1"/>
      <body name="b" pos="1 0 0">
        <joint name="b" type="ball" armature=".1"/><geom name="b" size=".2"/>
        <site name="b" pos=".3 0 0"/><camera name="b"/><light name="b"/>
      </body>
    </body>
    <body mocap="true" pos="1 2 3"/>
  </worldbody>
  <contact><pair name="b" geom1="a" geom2="b"/><exclude name="b" body1="a" body2="b"/></contact>
  <equality><joint name="b" joint1="a"/></equality>
  <tendon>
    <fixed name="a"><joint joint="a" coef="2"/></fixed>
    <spatial name="b" stiffness="3"><site site="a"/><site site="b"/></spatial>
  </tendon>
  <actuator>
    <motor name="a" joint="a" gear="3" ctrlrange="-1 2"/>
    <general name="b" tendon="b" dyntype="filter"/>
  </actuator>
  <sensor><jointpos name="a" joint="a"/><framequat name="b" objtype="site" objname="b"/></sensor>
  <custom>
    <numeric name="a" data="7"/><numeric name="b" data="1 2 3"/>
    <tuple name="b">
      <element objtype="body" objname="a"/><element objtype="geom" objname="b"/>
    </tuple>
  </custom>
  <keyframe><key name="b" time="2" ctrl="1 .5" act=".2"/></keyframe>
</mujoco>
"""

DATA_KINDS = ["actuator", "body", "cam", "camera", "geom", "jnt", "joint", "light", "sensor"]
DATA_KINDS += ["site", "ten", "tendon"]
MODEL_KINDS = [kind for kind in DATA_KINDS if kind != "ten"]
MODEL_KINDS += ["eq", "equality", "exclude", "hfield", "key", "keyframe", "mat", "material"]
MODEL_KINDS += ["mesh", "numeric", "pair", "skin", "tex", "texture", "tuple"]

# MuJoCo's views of these are not the object's entries. They have tests of their own below.
MISPLACED = {"J_colind", "_lengthspring"}


def simulate(engine):
    model = engine.MjModel.from_xml_string(XML)
    data = engine.MjData(model)
    engine.mj_resetDataKeyframe(model, data, 0)
    data.qvel = np.linspace(-1, 1, model.nv)
    engine.mj_forward(model, data)
    return model, data


@pytest.fixture
def model():
    return supple.MjModel.from_xml_string(XML)


def numbered(owner):
    """Gives each entry of each array of reals a value that tells its field and its place."""
    for name in dir(owner):
        array = None if name.startswith("_") else getattr(owner, name)
        if isinstance(array, np.ndarray) and array.dtype.kind == "f":
            array.flat = sum(map(ord, name)) + np.arange(array.size) / 64
    return owner


@pytest.mark.parametrize(
    ("side", "kind"), [(0, kind) for kind in MODEL_KINDS] + [(1, kind) for kind in DATA_KINDS]
)
def test_objects_have_the_attributes_of_mujoco(side, kind):
    ours, theirs = (getattr(numbered(simulate(e)[side]), kind) for e in (supple, mujoco))
    assert ours("b").id == theirs("b").id
    for index in range(theirs("b").id + 1):
        got, expected = ours(index), theirs(index)
        assert (type(got).__name__, got.name) == (type(expected).__name__, expected.name)
        for name in set(dir(expected)) - MISPLACED:
            if isinstance(getattr(expected, name), np.ndarray):
                value, wanted = getattr(got, name), getattr(expected, name)
                assert value.shape == wanted.shape, name
                np.testing.assert_array_equal(value, wanted, name)


def test_sparse_rows_are_the_objects_own():
    model, data = simulate(supple)
    assert data.actuator("a").moment.tolist() == [0] * 6 + [3, 0, 0, 0]
    muscle, tendon = data.actuator("b"), data.tendon("b")
    assert muscle.moment @ data.qvel == pytest.approx(muscle.velocity[0])
    assert tendon.J @ data.qvel[model.tendon("b").J_colind] == pytest.approx(tendon.velocity[0])


def test_fields_that_mujoco_leaves_out():
    model, data = simulate(supple)
    assert model.tendon("b").stiffness.tolist() == [3]
    assert model.tendon("b").lengthspring.tolist() == model.tendon_lengthspring[1].tolist()
    assert (data.actuator("a").act.tolist(), data.actuator("b").act.tolist()) == ([], [0.2])


def test_actuators_own_their_blocks():
    model = supple.MjModel.from_xml_string("""
      <mujoco>
        <worldbody>
          <body><joint name="ball" type="ball"/><geom size=".1"/></body>
          <body><joint name="hinge"/><geom size=".1"/></body>
        </worldbody>
        <actuator>
          <orientation name="turn" joint="ball" input="quat" kp="2"/>
          <motor name="motor" joint="hinge" gear="7" ctrlrange="-5 6"/>
        </actuator>
      </mujoco>""")
    data = supple.MjData(model)
    data.actuator("turn").ctrl = [np.cos(0.25), 0, np.sin(0.25), 0]
    data.actuator("motor").ctrl = 3
    supple.mj_forward(model, data)

    turn, motor = model.actuator("turn"), model.actuator("motor")
    assert (turn.ctrlrange.shape, turn.gear.shape, turn.acc0.shape) == ((4, 2), (3, 6), (3,))
    assert (motor.ctrlrange.tolist(), motor.gear[0]) == ([-5, 6], 7)
    assert data.actuator("turn").force == pytest.approx([0, 1, 0])
    assert data.actuator("motor").force.tolist() == [3]
    assert data.actuator("motor").moment.tolist() == [0, 0, 0, 7]
    assert data.actuator("turn").moment.shape == (3, 4)
    assert not data.actuator("turn").moment.flags.writeable


def test_writes_reach_the_arrays(model):
    data = supple.MjData(model)
    model.body("b").mass = 5
    model.geom("a").size[0] = 0.3
    data.joint("b").qvel = [1, 2, 3]
    data.actuator("b").ctrl += 4
    assert (model.body_mass[3], model.geom_size[1, 0]) == (5, 0.3)
    assert (data.qvel[7:].tolist(), data.ctrl.tolist()) == ([1, 2, 3], [0, 4])


def test_a_view_outlives_its_owner():
    joint = supple.MjData(supple.MjModel.from_xml_string(XML)).joint("b")
    gc.collect()
    position = joint.qpos
    del joint
    gc.collect()
    assert position.tolist() == [1, 0, 0, 0]


def test_keys(model):
    assert model.body(name="a") == model.body(np.int32(2)) != model.body("b")
    assert model.body("a") != model.geom(2)
    assert "mass: array(" in repr(model.body(0))


@pytest.mark.parametrize("key", ["missing", "", 99, -1])
def test_bad_keys_raise_what_mujoco_raises(model, key):
    with pytest.raises(LookupError) as expected:
        mujoco.MjModel.from_xml_string(XML).body(key)
    with pytest.raises(expected.type) as got:
        model.body(key)
    assert str(got.value) == str(expected.value)


def test_bad_uses(model):
    for key in (1.5, None):
        with pytest.raises(TypeError):
            model.body(key)
    with pytest.raises(KeyError):
        model.body("a\0b")
    for name in ("id", "name", "mas"):
        with pytest.raises(AttributeError):
            setattr(model.body("a"), name, 1)
    with pytest.raises(ValueError, match="broadcast"):
        model.body("a").pos = [1, 2]
    model.numeric_adr[1] = 1000
    with pytest.raises(IndexError, match="numeric_data"):
        _ = model.numeric("b").data


def test_a_spring_that_yields_has_its_part_of_the_plastic_state():
    model = supple.MjModel.from_xml_string("""<mujoco><worldbody>
      <body><joint name="ball" type="ball" stiffness="1" springyield="1"/><geom size=".1"/></body>
      <body><joint name="elastic"/><geom size=".1"/>
        <joint name="slide" type="slide" stiffness="1" springref="2" springyield="1"/></body>
      </worldbody><tendon><fixed stiffness="1" springlength="3 4" springyield="1">
        <joint joint="slide" coef="1"/></fixed></tendon></mujoco>""")
    data = supple.MjData(model)
    parts = [*map(data.joint, ["ball", "elastic", "slide"]), data.tendon(0)]
    assert [part.plastic.tolist() for part in parts] == [[1, 0, 0, 0], [], [2], [3, 4]]
