"""Images against geometry."""

import copy
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import supple as sp
import supple.egl

MODELS = Path(__file__).parents[2] / "model"
Effect, Shape = sp.mjtRndFlag, sp.mjtGeom
SOLIDS = """
  <geom type="plane" size="0 0 1" pos="0 0 -.3"/>
  <geom size=".2" pos="-.7 .4 0"/>
  <geom type="capsule" size=".1 .2" pos="0 .4 0" euler="60 30 0"/>
  <geom type="ellipsoid" size=".25 .15 .1" pos=".7 .4 0" euler="20 0 40" rgba="1 0 0 .3"/>
  <geom type="cylinder" size=".15 .1" pos="-.7 -.4 0" euler="40 0 0"/>
  <geom type="box" size=".2 .1 .15" pos="-.2 -.3 0" euler="10 20 30"/>
  <geom type="mesh" mesh="wedge" pos=".1 -.6 0"/>
  <geom type="hfield" hfield="hills" pos=".8 -.4 0"/>"""
ASSETS = """
  <mesh name="wedge" vertex="0 0 0  .3 0 0  0 .4 0  0 0 .2"/>
  <hfield name="hills" nrow="3" ncol="3" size=".2 .25 .15 .1" elevation="0 1 0 2 4 1 0 2 3"/>
  <texture name="blue" type="2d" builtin="flat" rgb1="0 0 1" width="4" height="4"/>
  <material name="blue" texture="blue"/>
  <material name="mirror" rgba="0 0 0 1" specular="0" reflectance=".5"/>"""


def world(contents, camera='pos="0 0 3"', light="1 1 1", assets=""):
    """Lit evenly, so that a pixel has the color of its geom."""
    m = sp.MjModel.from_xml_string(f"""
      <mujoco>
        <visual>
          <headlight ambient="{light}" diffuse="0 0 0" specular="0 0 0"/>
          <quality numslices="96" numstacks="48" shadowsize="512"/>
        </visual>
        <statistic extent="2"/>
        <asset>{ASSETS}{assets}</asset>
        <worldbody><camera name="eye" {camera}/>{contents}</worldbody>
      </mujoco>""")
    d = sp.MjData(m)
    sp.mj_forward(m, d)
    return m, d


def picture(m, d, size=64, **effects):
    with sp.Renderer(m, size, size) as renderer:
        renderer.update_scene(d, "eye")
        for name, on in effects.items():
            renderer.scene.flags[getattr(Effect, "mjRND_" + name.upper())] = on
        image = renderer.render()
        assert sp.mjr_getError() == 0
        return image


def at(image, x, y):
    """The pixel that shows a point of the plane z = 0, for the default camera."""
    scale = len(image) / (2 * 3 * np.tan(np.pi / 8))
    return image[int(len(image) / 2 - y * scale), int(len(image) / 2 + x * scale)].astype(int)


def traced(m, d, height, width):
    """Depths and geoms by casting a ray through the middle of each pixel."""
    axes, depths, geoms = d.cam_xmat[0].reshape(3, 3), [], []
    parallel = m.cam_projection[0] == sp.mjtProjection.mjPROJ_ORTHOGRAPHIC
    pixel = (m.cam_fovy[0] if parallel else 2 * np.tan(np.radians(m.cam_fovy[0]) / 2)) / height
    for row, column in np.ndindex(height, width):
        offset = axes @ [column + 0.5 - width / 2, height / 2 - row - 0.5, 0] * pixel
        origin, ray = d.cam_xpos[0] + offset * parallel, offset * (not parallel) - axes[:, 2]
        hit = np.zeros(1, np.int32)
        depths.append(sp.mj_ray(m, d, origin, ray, None, True, -1, hit))
        geoms.append(hit[0])
    return np.reshape(depths, (height, width)), np.reshape(geoms, (height, width))


