import copy
import gc
import pickle

import mujoco
import numpy as np
import pytest
import supple
from models import EVERYTHING, TETRAHEDRON, differences

ARM = """
<mujoco>
  <compiler angle="radian"/>
  <asset><material name="red" rgba="1 0 0 1"/></asset>
  <worldbody>
    <body name="upper"><joint name="shoulder" range="-1 1"/><geom size="0.1" material="red"/>
      <body name="lower" pos="0.3 0 0"><joint name="elbow"/><geom name="hand" size="0.1"/></body>
    </body>
  </worldbody>
  <tendon><fixed name="bend"><joint joint="elbow" coef="1"/></fixed></tendon>
  <actuator><motor name="lift" joint="shoulder"/><motor name="pull" tendon="bend"/></actuator>
  <sensor><actuatorfrc actuator="pull"/></sensor>
  <keyframe><key name="bent" qpos="0.25 0.5" ctrl="1 2"/></keyframe>
</mujoco>"""


def build(engine):
    spec = engine.MjSpec()
    spec.option.timestep = 0.004
    spec.assets = {"tip.obj": TETRAHEDRON}
    spec.add_mesh(name="tip", file="tip.obj", scale=[0.1, 0.1, 0.1])
    spec.add_mesh(name="dome").make_hemisphere(3)
    soft = spec.add_default("soft", spec.default)
    soft.geom.solref = [0.1, 1]
    arm = spec.worldbody.add_body(name="arm", pos=[0, 0, 1], euler=[0, 30, 0])
    arm.add_joint(name="hinge", axis=[0, 1, 0], range=[-45, 45], damping=0.5, userdata=[1, 2])
    arm.add_geom(soft, size=[0.1, 0, 0]).friction[0] = 0.25
    frame = arm.add_frame(pos=[0.5, 0, 0], zaxis=[1, 0, 1])
    frame.add_geom(type=engine.mjtGeom.mjGEOM_MESH, meshname="tip")
    arm.add_site(name="end").set_frame(frame)
    spec.worldbody.add_site(name="hook", pos=[0, 0, 2])
    ball = spec.worldbody.add_body(name="ball", mass=2, inertia=[1, 1, 1], ipos=[0, 0, 0.1])
    ball.add_freejoint()
    rope = spec.add_tendon(name="rope")
    rope.wrap_site("hook"), rope.wrap_site("end")

    def actuator():
        return spec.add_actuator(trntype=engine.mjtTrn.mjTRN_JOINT, target="hinge")

    actuator().set_to_position(kp=9, kv=2, timeconst=0.1, inheritrange=True)
    actuator().set_to_velocity(3)
    actuator().set_to_cylinder(0.2, 1, 2)
    actuator().set_to_pid(4, ki=2, imax=3)
    actuator().set_to_dcmotor([0.1, 0.1], 2)
    sensor = engine.mjtSensor.mjSENS_FRAMEQUAT
    spec.add_sensor(type=sensor, objtype=engine.mjtObj.mjOBJ_SITE, objname="end")
    spec.add_numeric(name="numbers", data=[1, 2], size=2)
    return spec


def test_a_program_builds_what_it_does_in_mujoco():
    ours, theirs = build(supple).compile(), build(mujoco).compile()
    assert ours.names == theirs.names
    names = """body_quat body_mass body_ipos jnt_range jnt_user dof_damping geom_pos
        geom_solref geom_friction site_quat mesh_vertnum tendon_length0 actuator_gainprm
        actuator_biasprm actuator_dynprm actuator_dyntype actuator_ctrlrange sensor_dim
        numeric_data"""
    for name in names.split():
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-6, 1e-7, name)


def test_what_a_program_builds_can_be_saved_and_copied():
    spec = build(supple)
    model = spec.compile()
    assert differences(model, supple.MjModel.from_xml_string(spec.to_xml(), spec.assets)) == []
    assert differences(model, pickle.loads(pickle.dumps(spec)).compile()) == []


def test_a_copy_is_independent():
    spec = supple.MjSpec.from_string(EVERYTHING)
    model, twin = spec.compile(), copy.deepcopy(spec)
    spec.delete(spec.body("ball"))
    spec.default.geom.friction[0] = 5
    del spec
    gc.collect()
    assert differences(model, twin.compile(), 0) == []


