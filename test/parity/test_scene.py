"""Scenes, cameras and mouse handling against MuJoCo's."""

import mujoco
import numpy as np
import pytest
import supple

MODEL = """
<mujoco>
  <asset>
    <texture name="checks" type="2d" builtin="checker" width="8" height="8"/>
    <material name="red" texture="checks" texrepeat="3 5" texuniform="true" rgba="1 0 0 1"
              specular="0.2" emission="0.1"/>
    <mesh name="wedge" vertex="0 0 0  .3 0 0  0 .4 0  0 0 .2"/>
    <hfield name="hills" nrow="2" ncol="2" size=".5 .5 .1 .1" elevation="0 1 1 0"/>
  </asset>
  <worldbody>
    <light pos="0 1 3" dir="0 -.2 -1" cutoff="30"/>
    <light active="false"/>
    <camera name="lens" pos="0 0 3" sensorsize=".04 .03" focal=".05 .06" principal=".004 .002"
            resolution="40 30"/>
    <camera name="plan" pos="0 0 3" projection="orthographic" fovy="3" ipd=".2"/>
    <geom type="plane" size="2 3 1" material="red"/>
    <geom type="hfield" hfield="hills" pos="-1 1 0"/>
    <geom size=".1" pos="1 1 1" rgba="1 1 1 0"/>
    <geom size=".1" pos="1 0 2" group="4"/>
    <site name="hook" pos="0 0 2"/>
    <body name="torso" pos="0 0 .5" euler="10 20 30">
      <freejoint/>
      <geom type="box" size=".3 .2 .1" pos=".05 0 0" material="red" rgba="0 1 0 1"/>
      <site name="eye" type="cylinder" size=".02 .05"/>
      <body name="arm" pos=".5 0 .2">
        <joint axis="0 1 0"/>
        <geom type="capsule" size=".1 .2"/>
        <geom type="mesh" mesh="wedge" pos="0 .3 0"/>
      </body>
    </body>
    <body name="handle" pos="-1 -1 1" mocap="true"><geom type="ellipsoid" size=".1 .2 .3"/></body>
  </worldbody>
  <tendon><spatial width=".01"><site site="hook"/><site site="eye"/></spatial></tendon>
  <deformable>
    <skin inflate=".01" vertex="0 -1 1  1 -1 1  0 -1 2" face="0 1 2">
      <bone body="torso" bindpos="0 0 .5" bindquat="1 0 0 0" vertid="0 1" vertweight="1 .3"/>
      <bone body="arm" bindpos=".5 0 .7" bindquat="1 0 0 0" vertid="1 2" vertweight=".7 1"/>
    </skin>
  </deformable>
</mujoco>"""


class View:
    def __init__(self, engine):
        self.api = engine
        self.m = engine.MjModel.from_xml_string(MODEL)
        self.d = engine.MjData(self.m)
        self.d.qvel[:] = np.linspace(-1, 1, self.m.nv)
        engine.mj_forward(self.m, self.d)
        self.scene = engine.MjvScene(self.m, 200)
        self.options = engine.MjvOption()
        self.perturb = engine.MjvPerturb()
        self.camera = engine.MjvCamera()
        engine.mjv_defaultFreeCamera(self.m, self.camera)
        self.camera.azimuth, self.camera.elevation = 70, -25
        self.update()

    def update(self, categories=7):
        self.api.mjv_updateScene(
            self.m, self.d, self.options, self.perturb, self.camera, categories, self.scene
        )
        return self.scene.geoms[: self.scene.ngeom]


def agree(observe, tolerance=1e-5):
    """`observe` gives a list of arrays."""
    ours, theirs = observe(View(supple)), observe(View(mujoco))
    assert len(ours) == len(theirs) > 0
    for index, (a, b) in enumerate(zip(ours, theirs, strict=True)):
        np.testing.assert_allclose(a, b, atol=tolerance, rtol=tolerance, err_msg=f"item {index}")


def values(record, names=None):
    names = names.split() if names else [name for name in dir(record) if name[0] != "_"]
    return [np.array(getattr(record, name)) for name in names]


def test_enums_and_tables_match():
    for name in [
        "CatBit",
        "Mouse",
        "PertBit",
        "Camera",
        "Label",
        "Frame",
        "VisFlag",
        "RndFlag",
        "Stereo",
        "GridPos",
        "Font",
    ]:
        members = getattr(mujoco, "mjt" + name).__members__
        assert {k: int(v) for k, v in members.items()} == dict(
            getattr(supple, "mjt" + name).__members__
        )
    for name in ("mjVISSTRING", "mjRNDSTRING", "mjLABELSTRING", "mjFRAMESTRING", "mjMAXLINEPNT"):
        assert getattr(supple, name) == getattr(mujoco, name)


def test_every_function_and_class_exists():
    wanted = {name for name in dir(mujoco) if name.startswith(("mjv_", "mjr_", "Mjv", "Mjr"))}
    assert wanted - set(dir(supple)) == {"MjrVertexAttribute"}


@pytest.mark.parametrize("name", ["Camera", "Option", "Perturb", "Geom", "Light", "Figure"])
def test_defaults_match(name):
    ours, theirs = getattr(supple, "Mjv" + name)(), getattr(mujoco, "Mjv" + name)()
    for member in dir(theirs):
        if member[0] != "_" and member != "linergb":
            np.testing.assert_array_equal(getattr(ours, member), getattr(theirs, member), member)