@pytest.mark.parametrize("lens", ['fovy="35"', 'projection="orthographic" fovy="1.6"'])
def test_depth_and_segmentation_agree_with_rays(lens):
    m, d = world(SOLIDS, f'pos=".1 -1.5 2.2" euler="35 0 3" {lens}')
    depths, geoms = traced(m, d, 90, 141)
    with sp.Renderer(m, 90, 141) as renderer:
        renderer.update_scene(d, "eye")
        renderer.enable_depth_rendering()
        depth = renderer.render()
        renderer.enable_segmentation_rendering()
        ids, kinds = renderer.render().transpose(2, 0, 1)

    assert set(ids.flat) == set(range(m.ngeom))
    assert (kinds == sp.mjtObj.mjOBJ_GEOM).all()
    # Facets cut the corners of round shapes, most of all near their outlines.
    assert np.mean(ids == geoms) > 0.995
    for geom in range(m.ngeom):
        error = abs(depth - depths)[(ids == geom) & (geoms == geom)]
        assert np.median(error) < (1e-3 if geom in (1, 2, 3, 4) else 5e-5), geom


def test_the_background_is_far_away_and_has_no_id():
    m, d = world('<site size=".2"/>')
    with sp.Renderer(m, 32, 32) as renderer:
        renderer.update_scene(d, 0)
        renderer.enable_depth_rendering()
        assert renderer.render()[0, 0] == pytest.approx(m.vis.map.zfar * m.stat.extent)
        renderer.enable_segmentation_rendering()
        assert renderer.render()[[0, 16], [0, 16]].tolist() == [[-1, -1], [0, sp.mjtObj.mjOBJ_SITE]]


def test_colors_textures_and_blending():
    m, d = world("""
      <geom type="box" size=".3 .3 .01" pos="-.6 .6 0" rgba="1 .4 0 1"/>
      <geom type="box" size=".3 .3 .01" pos=".6 .6 0" material="blue"/>
      <geom type="box" size=".3 .3 .01" pos="0 -.6 .1" rgba="0 1 0 .5"/>
      <geom type="box" size=".3 .3 .01" pos="0 -.6 0" rgba="1 0 0 .5"/>""")
    image = picture(m, d)
    assert at(image, -0.6, 0.6).tolist() == [255, 102, 0]
    assert at(image, 0.6, 0.6).tolist() == [0, 0, 255]
    np.testing.assert_allclose(at(image, 0, -0.6), [64, 128, 0], atol=1)
    assert at(image, 1, -1).tolist() == [0, 0, 0]


def test_edges_are_antialiased():
    image = picture(*world('<geom type="box" size=".5 .5 .01" euler="0 0 20" rgba="1 1 1 1"/>'))
    assert len(np.unique(image)) > 3


@pytest.mark.parametrize(
    "light", ['type="directional"', 'pos="-20 0 20" cutoff="30" exponent="0"'], ids=["sun", "spot"]
)
def test_a_shadow_falls_where_the_light_is_blocked(light):
    m, d = world(
        f"""<light {light} dir="1 0 -1" diffuse="1 1 1" specular="0 0 0"/>
            <geom type="plane" size="0 0 1" rgba="1 1 1 1"/><geom size=".2" pos="-.5 0 1"/>""",
        light="0 0 0",
    )
    lit = 255 * np.cos(np.pi / 4)
    assert at(picture(m, d), 0.5, 0)[0] == 0
    assert at(picture(m, d), 0.5, 0.4)[0] == pytest.approx(lit, abs=4)
    assert at(picture(m, d, shadow=False), 0.5, 0)[0] == pytest.approx(lit, abs=4)


