"""Attaching parts of specs, replicating, deleting, and the errors of editing."""

import gc

import numpy as np
import pytest
import supple

LIMBS = """
<mujoco>
  <default>
    <joint range="0 90"/>
    <default class="round"><geom size=".2" material="skin"/></default>
  </default>
  <asset><material name="skin" rgba="1 0 0 1"/></asset>
  <worldbody>
    <body name="left"><joint name="left"/><geom class="round"/></body>
    <body name="right"><joint name="right"/><geom class="round"/></body>
  </worldbody>
  <tendon><fixed name="both"><joint joint="left" coef="1"/><joint joint="right" coef="1"/></fixed>
  </tendon>
  <actuator><motor name="left" joint="left"/><motor name="right" joint="right"/></actuator>
  <keyframe><key name="home" qpos=".3 .7" ctrl="1 2"/></keyframe>
</mujoco>
"""


def names(elements):
    return [element.name for element in elements]


def host():
    spec = supple.MjSpec()
    return spec, spec.worldbody.add_frame()


def test_each_limb_brings_its_own_assets_and_share_of_the_keyframes():
    child = supple.MjSpec.from_string(LIMBS)
    parent, frame = host()
    skin = child.material("skin")
    frame.attach_body(child.body("left"), "a_", "")
    parent.compile()
    assert names(child.keys) == ["home"] and list(child.key("home").qpos) == [0.3, 0.7]
    assert names(child.bodies) == ["world", "a_left", "right"]
    frame.attach_body(child.body("right"), "b_", "")
    skin.rgba = [0, 1, 0, 1]

    model = parent.compile()
    assert names(parent.keys) == ["a_home", "b_home"]
    assert model.key_qpos.tolist() == [[0.3, 0], [0, 0.7]]
    assert model.key_ctrl.tolist() == [[1, 0], [0, 2]]
    assert model.mat_rgba[model.geom_matid, :2].tolist() == [[0, 1], [1, 0]]
    assert model.ntendon == 0


def test_limbs_with_one_prefix_are_whole_again():
    child = supple.MjSpec.from_string(LIMBS)
    parent, frame = host()
    for limb in ("right", "left"):
        frame.attach_body(child.body(limb), "robot/", "")
        model = parent.compile()
    assert names(parent.materials) == ["robot/skin"] and names(parent.tendons) == ["robot/both"]
    assert model.key_qpos.tolist() == [[0.7, 0.3]] and model.key_ctrl.tolist() == [[2, 1]]


def test_limbs_can_go_to_different_parents_and_outlive_the_child():
    child = supple.MjSpec.from_string(LIMBS)
    hosts = [host(), host()]
    bodies = [
        f.attach_body(child.body(n)) for (_, f), n in zip(hosts, ("left", "right"), strict=True)
    ]
    with pytest.raises(ValueError, match="moved into another"):
        child.compile()
    with pytest.raises(ValueError, match="attached"):
        child.delete(bodies[0])
    del child
    gc.collect()
    bodies[1].add_site(name="added")
    assert [spec.compile().key_qpos.tolist() for spec, _ in hosts] == [[[0.3]], [[0.7]]]
    assert [len(spec.sites) for spec, _ in hosts] == [0, 1]


@pytest.mark.parametrize("prefix", ["a_", ""])
def test_default_classes_come_along_and_are_saved(prefix):
    parent, frame = host()
    parent.compiler.degree = False
    parent.default.geom.rgba = [0, 0, 1, 1]
    parent.attach(supple.MjSpec.from_string(LIMBS), prefix, frame=frame)
    body = parent.body(prefix + "left")
    assert body.geoms[0].classname is parent.find_default(prefix + "round")
    body.add_geom(parent.find_default(prefix + "round"))
    body.add_joint(axis=[1, 0, 0])

    for spec in (parent, supple.MjSpec.from_string(parent.to_xml())):
        model = spec.compile()
        assert spec.find_default(prefix + "round").geom.material == prefix + "skin"
        assert list(model.geom_size[:, 0]) == [0.2] * 3 and list(model.geom_matid) == [0] * 3
        assert list(model.geom_rgba[:, 2]) == [0.5] * 3
        np.testing.assert_allclose(model.jnt_range[:, 1], np.pi / 2)


def test_a_world_body_is_attached_as_a_body():
    child = '<mujoco><worldbody><geom size=".1"/></worldbody></mujoco>'
    parent, frame = host()
    body = frame.attach_body(supple.MjSpec.from_string(child).worldbody, "a-", "")
    body.add_freejoint()
    assert body.name == "a-world" and parent.compile().nq == 7

    text = """<mujoco><asset><model name="c" file="c.xml"/></asset>
      <worldbody><attach model="c" body="world" prefix="a-"/></worldbody></mujoco>"""
    model = supple.MjModel.from_xml_string(text, {"c.xml": child.encode()})
    assert model.geom_bodyid[0] == model.body("a-world").id == 1


def test_a_keyframe_that_is_set_after_attaching_keeps_those_numbers():
    parent, frame = host()
    parent.attach(supple.MjSpec.from_string(LIMBS), "a_", frame=frame)
    parent.key("a_home").qpos = [1, 1.5]
    model = parent.compile()
    assert model.key_qpos.tolist() == [[1, 1.5]] and model.key_ctrl.tolist() == [[1, 2]]


