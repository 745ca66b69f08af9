"""After an edit of the model, nothing that follows from it is stale."""

import numpy as np
import pytest
import supple
from supple.batch import Batch

CORNERS = " ".join(f"{x} {y} {z}" for x in (-1, 1) for y in (-1.1, 1.1) for z in (-1.2, 1.2))
GEOMS = {
    "sphere": 'size=".1"',
    "capsule": 'size=".05 .05"',
    "ellipsoid": 'size=".12 .11 .1"',
    "cylinder": 'size=".1 .1"',
    "box": 'size=".1 .1 .1"',
    "mesh": 'mesh="small"',
}
FLOORS = {
    "plane": 'size="0 0 1"',
    "box": 'size="2 2 .1" pos="0 0 -.1"',
    "hfield": 'hfield="ground"',
}


def scene(shape, floor, paired=False):
    pair = '<contact><pair geom1="floor" geom2="thing"/></contact>' if paired else ""
    return supple.MjModel.from_xml_string(f"""<mujoco>
      <default><geom contype="{int(not paired)}" conaffinity="0"/></default>
      <asset>
        <mesh name="small" vertex="{CORNERS}" scale=".1 .1 .1"/>
        <mesh name="large" vertex="{CORNERS}" scale=".2 .2 .2"/>
        <hfield name="ground" nrow="3" ncol="3" size="1 1 .1 .1"/>
      </asset>
      <worldbody>
        <geom name="floor" type="{floor}" {FLOORS[floor]} conaffinity="{int(not paired)}"/>
        <body pos="0 0 .3"><freejoint/><geom name="thing" type="{shape}" {GEOMS[shape]}/></body>
      </worldbody>{pair}</mujoco>""")


def grow(model, how):
    """Doubles the thing, and gives the height at which it then rests."""
    if how == "mesh_vert":
        model.mesh_vert[:8] *= 2
    elif how == "geom_dataid":
        model.geom_dataid[1] = 1
    else:
        model.geom_size[1] *= 2
    return 0.2 if how == "geom_size" else 0.24


each_edit = pytest.mark.parametrize(
    ("shape", "how"),
    [(shape, "geom_size") for shape in GEOMS if shape != "mesh"]
    + [("mesh", "mesh_vert"), ("mesh", "geom_dataid")],
)


@each_edit
@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("paired", [False, True])
def test_a_grown_geom_rests_on_the_floor(shape, how, floor, paired):
    model = scene(shape, floor, paired)
    data = supple.MjData(model)
    supple.mj_step(model, data)  # which fills its caches
    height = grow(model, how)
    supple.mj_resetData(model, data)
    supple.mj_step(model, data, 250)
    assert data.qpos[2] == pytest.approx(height, abs=2e-3)
    assert abs(supple.mj_geomDistance(model, data, 0, 1, 0.01, None)) < 2e-3

    batch = Batch(model, 3)
    batch.step(nstep=250)
    assert batch.qpos[:, 2] == pytest.approx(data.qpos[2], abs=1e-6)


def ray_from_above(model, data, x):
    supple.mj_forward(model, data)
    start, down = np.array([x, 0, 1.0]), np.array([0, 0, -1.0])
    return 1 - supple.mj_ray(model, data, start, down, None, 1, -1, np.zeros(1, np.int32))


@each_edit
def test_rays_hit_a_grown_geom(shape, how):
    model = scene(shape, "plane")
    data = supple.MjData(model)
    supple.mj_setConst(model, data)
    grow(model, how)
    if how == "mesh_vert":
        supple.mj_setConst(model, data)
    data.qpos[3:] = 1, 0, 1, 0  # its length lies along x
    assert ray_from_above(model, data, 0.195) > 0.29