@pytest.mark.parametrize(
    "floor", ['type="plane" size="0 0 1"', 'type="box" size="2 2 .1" pos="0 0 -.1"']
)
def test_a_mirror_shows_what_is_above_it(floor):
    m, d = world(f"""<geom {floor} material="mirror"/>
                     <geom size=".15" pos=".8 0 1" rgba="1 0 0 1"/>
                     <geom size=".15" pos="-.8 0 -1" rgba="0 1 0 1"/>""")
    # The image is at z = -1, and the line from the eye to it crosses the floor at 3/4 of its x.
    np.testing.assert_allclose(at(picture(m, d), 0.6, 0), [128, 0, 0], atol=1)
    assert not picture(m, d)[..., 1].any()
    assert not at(picture(m, d, reflection=False), 0.6, 0).any()


def test_the_sky_has_its_top_overhead():
    sky = '<texture type="skybox" builtin="gradient" rgb1="0 0 1" rgb2="1 0 0" width="32"/>'
    for euler, color in (("180 0 0", [0, 0, 255]), ("0 0 0", [255, 0, 0])):
        image = picture(*world("", f'euler="{euler}"', assets=sky))
        np.testing.assert_allclose(image[32, 32], color, atol=4)


@pytest.mark.parametrize(
    ("count", "dim", "top"), [("9 1 1", 1, 0), ("5 5 1", 2, 0), ("5 5 2", 3, 0.1)]
)
def test_a_flex_is_drawn_and_picked_at_its_radius(count, dim, top):
    m, d = world(f"""<flexcomp name="f" count="{count}" dim="{dim}" spacing=".2 .2 .2" radius=".05">
                       <edge equality="true"/></flexcomp>""")
    with sp.Renderer(m, 65, 65) as renderer:
        renderer.update_scene(d, 0)
        renderer.enable_depth_rendering()
        assert renderer.render()[32, 32] == pytest.approx(3 - top - 0.05, abs=1e-3)
        renderer.enable_segmentation_rendering()
        assert renderer.render()[32, 32].tolist() == [0, sp.mjtObj.mjOBJ_FLEX]
        point, ids = np.zeros(3), np.zeros((3, 1), np.int32)
        body = sp.mjv_select(m, d, sp.MjvOption(), 1, 0.51, 0.5, renderer.scene, point, *ids)
    assert ids.ravel().tolist() == [-1, 0, -1]
    np.testing.assert_allclose([point, d.xpos[body]], [[0, 0, top]] * 2, atol=1e-9)


def test_a_slack_tendon_hangs_at_its_full_length():
    m = sp.MjModel.from_xml_string("""<mujoco>
      <worldbody><site name="a"/><body pos="1 0 .3"><site name="b"/></body></worldbody>
      <tendon><spatial range="0 2"><site site="a"/><site site="b"/></spatial></tendon></mujoco>""")
    d, scene = sp.MjData(m), sp.MjvScene(m, 100)
    sp.mj_forward(m, d)
    sp.mjv_updateScene(m, d, sp.MjvOption(), None, sp.MjvCamera(), 7, scene)
    pieces = [g for g in scene.geoms[: scene.ngeom] if g.objtype == sp.mjtObj.mjOBJ_TENDON]
    assert [2 * g.size[2] for g in pieces] == pytest.approx(
        [2 / len(pieces)] * len(pieces), rel=0.01
    )
    assert min(g.pos[2] for g in pieces) < -0.5


def test_every_flag_label_and_frame_can_be_shown_on_every_model():
    models = [path for path in MODELS.glob("*/*.xml") if path.stem == path.parent.name]
    for path in [*models, MODELS / "flex/jelly.xml"]:
        m = sp.MjModel.from_xml_path(str(path))
        d, options, perturb = sp.MjData(m), sp.MjvOption(), sp.MjvPerturb()
        sp.mj_step(m, d, 20)
        scene, camera = sp.MjvScene(m, 50000), sp.MjvCamera()
        sp.mjv_updateScene(m, d, options, None, camera, 7, scene)
        plain = scene.ngeom
        options.flags, perturb.select, perturb.active = 1, 1, 3
        for label in range(sp.mjtLabel.mjNLABEL):
            options.label, options.frame = label, label % sp.mjtFrame.mjNFRAME
            sp.mjv_updateScene(m, d, options, perturb, camera, 7, scene)
            assert scene.ngeom > plain
        assert all(np.isfinite(g.mat + g.pos + g.size).all() for g in scene.geoms[: scene.ngeom])