def test_finding():
    spec = supple.MjSpec.from_string(ARM)
    upper, lower = spec.bodies[1:]
    assert spec.body("lower") is lower is upper.first_body() is spec.worldbody.find_child("lower")
    assert lower.parent is upper and upper.next_body(lower) is None and spec.geom("foot") is None
    assert [joint.name for joint in upper.find_all("joint")] == ["shoulder", "elbow"]
    assert spec.tendon("bend").path[0].target is spec.joint("elbow")
    path = spec.tendon("bend").path
    assert path[0] == spec.tendon("bend").path[0] != spec.joint("elbow") and path[0] in set(path)
    assert spec.sensors[0].get_data_size() == 1


def test_members_write_through_and_keep_the_spec_alive():
    spec = supple.MjSpec.from_string(ARM)
    spec.key("bent").qpos[1] = 3
    spec.material("red").textures[1] = "wood"
    assert list(spec.key("bent").qpos) == [0.25, 3] and spec.materials[0].textures[1] == "wood"
    position, option = spec.body("lower").pos, spec.option
    del spec
    gc.collect()
    assert list(position) == [0.3, 0, 0] and option.timestep == 0.002


@pytest.mark.parametrize("bad", [{"pos": [1, 2]}, {"type": 99}, {"sise": 1}, {"material": 3}])
def test_a_bad_value_adds_nothing(bad):
    spec = supple.MjSpec()
    with pytest.raises(TypeError, match=next(iter(bad))):
        spec.worldbody.add_geom(**bad)
    assert spec.geoms == []


def test_mistakes_of_a_program_are_reported():
    spec = supple.MjSpec.from_string(ARM)
    members = spec.add_tuple(name="group", objname=["hand"])
    with pytest.raises(ValueError, match=r"group.*equally long"):
        spec.compile()
    spec.delete(members)
    for element, message in [(members, "deleted"), (spec.worldbody, "world")]:
        with pytest.raises(ValueError, match=message):
            spec.delete(element)
    with pytest.raises(ValueError, match="repeated name"):
        spec.worldbody.add_body(name="upper")


def test_deleting_a_body_takes_what_refers_to_it():
    spec = supple.MjSpec.from_string(ARM)
    spec.delete(spec.body("lower"))
    model = spec.compile()
    assert (model.nbody, model.ntendon, model.nu, model.nsensor) == (2, 0, 1, 0)
    assert (list(model.key_qpos[0]), list(model.key_ctrl[0])) == ([0.25], [1])


def test_attaching_moves_the_child():
    parent, child = supple.MjSpec(), supple.MjSpec.from_string(ARM)
    hand = child.geom("hand")
    parent.worldbody.add_body().add_geom(size=[1]).parent.add_joint()
    parent.attach(child, prefix="left/", site=parent.worldbody.add_site(pos=[0, 0, 2]))
    hand.size[0] = 0.2
    assert child.geom("left/hand") is hand and len(child.joints) == 2
    with pytest.raises(ValueError, match="has been moved"):
        parent.attach(child, prefix="right/", frame=parent.worldbody.add_frame())
    del child
    model = parent.compile()
    assert model.bind(hand).size[0] == 0.2 and model.body("left/upper").pos[2] == 2
    assert list(model.joint("left/shoulder").range) == [-1, 1]
    assert list(model.key("left/bent").qpos) == [0, 0.25, 0.5]
    assert differences(model, supple.MjModel.from_xml_string(parent.to_xml())) == []


def test_a_copied_child_can_be_attached_again():
    parent, child = supple.MjSpec(), supple.MjSpec.from_string(ARM)
    parent.copy_during_attach = True
    for i in range(3):
        body = parent.worldbody.add_frame(pos=[i, 0, 0]).attach_body(child.body("lower"), f"{i}/")
        assert body.name == f"{i}/lower"
    assert (parent.compile().nu, child.compile().nu) == (3, 2)


def test_a_body_becomes_a_frame():
    spec = supple.MjSpec()
    body = spec.worldbody.add_body(pos=[1, 0, 0])
    body.add_geom(size=[1], pos=[0, 2, 0])
    body.to_frame()
    model = spec.compile()
    assert model.nbody == 1 and list(model.geom_pos[0]) == [1, 2, 0]


def test_recompiling_keeps_the_state():
    spec = supple.MjSpec.from_string(ARM)
    model = spec.compile()
    data = supple.MjData(model)
    data.time, data.qpos, data.qvel, data.ctrl = 3, [0.1, 0.2], [1, 2], [5, 6]
    spec.body("upper").add_joint(type=supple.mjtJoint.mjJNT_SLIDE, ref=0.7)
    spec.delete(spec.actuator("lift"))
    model, data = spec.recompile(model, data)
    assert (data.time, list(data.qpos), list(data.ctrl)) == (3, [0.1, 0.7, 0.2], [6])
    data.bind(spec.joints).qvel += 1
    assert list(data.qvel) == [2, 1, 3] and model.bind(spec.geoms).size.shape == (2, 3)
    with pytest.raises(ValueError, match="compile its spec again"):
        model.bind(spec.worldbody.add_site())