def test_a_grown_height_field_holds_and_is_seen():
    model = scene("box", "hfield")
    data = supple.MjData(model)
    supple.mj_step(model, data)
    model.hfield_size[0] = 3, 3, 0.15, 0.1
    model.hfield_data[:] = 1
    data.qpos[0] = 2.5
    supple.mj_step(model, data, 250)
    assert data.qpos[2] == pytest.approx(0.25, abs=2e-3)
    assert ray_from_above(model, data, -2.5) == pytest.approx(0.15)


def test_set_const_follows_one_moved_vertex():
    model = scene("mesh", "plane")
    data = supple.MjData(model)
    for vertex in range(8):
        supple.mj_setConst(model, data)
        model.mesh_vert[vertex] *= 1.5
        supple.mj_setConst(model, data)
        supple.mj_forward(model, data)
        corner = data.geom_xmat[1].reshape(3, 3) @ model.mesh_vert[vertex]
        start = data.geom_xpos[1] + 1.1 * corner
        assert supple.mj_rayMesh(model, data, 1, start, -corner) == pytest.approx(0.1, abs=1e-5)


DERIVED = """geom_size geom_aabb geom_rbound geom_fluid bvh_aabb mesh_polynormal mesh_extrema
    mesh_graph body_contype body_conaffinity body_margin body_sameframe geom_sameframe
    site_sameframe tree_sleep_policy"""
EDITED = """geom_size geom_pos geom_quat geom_contype geom_conaffinity geom_margin geom_gap site_pos
    body_ipos mesh_vert hfield_size tendon_stiffness"""


def everything(x):
    """The model as it is written, for x = 0 or 1."""
    rock = np.random.default_rng(0).normal(size=(300, 3)) * [1, 2, 3]
    scale = f"{0.25 * 2**x} " * 3
    return supple.MjModel.from_xml_string(f"""<mujoco>
      <asset>
        <mesh name="rock" vertex="{" ".join(map(str, rock.ravel()))}" scale="{scale}"/>
        <hfield name="ground" nrow="3" ncol="3" size="{1 + x} 1 {1 + x} .1"/>
      </asset>
      <worldbody>
        <geom type="hfield" hfield="ground"/>
        <body simple="false"><freejoint/><site name="a" pos="0 {x} 0"/>
          <inertial pos="{x} 0 0" mass="1" diaginertia="1 1 1"/>
          <geom type="mesh" mesh="rock" margin="{0.1 * x}" gap="{0.2 * x}"/>
          <geom type="ellipsoid" size=".1 .2 {0.3 + x}" fluidshape="ellipsoid" contype="{1 + x}"/>
          <geom type="cylinder" size=".1 {1 + x}" euler="{30 * x} 0 0" conaffinity="{4 * x}"/>
          <geom type="capsule" size="{1 + x} 1" pos="{x} 0 0"/>
        </body>
        <body pos="0 0 9"><freejoint/><geom size="1"/><site name="b"/></body>
      </worldbody>
      <tendon><spatial stiffness="{x}"><site site="a"/><site site="b"/></spatial></tendon>
      </mujoco>""")


@pytest.mark.parametrize("start", [0, 1])
def test_set_const_gives_what_the_compiler_would(start):
    model, goal = everything(start), everything(1 - start)
    batch = Batch(model, 3)
    for name in EDITED.split():
        batch.expand(name)[1] = getattr(goal, name)
        getattr(model, name)[:] = getattr(goal, name)
    supple.mj_setConst(model, supple.MjData(model))
    batch.set_const()
    unedited = everything(start)
    for name in DERIVED.split():
        assert getattr(model, name) == pytest.approx(getattr(goal, name), abs=1e-6), name
        assert np.array_equal(batch.expand(name)[1], getattr(model, name)), name
        assert np.array_equal(batch.expand(name)[2], getattr(unedited, name)), name