def test_shapes_that_a_script_adds_are_drawn():
    m, d = world("")
    with sp.Renderer(m, 64, 64) as renderer:
        renderer.update_scene(d, 0)
        scene = renderer.scene
        for index, kind in enumerate((Shape.mjGEOM_CAPSULE, Shape.mjGEOM_LINE)):
            sp.mjv_initGeom(scene.geoms[index], kind, None, None, None, [index, 1, 0, 1])
            width = 5 if kind == Shape.mjGEOM_LINE else 0.1
            sp.mjv_connector(
                scene.geoms[index], kind, width, [-1, index - 0.5, 0], [0, index - 0.5, 0]
            )
        scene.ngeom = 2
        image = renderer.render()
        assert at(image, -0.5, -0.5).tolist() == [0, 255, 0]
        assert at(image, -0.5, 0.5).tolist() == [255, 255, 0]
        assert not image[:, 40:].any()

        scene.geoms[0].type, scene.geoms[0].dataid = Shape.mjGEOM_MESH, 14
        with pytest.raises(sp.FatalError, match="no mesh with id 7"):
            renderer.render()
        scene.ngeom = scene.maxgeom + 1
        with pytest.raises(sp.FatalError, match="room for"):
            renderer.render()


def test_a_full_scene_warns_once_and_keeps_what_fits(capfd):
    m, d = world(SOLIDS)
    with sp.Renderer(m, 8, 8, max_geom=3) as renderer:
        renderer.update_scene(d)
        renderer.update_scene(d)
        assert (renderer.scene.ngeom, renderer.scene.status) == (3, 1)
    assert "".join(capfd.readouterr()).count("room for only 3") == 1


def test_renderers_do_not_disturb_each_other():
    worlds = [world(f'<geom size=".5" rgba="{rgb} 1"/>') for rgb in ("1 0 0", "0 1 0")]
    first, second = (sp.Renderer(m, 700, 16) for m, _ in worlds)
    first.update_scene(worlds[0][1], 0)
    before = first.render()
    second.close()
    np.testing.assert_array_equal(first.render(), before)
    assert before[350, 8].tolist() == [255, 0, 0]
    with pytest.raises(RuntimeError, match="closed"):
        second.render()
    with pytest.raises(ValueError, match="no camera 'nose'"):
        first.update_scene(worlds[0][1], "nose")
    with pytest.raises(ValueError, match="shape"):
        first.render(out=np.zeros((2, 2, 3)))


class Sheet:
    """A context to draw on with the mjr_ functions."""

    def __init__(self, m):
        self.gl = sp.GLContext(200, 120)
        self.gl.make_current()
        self.context = sp.MjrContext(m, sp.mjtFontScale.mjFONTSCALE_100)
        self.area = sp.MjrRect(0, 0, 200, 120)
        sp.mjr_setBuffer(sp.mjtFramebuffer.mjFB_OFFSCREEN, self.context)
        sp.mjr_rectangle(self.area, 0, 0, 0, 1)

    def pixels(self):
        rgb = np.zeros((120, 200, 3), np.uint8)
        sp.mjr_readPixels(rgb, None, self.area, self.context)
        assert sp.mjr_getError() == 0
        return rgb