@pytest.mark.parametrize("categories", [1, 2, 7])
@pytest.mark.parametrize(
    "flag", ["TEXTURE", "TRANSPARENT", "STATIC", "CONVEXHULL", "SKIN", "COM", "JOINT", "INERTIA"]
)
def test_the_same_shapes_are_listed(flag, categories):
    def observe(view):
        view.options.flags[getattr(mujoco.mjtVisFlag, "mjVIS_" + flag).value] ^= 1
        view.perturb.select = 2
        found = []
        for geom in view.update(categories):
            found += values(geom, "type category pos rgba segid")
            if geom.category != 4:
                found += values(geom, "objtype objid dataid matid texid emission specular")
            # The principal axes of meshes and inertias may come in another order.
            found.append(np.sort(geom.size))
        return [view.scene.ngeom, *found]

    agree(observe)


def test_lights_and_skins_match():
    def observe(view):
        lights = view.scene.lights[: view.scene.nlight]
        shared = "id pos dir type ambient diffuse specular headlight castshadow cutoff attenuation"
        return values(view.scene, "skinvert skinnormal") + [
            v for light in lights for v in values(light, shared)
        ]

    agree(observe)


@pytest.mark.parametrize(("kind", "index"), [(0, -1), (1, 2), (2, 0), (2, 1)])
def test_cameras_match(kind, index):
    def observe(view):
        view.camera.type, view.camera.trackbodyid, view.camera.fixedcamid = kind, index, index
        view.update()
        frame, frustum = np.zeros((4, 3)), np.zeros((3, 2), np.float32)
        view.api.mjv_cameraFrame(*frame, view.d, view.camera)
        view.api.mjv_cameraFrustum(*frustum, view.m, view.camera)
        eyes = [v for eye in view.scene.camera for v in values(eye)]
        return [frame, frustum, view.api.mjv_frustumHeight(view.scene), *eyes]

    agree(observe)


@pytest.mark.parametrize("action", range(1, 10))
def test_dragging_the_camera_matches(action):
    def observe(view):
        view.api.mjv_moveCamera(view.m, action, 0.1, -0.07, view.camera)
        return values(view.camera)

    agree(observe)


@pytest.mark.parametrize("action", range(1, 6))
def test_the_room_transform_matches(action):
    def observe(view):
        api, scene = view.api, view.scene
        scene.enabletransform, scene.scale = 1, 2
        scene.translate[:], scene.rotate[:] = [1, 2, 3], [0.5, 0.5, -0.5, 0.5]
        api.mjv_moveModel(view.m, action, 0.1, -0.07, [0, 0, 1], scene)
        pos, quat, eye = np.zeros((2, 3)), np.zeros((2, 4)), np.zeros((3, 3))
        api.mjv_room2model(pos[1], quat[1], [3, 1, 2], [0.6, 0, 0.8, 0], scene)
        api.mjv_cameraInModel(*eye, scene)
        # MuJoCo's way back scales the translation too, and so is not the inverse.
        if api is supple:
            api.mjv_model2room(pos[0], quat[0], pos[1], quat[1], scene)
            np.testing.assert_allclose([*pos[0], *quat[0]], [3, 1, 2, 0.6, 0, 0.8, 0], atol=1e-9)
        return [pos[1], quat[1], eye, *values(scene, "translate rotate scale")]

    agree(observe)


@pytest.mark.parametrize("body", [1, 2, 3])
@pytest.mark.parametrize("action", [1, 2, 3, 4, 6, 7])
def test_dragging_a_body_matches(action, body):
    def observe(view):
        api, m, d, perturb = view.api, view.m, view.d, view.perturb
        perturb.select, perturb.localpos = body, [0.1, 0, 0.05]
        api.mjv_initPerturb(m, d, view.scene, perturb)
        perturb.active = 2 if action <= 2 else 1
        api.mjv_movePerturb(m, d, action, 0.03, -0.05, view.scene, perturb)
        api.mjv_applyPerturbForce(m, d, perturb)
        api.mjv_applyPerturbPose(m, d, perturb, 1)
        return values(perturb, "refpos refselpos scale localmass") + values(
            d, "xfrc_applied qpos mocap_pos mocap_quat"
        )

    agree(observe, 1e-4)


def test_selection_matches():
    def observe(view):
        found = []
        for x, y in np.mgrid[0.2:0.8:24j, 0.1:0.9:24j].reshape(2, -1).T:
            point, ids = np.zeros(3), np.zeros((3, 1), np.int32)
            body = view.api.mjv_select(
                view.m, view.d, view.options, 1.3, x, y, view.scene, point, *ids
            )
            found.append([body, *ids.ravel(), *(point * (body >= 0))])
        assert {row[0] for row in found} == {-1, 0, 1, 2, 3}
        return found

    agree(observe, 1e-4)


def test_an_offset_moves_all_but_the_camera():
    def observe(view):
        view.options.offset = [1, -2, 3]
        places = [geom.pos.copy() for geom in view.update()]
        lights = [light.pos for light in view.scene.lights[: view.scene.nlight]]
        return [*places, *lights, view.scene.skinvert, view.scene.camera[0].pos]

    agree(observe)


@pytest.mark.parametrize("distance", [0.3, 30])
def test_an_orthographic_free_camera_zooms(distance):
    def observe(view):
        view.camera.orthographic = 1
        view.camera.distance, view.camera.lookat = distance, [3, 1, 0]
        view.update()
        view.api.mjv_moveCamera(view.m, mujoco.mjtMouse.mjMOUSE_MOVE_V.value, 0.1, 0.2, view.camera)
        return [*values(view.scene.camera[0]), view.camera.lookat]

    agree(observe)