def test_several_keyframes_with_no_name_can_be_attached():
    parent, frame = host()
    child = supple.MjSpec()
    for time in (1, 2):
        child.add_key(time=time)
    parent.attach(child, "a_", frame=frame)
    assert list(parent.compile().key_time) == [1, 2] and names(parent.keys) == ["a_", ""]


def test_a_setting_written_at_its_default_still_conflicts():
    parent = supple.MjSpec.from_string(
        '<mujoco><compiler conflict="error"/><option timestep="0.002"/></mujoco>'
    )
    child = supple.MjSpec.from_string('<mujoco><option timestep="0.01"/></mujoco>')
    with pytest.raises(ValueError, match="timestep"):
        parent.attach(child, frame=parent.worldbody.add_frame())
    assert parent.authored.option and parent.compiler.authored and not child.compiler.authored


def replicated(count, sensors):
    return supple.MjModel.from_xml_string(f"""
      <mujoco><worldbody><replicate count="{count}">
        <body><joint name="j"/><geom size=".1" contype="0"/></body>
      </replicate></worldbody><sensor>{sensors}</sensor></mujoco>""")


def test_replicate_copies_the_sensors_that_name_nothing_as_mujoco_does():
    model = replicated(3, '<jointpos name="q" joint="j"/><clock name="t"/>')
    found = " ".join(model.sensor(i).name for i in range(model.nsensor))
    assert found == "t q0 t0 q1 t1 t01 q2 t2 t02 t12 t012"


def test_replicate_leaves_them_single_where_mujoco_could_not_load_the_copies():
    assert replicated(40, '<jointpos joint="j"/><clock/>').nsensor == 41
    assert replicated(2, '<clock name="t"/><clock name="t1"/>').nsensor == 2


def test_dependents_of_deleted_bodies_are_gone_whenever_they_are_looked_for():
    spec = supple.MjSpec.from_string(LIMBS)
    motor = spec.actuator("left")
    spec.delete(spec.body("left"))
    again = spec.worldbody.add_body(name="left")
    again.add_geom(size=[1])
    again.add_joint(name="left")
    spec.add_actuator(name="left", target="left", trntype=supple.mjtTrn.mjTRN_JOINT)
    with pytest.raises(ValueError, match="deleted"):
        motor.target = "right"
    model = spec.compile()
    assert names(spec.actuators) == ["right", "left"] and model.ntendon == 0
    assert model.key_qpos.tolist() == [[0.7, 0]] and model.key_ctrl.tolist() == [[2, 0]]


def test_deleting_a_geom_leaves_the_keyframes_readable():
    spec = supple.MjSpec.from_string(LIMBS)
    spec.delete(spec.geoms[0])
    assert list(spec.key("home").qpos) == [0.3, 0.7]


def test_a_name_in_use_is_refused_at_once_and_is_free_again_later():
    spec = supple.MjSpec.from_string(LIMBS)
    left, right = spec.joints
    with pytest.raises(ValueError, match="repeated name 'left'"):
        right.name = "left"
    with pytest.raises(ValueError, match="repeated name 'skin'"):
        spec.add_material(name="skin")
    assert right.name == "right" and len(spec.materials) == 1
    left.name = "old"
    right.name = "left"
    assert spec.joint("left") is right and spec.joint("old") is left and not spec.joint("right")


def test_keywords_and_lists_are_checked():
    spec = supple.MjSpec()
    body = spec.worldbody.add_body()
    assert list(body.add_site(size=[0.3]).size) == [0.3, 0, 0]
    with pytest.raises(ValueError, match="pos"):
        body.add_geom(pos=[1, 2])
    with pytest.raises(TypeError, match="damping"):
        body.add_freejoint(damping=1)
    with pytest.raises(ValueError, match="gridlayout"):
        spec.add_texture(gridlayout="UD")
    material = spec.add_material(textures=["", "wood"])
    material.textures[2] = "dirt"
    with pytest.raises(ValueError, match="textures"):
        material.textures = ["wood"]
    with pytest.raises(IndexError):
        material.textures[-1] = "wood"


def test_errors_give_an_elements_info_and_warnings_are_pythons(capfd):
    spec = supple.MjSpec()
    spec.worldbody.add_geom(info="from row 12")
    with pytest.raises(ValueError, match="from row 12"):
        spec.compile()

    loose = '<flexcomp name="f" type="grid" dim="1" count="2 1 1" radius=".001"/>'
    with pytest.warns(UserWarning, match="not rigid"):
        supple.MjSpec.from_string(f"<mujoco><worldbody>{loose}</worldbody></mujoco>").compile()
    assert not capfd.readouterr().err


def test_pixels_given_as_data_are_flipped():
    spec = supple.MjSpec()
    texture = spec.add_texture(name="t", width=2, height=2, nchannel=1, data=bytes([1, 2, 3, 4]))
    texture.type = supple.mjtTexture.mjTEXTURE_2D
    texture.hflip = texture.vflip = True
    for _ in range(2):
        assert list(spec.compile().tex_data) == [4, 3, 2, 1]