def test_pixels_come_back_as_they_were_drawn():
    sheet = Sheet(world("")[0])
    random = np.random.default_rng(0)
    rgb, depth = random.integers(0, 256, (7, 5, 3), np.uint8), random.random((7, 5), np.float32)
    area, depth_back = sp.MjrRect(11, 3, 5, 7), np.zeros_like(depth)
    sp.mjr_drawPixels(rgb.ravel(), depth.ravel(), area, sheet.context)
    sp.mjr_readPixels(None, depth_back, area, sheet.context)
    np.testing.assert_array_equal(sheet.pixels()[3:10, 11:16], rgb)
    np.testing.assert_allclose(depth_back, depth, atol=1e-6)
    with pytest.raises(ValueError, match="entries"):
        sp.mjr_readPixels(rgb, None, sheet.area, sheet.context)


def test_the_sky_has_a_depth():
    m, d = world("", assets='<texture type="skybox" builtin="flat" width="4"/>')
    sheet, scene, camera = Sheet(m), sp.MjvScene(m, 10), sp.MjvCamera()
    camera.elevation = 0
    sp.mjv_updateScene(m, d, sp.MjvOption(), None, camera, sp.mjtCatBit.mjCAT_ALL, scene)
    sp.mjr_render(sheet.area, scene, sheet.context)
    sheet.context.readDepthMap, nearness = sp.mjtDepthMap.mjDEPTH_ZEROFAR, np.zeros(1, np.float32)
    sp.mjr_readPixels(None, nearness, sp.MjrRect(100, 60, 1, 1), sheet.context)
    near, far = scene.camera[0].frustum_near, scene.camera[0].frustum_far
    assert near / (near + nearness[0] * (far - near)) == pytest.approx(0.7, rel=1e-3)


def test_an_auxiliary_buffer_is_copied_into_place():
    sheet = Sheet(world("")[0])
    patch = sp.MjrRect(0, 0, 10, 20)
    sp.mjr_addAux(2, 10, 20, 4, sheet.context)
    sp.mjr_setAux(2, sheet.context)
    sp.mjr_rectangle(patch, 0, 1, 0, 1)
    sp.mjr_blitAux(2, patch, 30, 40, sheet.context)
    green = sheet.pixels()[..., 1] == 255
    assert green[40:60, 30:40].all()
    assert green.sum() == 200


def test_overlay_text_goes_to_its_corner():
    sheet = Sheet(world("")[0])
    corner = sp.mjtGridPos.mjGRID_TOPRIGHT
    sp.mjr_overlay(
        sp.mjtFont.mjFONT_NORMAL, corner, sheet.area, "Time\nStep", "1\n2", sheet.context
    )
    rows, columns = np.nonzero(sheet.pixels()[..., 0] > 128)
    assert len(rows) > 50
    assert rows.min() > 70
    assert columns.min() > 120


def test_a_figure_plots_its_line_between_its_axes():
    sheet, figure = Sheet(world("")[0]), sp.MjvFigure()
    figure.title, figure.xformat = "Ramp", "%s%n"
    figure.linedata[0, :4], figure.linepnt[0], figure.linergb[0] = [0, 0, 4, 8], 2, [1, 0, 0]
    sp.mjr_figure(sheet.area, figure, sheet.context)
    assert figure.yaxisdata.tolist() == [0, 8]
    middle = int(figure.yaxispixel.mean()), int(figure.xaxispixel.mean())
    assert sheet.pixels()[middle].tolist() == [255, 0, 0]


def test_an_edited_texture_shows_once_it_is_uploaded():
    m, d = world('<geom size="1" material="blue"/>')
    sheet, scene, camera = Sheet(m), sp.MjvScene(m, 10), sp.MjvCamera()
    sp.mjv_updateScene(m, d, sp.MjvOption(), None, camera, sp.mjtCatBit.mjCAT_ALL, scene)
    m.tex_data[:] = 51
    sp.mjr_uploadTexture(m, sheet.context, 0)
    sp.mjr_render(sheet.area, scene, sheet.context)
    assert sheet.pixels()[60, 100].tolist() == [51, 51, 51]