def test_plugins_and_flexes():
    spec = supple.MjSpec.from_string(ARM)
    spec.activate_plugin("mujoco.pid")
    instance = spec.add_plugin(name="gains", plugin_name="mujoco.pid", active=True)
    instance.config = {"kp": "7"}
    spec.actuator("lift").plugin = instance
    spec.worldbody.make_flex("cloth", "grid", 2, count=[3, 3, 1], pos=[0, 0, 1], equality=1)
    model = spec.compile()
    data = supple.MjData(model)
    data.ctrl[0] = 1
    supple.mj_forward(model, data)
    assert (data.actuator_force[0], model.nflexvert, model.neq) == (7, 9, 1)


def attach_with(policy, ours, theirs):
    parent, child = supple.MjSpec(), supple.MjSpec()
    parent.compiler.conflict = supple.mjtConflict[f"mjCONFLICT_{policy}"]
    for spec, options in (parent, ours), (child, theirs):
        for name, value in options.items():
            setattr(spec.option, name, value)
    parent.attach(child, frame=parent.worldbody.add_frame())
    return parent.option


def test_the_settings_of_an_attached_spec(capfd):
    ours = {"timestep": 0.005, "iterations": 150, "disableflags": 1}
    theirs = {"timestep": 0.001, "iterations": 120, "disableflags": 4, "density": 3}
    kept, merged = attach_with("WARNING", ours, theirs), attach_with("MERGE", ours, theirs)
    assert [getattr(kept, name) for name in theirs] == [0.005, 150, 1, 0]
    assert [getattr(merged, name) for name in theirs] == [0.001, 150, 5, 3]
    assert capfd.readouterr().err.count("is kept") == 2
    for policy, name in ("ERROR", "timestep"), ("MERGE", "density"):
        with pytest.raises(ValueError, match=name):
            attach_with(policy, ours | {"density": 1}, theirs)


@pytest.mark.parametrize("copies", [False, True])
def test_attached_files_of_one_name_stay_apart(copies):
    scene = supple.MjSpec()
    scene.copy_during_attach = copies
    xml = """<mujoco><asset><mesh file="part.obj"/></asset>
      <worldbody><body><geom type="mesh" mesh="part"/></body></worldbody></mujoco>"""
    for height in b"36":
        files = {"part.obj": TETRAHEDRON.replace(b"0 0 3", b"0 0 %c" % height)}
        part = supple.MjSpec.from_string(xml, assets=files)
        scene.attach(part, f"{height}/", frame=scene.worldbody.add_frame())
    for spec in scene, pickle.loads(pickle.dumps(scene)):
        assert spec.compile().body_mass[1:] == pytest.approx([1000, 2000])


@pytest.mark.parametrize(
    ("kind", "numbers"),
    [("RANGEFINDER", [0, 0, 0]), ("CONTACT", [1 << 10, 0, 1]), ("CONTACT", [1, 4, 1])],
)
def test_the_numbers_of_a_sensor_are_checked(kind, numbers):
    spec = supple.MjSpec()
    spec.worldbody.add_site(name="here")
    sensor = spec.add_sensor(objtype=supple.mjtObj.mjOBJ_SITE, objname="here", intprm=numbers)
    sensor.type = supple.mjtSensor[f"mjSENS_{kind}"]
    with pytest.raises(ValueError, match="intprm"):
        spec.compile()


def test_a_pair_takes_from_its_geoms_what_starts_with_nan():
    def compiled(engine):
        spec = engine.MjSpec.from_string("""<mujoco><worldbody>
          <geom name="a" size="1" margin=".1" gap=".03" friction=".3 .2 .1" solref=".1 2"/>
          <geom name="b" size="1" margin=".3" solimp=".5 .6 .1"/></worldbody></mujoco>""")
        pair = spec.add_pair(geomname1="a", geomname2="b", margin=np.nan, gap=np.nan)
        pair.friction[0] = pair.solref[0] = pair.solimp[0] = np.nan
        return spec.compile().pair(0)

    ours, theirs = compiled(supple), compiled(mujoco)
    for name in ["margin", "gap", "friction", "solref", "solimp"]:
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name))
