"""Batch.render, and Renderer without OpenGL."""

import copy

import numpy as np
import pytest
import supple as sp
from supple.batch import Batch

KINDS = ("rgb", "depth", "segmentation")
GEOM = int(sp.mjtObj.mjOBJ_GEOM)
ASSETS = """
  <mesh name="gem" vertex="-.2 -.1 0  .2 -.1 0  0 .25 0  0 0 .3  .05 0 -.2"/>
  <hfield name="hills" nrow="9" ncol="7" size=".7 .6 .25 .05"/>
  <texture type="skybox" builtin="gradient" rgb1=".3 .5 .9" rgb2=".9 .6 .2" width="16"/>
  <texture name="flat" type="2d" width="64" height="64" builtin="flat"/>
  <texture name="cube" type="cube" width="32" builtin="gradient" rgb1="1 0 0" rgb2="0 1 1"/>
  <material name="flat" texture="flat" texrepeat="2 1"/>
  <material name="even" texture="flat" texrepeat="3 2" texuniform="true"/>
  <material name="cube" texture="cube"/>
  <material name="mirror" reflectance=".5" rgba=".2 .2 .2 1"/>"""
SHAPES = {
    "sphere": 'size=".2"',
    "ellipsoid": 'size=".25 .15 .1"',
    "capsule": 'size=".1 .2"',
    "cylinder": 'size=".15 .2"',
    "box": 'size=".2 .15 .1"',
    "mesh": 'mesh="gem"',
}
ASLANT = 'pos="0 -1.6 1.3" xyaxes="1 0 0 0 .6 .8"'


def model_of(world, camera=ASLANT, more=""):
    model = sp.MjModel.from_xml_string(f"""<mujoco>
      <statistic extent="2"/><visual><quality offsamples="0"/></visual><asset>{ASSETS}</asset>
      <worldbody><camera name="eye" {camera}/>{world}</worldbody>{more}</mujoco>""")
    model.hfield_data[:] = np.random.default_rng(0).random(model.nhfielddata)
    # No turn or flip of this image is the same.
    v, u = np.mgrid[0:1:64j, 0:1:64j]
    start = model.tex_adr[model.texture("flat").id]
    image = np.dstack([255 * u, 255 * v, 255 * ((u < 0.5) & (v < 0.25))])
    model.tex_data[start : start + image.size] = image.ravel()
    return model


def heap(camera=ASLANT):
    bodies = "".join(
        f'<body pos="{0.3 * i - 0.75} 0 .5"><freejoint/><geom type="{shape}" {size}/></body>'
        for i, (shape, size) in enumerate(SHAPES.items())
    )
    ground = """<geom type="plane" size="3 3 .1" pos="0 0 -.1"/><light pos="1 -1 3"/>
      <geom type="hfield" hfield="hills" euler="0 0 20"/>"""
    return model_of(ground + bodies, camera)