def test_edited_shapes_show_once_they_are_uploaded():
    m, d = world(
        '<geom type="mesh" mesh="wedge"/><geom type="hfield" hfield="hills" pos="-.4 0 0"/>'
    )
    sheet, scene, camera = Sheet(m), sp.MjvScene(m, 10), sp.MjvCamera()
    sp.mjv_updateScene(m, d, sp.MjvOption(), None, camera, sp.mjtCatBit.mjCAT_ALL, scene)

    def covered():
        sp.mjr_render(sheet.area, scene, sheet.context)
        return sheet.pixels().any(axis=2).sum()

    before = covered()
    m.mesh_vert *= 2
    m.hfield_data *= 4
    assert covered() == before
    sp.mjr_uploadMesh(m, sheet.context, 0)
    with_mesh = covered()
    sp.mjr_uploadHField(m, sheet.context, 0)
    assert before < with_mesh < covered()


def test_text_goes_where_it_is_put_and_follows_the_font():
    sheet, font = Sheet(world("")[0]), sp.mjtFont.mjFONT_NORMAL
    sp.mjr_text(font, "Hi", sheet.context, 0.5, 0.5, 1, 0, 0)
    rows, columns = np.nonzero(sheet.pixels()[..., 0] > 128)
    assert 58 <= rows.min() < 70 and 100 <= columns.min() < 106

    sp.mjr_changeFont(sp.mjtFontScale.mjFONTSCALE_200, sheet.context)
    sp.mjr_restoreBuffer(sheet.context)
    sp.mjr_label(sheet.area, font, "Hi", 0, 0, 1, 1, 0, 1, 0, sheet.context)
    larger = np.nonzero(sheet.pixels()[..., 1] > 128)
    assert np.ptp(larger[0]) == pytest.approx(2 * np.ptp(rows), abs=3)
    assert larger[1].mean() == pytest.approx(100, abs=4)
    assert sheet.pixels()[5, 5].tolist() == [0, 0, 255]

    sp.mjr_getRendererInfo(info := sp.MjrRendererInfo())
    assert (info.renderer, info.backend) == ("classic", "opengl")


def test_structs_are_values():
    camera = sp.MjvCamera()
    camera.lookat = [1, 2, 3]
    assert copy.copy(camera) == pickle.loads(pickle.dumps(camera)) == camera != sp.MjvCamera()
    assert "azimuth: 90" in repr(camera)


def run_python(code, **environment):
    kept = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    command = [sys.executable, "-c", "import supple as sp\n" + code]
    return subprocess.run(command, env=kept | environment, capture_output=True, text=True)


DRAW_A_BALL = """
m = sp.MjModel.from_xml_string('<mujoco><worldbody><geom size="1"/></worldbody></mujoco>')
d = sp.MjData(m)
sp.mj_forward(m, d)
renderer = sp.Renderer(m, 16, 16)
renderer.update_scene(d)
print(renderer.render()[8, 8].all(), type(renderer._gl_context._context).__module__)"""


@pytest.mark.parametrize("backend", ["", "osmesa", "glfw"])
def test_the_environment_chooses_the_back_end(backend, display):
    screen = {"DISPLAY": display.name} if backend == "glfw" else {}
    result = run_python(DRAW_A_BALL, MUJOCO_GL=backend, **screen)
    assert result.stdout.split() == ["True", "supple." + (backend or "egl")], result.stderr
    assert result.returncode == 0


BLIT_TO_THE_WINDOW = """
import numpy as np
gl = sp.GLContext(40, 30)
gl.make_current()
context = sp.MjrContext(sp.MjModel.from_xml_string("<mujoco/>"), 100)
window, rgb = sp.mjr_maxViewport(context), np.zeros((30, 40, 3), np.uint8)
sp.mjr_setBuffer(sp.mjtFramebuffer.mjFB_OFFSCREEN, context)
sp.mjr_rectangle(sp.MjrRect(0, 0, 10, 10), 0, 1, 0, 1)
sp.mjr_blitBuffer(sp.MjrRect(2, 2, 4, 3), window, 1, 0, context)
sp.mjr_setBuffer(sp.mjtFramebuffer.mjFB_WINDOW, context)
sp.mjr_readPixels(rgb, None, window, context)
print((rgb == [0, 255, 0]).all(), sp.mjr_getError())"""


