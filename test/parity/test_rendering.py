"""Images against MuJoCo's, from which they differ a little at edges."""

import mujoco
import numpy as np
import pytest
import supple

SIZE = 96
SHAPES = {
    "sphere": 'size=".5"',
    "cylinder": 'type="cylinder" size=".4 .3"',
    "box": 'type="box" size=".5 .4 .3"',
    "mesh": 'type="mesh" mesh="wedge"',
    "hfield": 'type="hfield" hfield="hills"',
    "plane": 'type="plane" size=".7 .5 1" pos="0 0 -.1"',
    "endless plane": 'type="plane" size="0 0 1" pos="0 0 -.1"',
}
# A plane passes through the middle of a cube texture, and has no proper image of it.
CASES = [
    (shape, kind + spacing)
    for shape in SHAPES
    for kind in (["2d"] if "plane" in shape else ["2d", "cube"])
    for spacing in ("", " uniform")
]


@pytest.fixture(scope="module", autouse=True)
def opengl():
    context = supple.GLContext(SIZE, SIZE)
    context.make_current()
    yield
    context.free()


def picture(api, xml, azimuth):
    m = api.MjModel.from_xml_string(xml)
    rows, columns = np.mgrid[0 : m.tex_height[0], 0:16] % 16
    m.tex_data[:] = np.stack([16 * columns, 16 * rows, 0 * rows + 128], axis=-1).ravel()
    d = api.MjData(m)
    api.mj_forward(m, d)
    camera, scene, context = api.MjvCamera(), api.MjvScene(m, 10), api.MjrContext(m, 50)
    camera.azimuth, camera.elevation = azimuth, -50
    for _ in range(2):  # MuJoCo centers an endless plane under the camera of the last update
        api.mjv_updateScene(m, d, api.MjvOption(), None, camera, 7, scene)
    area, rgb = api.MjrRect(0, 0, SIZE, SIZE), np.zeros((SIZE, SIZE, 3), np.uint8)
    api.mjr_setBuffer(1, context)
    api.mjr_render(area, scene, context)
    api.mjr_readPixels(rgb, None, area, context)
    context.free()
    return rgb.astype(int)


@pytest.mark.parametrize(("shape", "mapping"), CASES)
def test_textures_and_light_fall_in_the_same_places(shape, mapping):
    xml = f"""
    <mujoco>
      <visual>
        <global offwidth="{SIZE}" offheight="{SIZE}"/><quality shadowsize="64"/>
        <headlight ambient=".3 .3 .3"/>
      </visual>
      <asset>
        <texture name="ramp" type="{mapping.split()[0]}" builtin="checker" width="16" height="16"/>
        <material name="ramp" texture="ramp" texrepeat="1.3 .8" specular="0"
                  texuniform="{str("uniform" in mapping).lower()}"/>
        <mesh name="wedge" vertex="-.3 -.4 -.5  .3 -.4 -.5  -.3 .4 -.5  .3 .4 -.5  0 0 .9"/>
        <hfield name="hills" nrow="2" ncol="2" size=".6 .5 .1 .1" elevation="0 1 0 1"/>
      </asset>
      <worldbody>
        <light type="directional" dir="1 .3 -1" diffuse=".3 .3 .3" castshadow="false"/>
        <geom {SHAPES[shape]} material="ramp"/>
      </worldbody>
    </mujoco>"""
    for azimuth in (50, 230):
        ours, theirs = (picture(api, xml, azimuth) for api in (supple, mujoco))
        covered = theirs.any(axis=-1)
        assert covered.mean() > 0.1
        assert abs(ours - theirs)[covered].mean() < 3


SHINY = {
    "slab": 'type="mesh" mesh="slab"',
    "box": 'type="box" size=".9 .7 .1"',
    "disk": 'type="cylinder" size=".8 .1"',
    "rail": 'type="capsule" size=".2 1" euler="0 90 0"',
    "ellipsoid": 'type="ellipsoid" size=".9 .7 .2"',
    "coarse plane": 'type="plane" size="1 .8 .35"',
    "long plane": 'type="plane" size="60 1 .1"',
    "endless plane": 'type="plane" size="0 0 1"',
}


@pytest.mark.parametrize("shape", SHINY)
def test_highlights_and_spots_fall_on_the_same_vertices(shape):
    xml = f"""
    <mujoco>
      <visual><global offwidth="{SIZE}" offheight="{SIZE}"/></visual>
      <statistic extent="1"/>
      <asset>
        <texture name="unused" type="2d" builtin="flat" width="16" height="16"/>
        <material name="shiny" specular="1" shininess=".3" rgba=".3 .3 .3 1"/>
        <mesh name="slab" scale=".9 .7 .02"
              vertex="-1 -1 -1  1 -1 -1  -1 1 -1  1 1 -1  -1 -1 1  1 -1 1  -1 1 1  1 1 1"/>
      </asset>
      <worldbody>
        <light pos=".1 .2 1" cutoff="35" exponent="2" castshadow="false"/>
        <geom {SHINY[shape]} material="shiny"/>
      </worldbody>
    </mujoco>"""
    for azimuth in (50, 260):
        ours, theirs = (picture(api, xml, azimuth) for api in (supple, mujoco))
        covered = theirs.any(axis=-1)
        assert covered.mean() > 0.1
        assert (abs(ours - theirs).max(axis=-1)[covered] > 10).mean() < 0.02