def scattered(model, worlds, seed=0, **options):
    batch, random = Batch(model, worlds, **options), np.random.default_rng(seed)
    poses = random.normal(size=(worlds, model.nq // 7, 7))
    poses[..., :3] = random.uniform([-0.8, -0.6, 0], [0.8, 0.6, 0.6], poses[..., :3].shape)
    poses[..., 3:] /= np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True)
    batch.qpos = poses.reshape(worlds, -1)
    return batch


def forwarded(batch, world):
    model = batch.get_model(world)
    data = batch.get_data(world, sp.MjData(model))
    sp.mj_forward(model, data)
    return model, data


def rendered(model, data, size, shadows=False, reflections=False):
    """By Renderer, a picture of each kind."""
    with sp.Renderer(model, *size) as renderer:
        renderer.scene.flags[sp.mjtRndFlag.mjRND_SHADOW] = shadows
        renderer.scene.flags[sp.mjtRndFlag.mjRND_REFLECTION] = reflections
        renderer.update_scene(data, "eye")
        pictures = {"rgb": renderer.render()}
        for kind in KINDS[1:]:
            getattr(renderer, f"enable_{kind}_rendering")()
            pictures[kind] = renderer.render()
        return pictures


def share_alike(kind, ours, theirs):
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    if kind == "depth":
        return np.isclose(ours, theirs, rtol=0.01).mean()
    return (np.abs(ours.astype(int) - theirs).max(axis=-1) <= 20 * (kind == "rgb")).mean()


def assert_as_opengl(model, least=0.97, size=(60, 80), **effects):
    batch = Batch(model, 1)
    pictures = batch.render("eye", *size, KINDS, **effects)
    theirs = rendered(*forwarded(batch, 0), size, **effects)
    for kind, ours in zip(KINDS, pictures, strict=True):
        assert share_alike(kind, ours[0], theirs[kind]) > least, kind
    return pictures


@pytest.mark.parametrize("seed", range(6))
def test_depth_and_geoms_are_those_of_mj_ray(seed):
    random = np.random.default_rng(seed)
    height, width = random.integers(17, 40, 2)
    batch = scattered(heap(), 3, seed)
    batch.expand("cam_fovy")[:, 0] = random.uniform(30, 90, 3)
    batch.expand("cam_pos")[:, 0] += random.uniform(-0.3, 0.3, (3, 3))
    batch.expand("hfield_data")[1:] = random.random((2, batch.model.nhfielddata))
    batch.expand("geom_size")[:, 2:7] *= random.uniform(0.5, 1.5, (3, 5, 3))
    depth, labels = batch.render("eye", height, width, ("depth", "segmentation"))
    for world in range(3):
        model, data = forwarded(batch, world)
        far = model.vis.map.zfar * model.stat.extent
        sp.mj_setConst(model, sp.MjData(model))  # for the bounds of the geoms
        sp.mj_forward(model, data)
        pitch = 2 * np.tan(np.radians(model.cam_fovy[0]) / 2) / height
        geom, wrong = np.zeros(1, np.int32), 0
        for row, column in np.ndindex(height, width):
            local = [(column + 0.5 - width / 2) * pitch, (height / 2 - row - 0.5) * pitch, -1]
            direction = data.cam_xmat[0].reshape(3, 3) @ local
            t = sp.mj_ray(model, data, data.cam_xpos[0], direction, None, 1, -1, geom)
            expected = t if t >= 0 else far
            wrong += labels[world, row, column, 0] != geom[0] or not np.isclose(
                depth[world, row, column], expected, rtol=1e-4
            )
        assert wrong <= 1  # in floats, a ray may pass an outline on its other side
        assert len(np.unique(labels[world, ..., 0])) > 3


@pytest.mark.parametrize("material", ["flat", "even", "cube"])
@pytest.mark.parametrize("shape", [*SHAPES, "hfield", "plane", "endless"])
def test_textures_lie_as_with_opengl(shape, material):
    others = {"hfield": 'hfield="hills"', "plane": 'size=".3 .2 .01"', "endless": 'size="0 0 .1"'}
    kind = "plane" if shape == "endless" else shape
    geom = f'<geom type="{kind}" {(SHAPES | others)[shape]} material="{material}" euler="9 9 50"/>'
    assert_as_opengl(model_of(geom, f'{ASLANT} fovy="14"'), 0.93)


@pytest.mark.parametrize(
    "lens",
    [
        'fovy="70"',
        'projection="orthographic" fovy="1.5"',
        'resolution="80 60" sensorsize="4 3" focalpixel="70 90" principalpixel="9 -6"',
    ],
)
def test_lenses_are_those_of_opengl(lens):
    assert_as_opengl(heap(f"{ASLANT} {lens}"), 0.94)


@pytest.mark.parametrize("light", ['type="directional"', 'cutoff="80" exponent="2"'])
def test_shadows_and_reflections_come_on_request(light):
    model = model_of(f"""<light pos="-1 0 2" dir="1 0 -2" {light}/>
      <geom type="plane" size="2 2 .05" material="mirror" rgba=".6 .6 .6 1"/>
      <geom type="box" size=".2 .2 .1" pos="0 0 .4" rgba="1 0 0 1"/>""")
    plain = assert_as_opengl(model)[0]
    for effect in ("shadows", "reflections"):
        assert share_alike("rgb", assert_as_opengl(model, **{effect: True})[0], plain) < 0.99


def test_what_is_see_through_is_blended_but_has_depth():
    model = model_of("""<geom type="box" size=".5 .5 .1" rgba="1 0 0 1"/>
      <geom size=".3" pos="0 -.4 .4" rgba="0 1 0 .4"/>
      <geom size=".15" pos="0 -.8 .7" rgba="0 0 1 .5"/>""")
    assert assert_as_opengl(model)[2][0, 30, 40].tolist() == [2, GEOM]


@pytest.mark.parametrize(("count", "dim"), [("9 1 1", 1), ("6 6 1", 2), ("4 4 3", 3)])
def test_flexes_are_drawn_as_they_lie(count, dim):
    model = model_of(f"""<flexcomp name="soft" type="grid" count="{count}" dim="{dim}"
      spacing=".15 .15 .15" radius=".03" rgba="1 .5 0 1"><edge equality="true"/></flexcomp>""")
    batch = Batch(model, 3, 1)
    batch.qpos[1:] += np.random.default_rng(0).normal([[0.1], [-0.1]], 0.02, (2, model.nq))
    for world, ours in enumerate(batch.render("eye", 60, 80, "depth")):
        theirs = rendered(*forwarded(batch, world), (60, 80))["depth"]
        assert share_alike("depth", ours, theirs) > 0.995
    assert [0, sp.mjtObj.mjOBJ_FLEX] in assert_as_opengl(model)[2].reshape(-1, 2).tolist()


def test_a_mesh_shows_the_colors_of_its_file():
    ply = b"""ply\nformat ascii 1.0\nelement vertex 4
      property float x\nproperty float y\nproperty float z
      property uchar red\nproperty uchar green\nproperty uchar blue
      element face 4\nproperty list uchar int vertex_indices\nend_header
      -.6 -.5 0 255 0 0\n.6 -.5 0 0 255 0\n0 .6 0 0 0 255\n0 0 .6 255 255 0
      3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n""".replace(b"      ", b"")
    xml = f"""<mujoco><visual><quality offsamples="0"/></visual><asset><mesh file="a.ply"/></asset>
      <worldbody><camera name="eye" {ASLANT}/><geom type="mesh" mesh="a"/></worldbody></mujoco>"""
    rgb = assert_as_opengl(sp.MjModel.from_xml_string(xml, {"a.ply": ply}), 0.99)[0]
    assert np.ptp(rgb, axis=-1).max() > 80


def test_no_ray_slips_between_triangles():
    """Looking straight down, many pass exactly through edges and corners."""
    model = model_of('<geom type="hfield" hfield="hills"/>', 'pos="0 0 40" fovy="1.5"')
    model.hfield_data[:] = 0.5
    assert (Batch(model, 1).render("eye", 501, 501, "segmentation")[..., 0] == 0).all()


def test_skins_and_tendons_are_drawn():
    world = """<site name="a" pos="-.6 0 .4" group="4"/><body name="bone" pos=".1 0 0">
      <site name="b" pos=".5 0 .4" group="4"/></body>"""
    more = """<tendon><spatial width=".04"><site site="a"/><site site="b"/></spatial></tendon>
      <deformable><skin vertex="-.4 -.4 0 .4 -.4 0 0 .4 0" face="0 1 2" rgba="0 1 0 1">
        <bone body="bone" bindpos="0 0 0" bindquat="1 0 0 0" vertid="0 1 2" vertweight="1 1 1"/>
      </skin></deformable>"""
    types = set(assert_as_opengl(model_of(world, more=more))[2][..., 1].ravel())
    assert types == {-1, int(sp.mjtObj.mjOBJ_SKIN), int(sp.mjtObj.mjOBJ_TENDON)}


def brown_conrady(direction, k):
    x, y = direction[:2] / direction[2]
    q = x * x + y * y
    s = np.polyval([k[4], k[1], k[0], 1], q) / np.polyval([k[7], k[6], k[5], 1], q)
    return (
        s * x + 2 * k[2] * x * y + k[3] * (q + 2 * x * x),
        s * y + 2 * k[3] * x * y + k[2] * (q + 2 * y * y),
    )


def kannala_brandt(direction, k):
    angle = np.arccos(direction[2])
    radius = angle * np.polyval([*k[3::-1], 1], angle**2)
    return direction[:2] * radius / np.sin(angle)


@pytest.mark.parametrize(
    ("projection", "k", "project", "widest", "focal"),
    [
        ("perspective", [-0.2, 0.08, 0.01, -0.02, 0.01, 0.1, 0.02, 0.003], brown_conrady, 40, 200),
        ("fisheye", [0, 0, 0, 0], kannala_brandt, 110, 90),
        ("fisheye", [-0.05, 0.01, -0.002, 0.0003], kannala_brandt, 110, 90),
    ],
)
def test_a_distorted_lens_puts_points_where_opencv_does(projection, k, project, widest, focal):
    polar, azimuth = np.radians(np.linspace(5, widest, 12)), 2.4 * np.arange(12)
    directions = np.array([np.cos(azimuth), np.sin(azimuth), 1 / np.tan(polar)]) * np.sin(polar)
    balls = "".join(f'<geom size=".03" pos="{x} {-y} {-z}"/>' for x, y, z in directions.T)
    lens = f"""projection="{projection}" distortion="{" ".join(map(str, k))}" resolution="400 380"
      sensorsize="4 3.8" focalpixel="{focal} {focal + 5}" principalpixel="7 -4" """
    batch = Batch(model_of(balls, lens), 1)
    (depth,), (labels,) = batch.render("eye", 380, 400, ("depth", "segmentation"))
    for ball, direction in enumerate(directions.T):
        rows, columns = np.nonzero(labels[..., 0] == ball)
        x, y = project(direction, k)
        assert columns.mean() == pytest.approx(399 / 2 - 7 + focal * x, abs=0.4)
        assert rows.mean() == pytest.approx(379 / 2 + 4 + (focal + 5) * y, abs=0.4)
        assert depth[rows, columns].mean() == pytest.approx(direction[2], abs=0.03)


@pytest.mark.parametrize("lens", ['projection="fisheye"', 'distortion="-.1"'])
def test_outside_its_circle_a_lens_shows_nothing(lens):
    batch = Batch(model_of("", f'{lens} fovy="150"'), 1)
    (rgb,), (labels,) = batch.render("eye", 32, 32, ("rgb", "segmentation"))
    assert rgb[16, 16].any()
    assert not rgb[[0, 0, -1, -1], [0, -1, 0, -1]].any()
    assert (labels == -1).all()


@pytest.mark.parametrize(
    "field",
    [
        "geom_rgba",
        "mat_rgba",
        "mat_texrepeat",
        "light_pos",
        "light_diffuse",
        "cam_pos",
        "cam_fovy",
        "cam_distortion",
        "hfield_data",
        "hfield_size",
        "tex_data",
        "mesh_vert",
    ],
)
def test_each_world_is_drawn_with_its_own_model(field):
    model = heap()
    model.geom_matid[1] = model.material("flat").id
    model.cam_distortion[0, 0] = 0.3
    batch = Batch(model, 4, 2)
    before = batch.render("eye", 40, 40)
    values = batch.expand(field)
    values[1::2] = values[1::2] * 0.6
    after = batch.render("eye", 40, 40)
    np.testing.assert_array_equal(after[::2], before[::2])
    assert (after[1] != before[1]).any()
    alone = Batch(batch.get_model(1), 1).render("eye", 40, 40)[0]
    np.testing.assert_array_equal(after[1::2], [alone, alone])


def test_models_that_are_set_again_are_drawn_anew():
    first = heap()
    second = copy.copy(first)
    second.hfield_data[:] = 0
    batch = Batch(first, 2)
    rough, flat = (Batch(m, 1).render("eye", 24, 24, "depth")[0] for m in (first, second))
    batch.set_models([first, second])
    np.testing.assert_array_equal(batch.render("eye", 24, 24, "depth"), [rough, flat])
    first.hfield_data[:] = 0
    batch.set_models([first, second])
    np.testing.assert_array_equal(batch.render("eye", 24, 24, "depth"), [flat, flat])


def test_threads_ids_and_other_kinds_change_no_picture():
    one, several = (scattered(heap(), 7, nthread=count) for count in (1, 3))
    together = several.render("eye", 19, 22, KINDS, ids=[5, 0, 2])
    for kind, pictures in zip(KINDS, together, strict=True):
        out = np.zeros((7, *pictures.shape[1:]), pictures.dtype)
        assert one.render(0, 19, 22, kind, out=out) is out
        np.testing.assert_array_equal(pictures, out[[5, 0, 2]])
    assert one.render(0, 4, 4, ids=[]).shape == (0, 4, 4, 3)


@pytest.mark.parametrize("persistent", [False, True])
def test_drawing_changes_no_step(persistent):
    drawn, left = (scattered(heap(), 3, persistent=persistent) for _ in range(2))
    for _ in range(5):
        drawn.render("eye", 8, 8)
        drawn.step()
        left.step()
    np.testing.assert_array_equal(drawn.state, left.state)


def test_groups_and_options_choose_what_is_shown():
    model = model_of("""<geom size=".1" pos="-.4 0 0"/><geom size=".1" pos=".4 0 0" group="3"/>
      <site size=".1"/>""")
    batch = Batch(model, 1)

    def seen(**options):
        labels = batch.render("eye", 30, 40, "segmentation", **options).reshape(-1, 2)
        return set(map(tuple, labels.tolist())) - {(-1, -1)}

    site = 0, int(sp.mjtObj.mjOBJ_SITE)
    assert seen() == {(0, GEOM)}
    assert seen(geomgroup=[0, 0, 0, 1, 0, 0]) == {(1, GEOM)}
    assert seen(scene_option=sp.MjvOption()) == {(0, GEOM), site}
    assert seen(scene_option=sp.MjvOption(), geomgroup=[0] * 6) == {site}


def test_a_tracking_camera_follows_the_body_of_each_world():
    batch = scattered(model_of('<body><freejoint/><geom size=".1"/></body>'), 3)
    camera = sp.MjvCamera()
    camera.type, camera.trackbodyid, camera.distance = sp.mjtCamera.mjCAMERA_TRACKING, 1, 1.5
    np.testing.assert_allclose(batch.render(camera, 9, 9, "depth")[:, 4, 4], 1.4, rtol=1e-5)


def test_a_body_that_is_nowhere_is_left_out():
    batch = Batch(heap(), 2)
    batch.qpos[1, :3] = np.nan
    whole, broken = batch.render("eye", 30, 40, "segmentation")[..., 0]
    assert set(broken.ravel()) == set(whole.ravel()) - {2}


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("ear", 4, 4), {}, "no camera 'ear'"),
        ((1, 4, 4), {}, "no camera 1"),
        ((0, 0, 4), {}, "4 pixels wide and 0 high"),
        ((0, 4, 4, "color"), {}, "kind must be one of"),
        ((0, 4, 4, ("rgb", "rgb")), {}, "listed once"),
        ((0, 4, 4), {"out": np.zeros((1, 4, 4, 3))}, "uint8 array"),
        ((0, 4, 4), {"geomgroup": [1]}, "6 entries"),
    ],
)
def test_bad_arguments_are_named(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        Batch(model_of(""), 1).render(*arguments, **options)


def test_without_opengl_a_renderer_casts_rays(monkeypatch):
    model, data = forwarded(scattered(heap(), 1), 0)
    model.vis.quality.offsamples = 4
    theirs = rendered(model, data, (60, 80), shadows=True)
    monkeypatch.setenv("MUJOCO_GL", "")
    monkeypatch.setattr("supple.gl_context._candidates", lambda: ())
    for kind, ours in rendered(model, data, (60, 80), shadows=True).items():
        assert share_alike(kind, ours, theirs[kind]) > 0.94, kind


@pytest.mark.parametrize(
    "shape", ["ARROW", "ARROW1", "ARROW2", "TRIANGLE", "DISC", "LINE", "LINEBOX"]
)
def test_without_opengl_a_renderer_draws_the_shapes_that_were_added(shape, monkeypatch):
    model, data = forwarded(Batch(model_of(""), 1), 0)
    sizes = {"LINE": [3, 3, 0.5], "DISC": [0.4, 0.2, 0], "TRIANGLE": [0.5, 0.4, 1]}
    size = sizes.get(shape, [0.1, 0.1, 0.6])

    def covered():
        with sp.Renderer(model, 120, 160) as renderer:
            renderer.update_scene(data, "eye")
            scene, kind = renderer.scene, getattr(sp.mjtGeom, f"mjGEOM_{shape}")
            scene.flags[sp.mjtRndFlag.mjRND_SKYBOX] = False
            sp.mjv_initGeom(scene.geoms[0], kind, size, [0, 0, 0], np.eye(3).ravel(), [1, 0, 0, 1])
            scene.ngeom = 1
            picture = renderer.render()
        with pytest.raises(RuntimeError, match="closed"):
            renderer.render()
        rows, columns = np.nonzero(picture[..., 0])
        return rows.min(), rows.max(), columns.min(), columns.max()

    theirs = covered()
    monkeypatch.setenv("MUJOCO_GL", "disable")
    np.testing.assert_allclose(covered(), theirs, atol=2)