@pytest.mark.parametrize("backend", ["osmesa", "glfw"])
def test_the_offscreen_buffer_is_stretched_over_the_window(backend, display):
    result = run_python(BLIT_TO_THE_WINDOW, MUJOCO_GL=backend, DISPLAY=display.name)
    assert result.stdout.split() == ["True", "0"], result.stderr


BORROW_A_CONTEXT = """
import numpy as np
first, second = sp.GLContext(8, 8), sp.GLContext(8, 8)
first.make_current()
model, area = sp.MjModel.from_xml_string("<mujoco/>"), sp.MjrRect(0, 0, 2, 2)
def paint(*color):
    context = sp.MjrContext(model, 100)
    sp.mjr_setBuffer(sp.mjtFramebuffer.mjFB_OFFSCREEN, context)
    sp.mjr_rectangle(area, *color, 1)
    return context
red, rgb = paint(1, 0, 0), np.zeros(99, np.uint8)
with second.as_current():
    green = paint(0, 1, 0)
sp.mjr_readPixels(rgb, None, area, red)
print(*rgb[9:13])"""


@pytest.mark.parametrize("backend", ["egl", "osmesa", "glfw"])
def test_a_context_is_current_again_after_another_was_borrowed(backend, display):
    result = run_python(BORROW_A_CONTEXT, MUJOCO_GL=backend, DISPLAY=display.name)
    assert result.stdout.split() == ["255", "0", "0", "0"], result.stderr


@pytest.mark.parametrize(
    ("device_id", "expected"), [(None, [40, 20, 10, 30]), ("1", [20]), ("3", [40]), ("2", [10])]
)
def test_graphics_cards_are_numbered_as_by_cuda(monkeypatch, device_id, expected):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,1")
    monkeypatch.setattr(supple.egl, "_devices", lambda: [10, 20, 30, 40])
    monkeypatch.setattr(supple.egl, "_cuda_number", {40: 0, 20: 1}.get)
    assert supple.egl._candidates(device_id) == expected


def test_a_back_end_that_cannot_work_says_why():
    assert "MUJOCO_GL is 'vulkan'" in run_python(DRAW_A_BALL, MUJOCO_GL="vulkan").stderr
    assert "DISPLAY" in run_python(DRAW_A_BALL, MUJOCO_GL="glfw").stderr


def test_importing_loads_no_graphics_library():
    code = "import supple.viewer\nprint(open('/proc/self/maps').read())\nsp.mjr_finish()"
    result = run_python(code)
    assert "_supple" in result.stdout
    assert not any(name in result.stdout for name in ("libGL", "libEGL", "libglfw", "libX11"))
    assert "no OpenGL context is current" in result.stderr


def test_a_geom_can_cast_no_shadow():
    def floor_under(castshadow):
        contents = f"""<light directional="true" dir="1 0 -1" diffuse=".7 .7 .7"/>
          <geom type="plane" size="2 2 .1" rgba="1 1 1 1"/>
          <geom size=".2" pos="-.5 0 .8" castshadow="{castshadow}"/>"""
        image = picture(*world(contents, light=".2 .2 .2"))
        return at(image, 0.3, 0)[0] / at(image, 0.3, 0.9)[0]

    assert floor_under("true") < 0.5 and floor_under("false") > 0.95