def test_set_const_leaves_mocap_poses():
    model = supple.MjModel.from_xml_string(
        """<mujoco><worldbody><body mocap="true" pos="0 0 1"><geom size="1"/></body>
        </worldbody></mujoco>"""
    )
    data, center = supple.MjData(model), model.stat.center.copy()
    data.mocap_pos[0], data.mocap_quat[0] = (1, 2, 3), (0, 1, 0, 0)
    supple.mj_setConst(model, data)
    assert data.mocap_pos.tolist() == [[1, 2, 3]] and data.mocap_quat.tolist() == [[0, 1, 0, 0]]
    assert np.array_equal(model.stat.center, center)


def frames():
    """A geom and a site with each flag, on bodies with each of theirs."""
    poses = ["", 'pos=".1 0 0"', 'pos="0 .1 0" euler="0 0 30"', 'euler="0 0 30"', 'euler="9 0 0"']
    parts = "".join(f'<geom type="box" size=".05 .06 .07" {p}/><site {p}/>' for p in poses)
    bodies = "".join(
        f"""<body pos="{i} 0 .06" euler="5 10 15" simple="false"><freejoint/>{parts}
          <inertial {pose} mass="1" diaginertia=".01 .01 .01"/></body>"""
        for i, pose in enumerate(['pos="0 0 0"', *poses[1:3]])
    )
    return supple.MjModel.from_xml_string(
        f'<mujoco><worldbody><geom type="plane" size="0 0 1"/>{bodies}</worldbody></mujoco>'
    )


POSES = "xipos ximat geom_xpos geom_xmat site_xpos site_xmat"


def turn(model, random):
    for quats in (model.body_iquat, model.geom_quat, model.site_quat):
        quats[1:] += random.normal(0, 0.05, quats[1:].shape)
        quats /= np.linalg.norm(quats, axis=1, keepdims=True)


def test_a_flagged_frame_ignores_edits_until_set_const():
    model, random = frames(), np.random.default_rng(0)
    assert set(model.geom_sameframe) == set(model.site_sameframe) == set(range(5))
    data = supple.MjData(model)
    turn(model, random)
    for positions in (model.body_ipos, model.geom_pos, model.site_pos):
        positions[1:] += 0.01
    for remade in (False, True):
        supple.mj_forward(model, data)
        for kind in ("geom", "site"):
            pos, quat, body, flag = (
                getattr(model, f"{kind}_{name}") for name in ("pos", "quat", "bodyid", "sameframe")
            )
            assert flag[1:].any() != remade
            for i in range(len(pos)):
                xpos, xmat = np.zeros(3), np.zeros(9)
                supple.mj_local2Global(data, xpos, xmat, pos[i], quat[i], body[i], flag[i])
                assert getattr(data, f"{kind}_xpos")[i] == pytest.approx(xpos)
                assert getattr(data, f"{kind}_xmat")[i] == pytest.approx(xmat)
        assert np.array_equal(data.xipos[1], data.xpos[1]) != remade
        supple.mj_setConst(model, data)


@pytest.mark.parametrize("field", ["body_ipos", "geom_pos", "site_pos"])
@pytest.mark.parametrize("turned", [False, True])
def test_lanes_follow_each_worlds_flags(field, turned):
    model, random = frames(), np.random.default_rng(1)
    if turned:
        turn(model, random)
    batch = Batch(model, 5)
    outputs = {name: getattr(batch, name) for name in POSES.split()}
    values = batch.expand(field)
    values[1:, 1:] += random.normal(0, 0.01, values[1:, 1:].shape)
    for remade in (False, True):
        if remade:
            batch.set_const([0, 1, 2])
        batch.reset()
        batch.step(nstep=20)
        assert batch.nlane > 1
        for world in range(5):
            own = batch.get_model(world)
            data = supple.MjData(own)
            supple.mj_step(own, data, 20)
            assert batch.qpos[world] == pytest.approx(data.qpos, abs=1e-6)
            for name, output in outputs.items():
                assert output[world] == pytest.approx(getattr(data, name), abs=1e-6), name
