"""Edits of a compiled model are saved or refused, and never dropped."""

import copy

import numpy as np
import pytest
import supple

RICH = """
<mujoco>
  <size nuser_geom="1"/>
  <asset>
    <texture name="dots" type="2d" builtin="checker" width="2" height="2"/>
    <texture name="flat" type="2d" builtin="flat" width="2" height="2"/>
    <material name="red" rgba="1 0 0 1" texture="dots"/>
    <material name="blue" rgba="0 0 1 1"/>
    <mesh name="wedge" vertex="0 0 0 .3 0 0 0 .2 0 0 0 .1"/>
    <hfield name="hill" nrow="2" ncol="2" size="1 1 .1 .1" elevation="0 .5 .25 1"/>
  </asset>
  <worldbody>
    <geom name="hill" type="hfield" hfield="hill"/>
    <light name="lamp" pos="0 0 3"/>
    <camera name="eye" pos="0 -2 1"/>
    <site name="hook" pos="0 0 2"/>
    <body name="box" pos="0 0 1">
      <freejoint name="free"/>
      <geom name="box" type="box" size=".1 .2 .3" material="red"/>
      <site name="top" pos="0 0 .3"/>
      <frame euler="0 30 0">
        <body name="arm" pos=".5 0 0">
          <joint name="ball" type="ball" damping="1"/>
          <geom name="wedge" type="mesh" mesh="wedge"/>
          <body name="tip" pos=".3 0 0">
            <joint name="hinge" range="-30 60"/>
            <joint name="slide" type="slide"/>
            <geom name="tip" size=".05"/>
          </body>
        </body>
      </frame>
    </body>
    <flexcomp name="rope" type="grid" dim="1" count="2 1 1" spacing=".1 .1 .1" radius=".01">
      <edge equality="true"/>
    </flexcomp>
  </worldbody>
  <contact><pair geom1="box" geom2="tip"/><exclude body1="box" body2="arm"/></contact>
  <equality><joint joint1="hinge" joint2="slide"/><connect body1="tip" anchor="0 0 0"/></equality>
  <tendon>
    <spatial name="cord"><site site="hook"/><site site="top"/></spatial>
    <fixed name="gear"><joint joint="hinge" coef="2"/></fixed>
  </tendon>
  <actuator><position name="servo" joint="hinge" kp="3"/></actuator>
  <sensor><jointpos joint="hinge"/></sensor>
  <custom>
    <numeric name="n" data="1 2"/>
    <text name="t" data="ab"/>
    <tuple name="u"><element objtype="body" objname="arm" prm="1"/></tuple>
  </custom>
  <keyframe><key name="rest" ctrl="1"/></keyframe>
</mujoco>
"""


@pytest.fixture
def model():
    return supple.MjModel.from_xml_string(RICH)


def saved(model, folder):
    supple.mj_saveLastXML(str(folder / "saved.xml"), model)
    return supple.MjSpec.from_file(folder / "saved.xml").compile()


def test_an_edit_of_any_array_is_either_saved_or_refused(model, tmp_path):
    remade = ("bvh_", "oct_", "sameframe", "simple", "aabb", "rbound", "extrema", "names_map")
    remade += ("body_contype", "body_conaffinity", "body_margin", "mesh_thickness", "mesh_obb")
    outcomes = {"saved": 0, "refused": 0}
    for name in dir(model):
        array = getattr(model, name)
        if not isinstance(array, np.ndarray) or not array.size or not array.flags.writeable:
            continue
        if any(part in name for part in remade):
            continue
        edited = copy.copy(model)
        numbers = getattr(edited, name).reshape(-1)
        step = 0.125 if numbers.dtype.kind == "f" else 1
        numbers[-1] = not numbers[-1] if numbers.dtype == bool else numbers[-1] + step
        try:
            read_back = getattr(saved(edited, tmp_path), name).reshape(-1)
        except supple.FatalError as error:
            assert "cannot express" in str(error) or "none of its values" in str(error), name
            outcomes["refused"] += 1
            continue
        if name.endswith(("quat", "_axis", "_dir")):
            last = getattr(edited, name)[-1]
            last /= np.linalg.norm(last)
        assert read_back[-1] == pytest.approx(numbers[-1], abs=1e-6), name
        outcomes["saved"] += 1
    assert min(outcomes.values()) > 100


@pytest.mark.parametrize("dof", [6, 7])
def test_one_dof_of_a_ball_joint_is_refused_and_the_old_file_stays(model, tmp_path, dof):
    (tmp_path / "saved.xml").write_text("old")
    model.dof_damping[dof] = 5
    with pytest.raises(supple.FatalError, match=r"dof_damping\[7\], of joint 'ball'"):
        saved(model, tmp_path)
    assert (tmp_path / "saved.xml").read_text() == "old"

    model.dof_damping[6:9] = 5
    assert list(saved(model, tmp_path).dof_damping[5:10]) == [0, 5, 5, 5, 0]


def test_heights_that_would_be_rescaled_are_refused(model, tmp_path):
    model.hfield_data[model.hfield_data.argmax()] = 0.75
    with pytest.raises(supple.FatalError, match="hfield 'hill'"):
        saved(model, tmp_path)


def test_a_range_does_not_switch_its_limit_on(model, tmp_path):
    model.joint("slide").range = [-1, 1]
    model.joint("hinge").range = [-0.25, 0.5]
    model.actuator_ctrlrange[0] = [0, 1]
    again = saved(model, tmp_path)
    assert list(again.jnt_limited) == list(model.jnt_limited)
    assert not again.actuator_ctrllimited[0]
    np.testing.assert_allclose(again.jnt_range, model.jnt_range)


def test_materials_targets_and_the_start_of_a_free_body_are_saved(model, tmp_path):
    model.geom("box").matid = model.material("blue").id
    model.mat_texid[0, supple.mjtTextureRole.mjTEXROLE_RGB] = model.texture("flat").id
    model.cam_targetbodyid[0] = model.body("tip").id
    model.qpos0[:3] = [1, 2, 3]
    again = saved(model, tmp_path)
    for name in ("geom_matid", "mat_texid", "cam_targetbodyid", "qpos0"):
        np.testing.assert_allclose(getattr(again, name), getattr(model, name), atol=1e-12)


def test_rotations_need_not_be_of_unit_length(model, tmp_path):
    model.body("arm").quat = model.key_qpos[0, 3:7] = [0.707, 0.707, 0, 0]
    model.geom_surfacevel[model.geom("wedge").id] = [1, 2, 3, 4, 5, 6]
    again = saved(model, tmp_path)
    np.testing.assert_allclose(again.body("arm").quat, [0.5**0.5, 0.5**0.5, 0, 0], atol=1e-12)
    np.testing.assert_allclose(again.geom_surfacevel, model.geom_surfacevel)


def test_each_input_of_a_pid_keeps_its_range(tmp_path):
    pid = '<pid joint="hinge" kp="1" posrange="-1 1" velrange="-2 2"/>'
    text = RICH.replace('<position name="servo" joint="hinge" kp="3"/>', pid)
    model = supple.MjModel.from_xml_string(text)
    model.actuator_ctrlrange *= 3
    assert saved(model, tmp_path).actuator_ctrlrange.tolist() == [[-3, 3], [-6, 6]]


def test_what_set_const_derives_is_no_obstacle(model, tmp_path):
    supple.mj_setConst(model, supple.MjData(model))
    saved(model, tmp_path)
    model.body("tip").mass = 3
    supple.mj_setConst(model, supple.MjData(model))
    model.body("tip").mass = 4
    assert saved(model, tmp_path).body("tip").mass == 4