@pytest.mark.parametrize("side", [1, -1])
def test_a_disc_has_a_hole_and_two_sides(side):
    m, d = world("")
    with sp.Renderer(m, 64, 64) as renderer:
        renderer.update_scene(d, "eye")
        axes, red = np.diag([1.0, side, side]).ravel(), [1, 0, 0, 1]
        sp.mjv_initGeom(
            renderer.scene.geoms[0], Shape.mjGEOM_DISC, [1, 0.5, 0], [0, 0, 0], axes, red
        )
        renderer.scene.ngeom = 1
        image = renderer.render()
    assert [at(image, r, r)[0] for r in (0.2, 0.5, 0.8)] == [0, 255, 0]


def test_a_mesh_site_is_drawn_as_a_geom_is():
    geom, site = (
        picture(*world(f'<{tag} type="mesh" mesh="wedge" euler="10 20 30" size="1"/>'))
        for tag in ("geom", "site")
    )
    assert geom.any() and np.array_equal(geom, site)


def test_each_element_of_a_flex_has_its_material():
    assets = '<material name="r" rgba="1 0 0 1"/><material name="g" rgba="0 1 0 1"/>'
    sheet = """<flexcomp name="f" type="grid" count="4 2 1" spacing=".6 .6 .6" dim="2" material="r">
      <edge equality="true"/></flexcomp>"""
    m, d = world(sheet, assets=assets)
    m.flex_matid[2:4] = m.material("g").id
    image = picture(m, d)
    assert [at(image, x, 0.1).argmax() for x in (-0.6, 0, 0.6)] == [0, 1, 0]


def test_a_texture_is_read_from_its_file_when_it_is_drawn(tmp_path):
    one_red_pixel = (
        "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de0000"
        "000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
    )
    (tmp_path / "red.png").write_bytes(bytes.fromhex(one_red_pixel))
    assets = f"""<texture name="t" type="2d" file="{tmp_path / "red.png"}" embed="false"/>
      <material name="t" texture="t"/>"""
    m, d = world('<geom type="box" size="1 1 .1" material="t"/>', assets=assets)
    assert m.texture("t").adr == -1
    assert at(picture(m, d), 0, 0).tolist() == [255, 0, 0]
    (tmp_path / "red.png").unlink()
    warnings = []
    sp.set_mju_user_warning(warnings.append)
    try:
        assert at(picture(m, d), 0, 0).tolist() == [255, 255, 255]
    finally:
        sp.set_mju_user_warning(None)
    assert "red.png" in warnings[0]


def test_a_mesh_shows_the_colors_of_its_file(tmp_path):
    corners = "".join(f"v {x} {y} 0\n" for x in (-1, 0, 1) for y in (-1, 1))
    faces = "usemtl red\nf 1 3 4 2\nusemtl green\nf 3 5 6 4\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{corners}{faces}")
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\n")
    m, d = world('<geom type="mesh" mesh="a"/>', assets=f'<mesh file="{tmp_path}/a.obj"/>')
    image = picture(m, d)
    assert [at(image, x, 0).tolist() for x in (-0.5, 0.5)] == [[255, 0, 0], [0, 255, 0]]
    m.geom_rgba[0] = 0, 0, 1, 1
    assert at(picture(m, d), 0.5, 0).tolist() == [0, 0, 255]


@pytest.mark.parametrize(("convex", "shown"), [("false", 0), ("true", 1)])
def test_the_hull_is_shown_only_where_it_collides(convex, shown):
    faces = 'vertex="0 0 0  1 0 0  0 1 0  0 0 1" face="0 2 1  0 1 3  0 3 2"'
    m, d = world(
        '<geom type="mesh" mesh="a"/>', assets=f'<mesh name="a" {faces} convex="{convex}"/>'
    )
    scene, options = sp.MjvScene(m, 10), sp.MjvOption()
    options.flags[sp.mjtVisFlag.mjVIS_CONVEXHULL] = True
    sp.mjv_updateScene(m, d, options, None, sp.MjvCamera(), sp.mjtCatBit.mjCAT_ALL, scene)
    assert scene.geoms[0].dataid == 2 + shown
