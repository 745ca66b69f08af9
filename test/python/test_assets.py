"""Polygons, elements, levels, pixels and axes come out of a file as they went in."""

import struct

import numpy as np
import pytest
import supple
from asset_files import BGRA, GMSH, RGB, ktx, png

from_text = supple.MjModel.from_xml_string


def rotation(quat):
    supple.mju_quat2Mat(matrix := np.zeros(9), np.divide(quat, np.linalg.norm(quat)))
    return matrix.reshape(3, 3)


def surface(points, corners, compat="none"):
    """A model of one face."""
    text = "".join("v {:.7f} {:.7f} {:.7f}\n".format(*point) for point in points)
    text += "f " + " ".join(str(i + 1) for i in corners)
    xml = f"""<mujoco><option compat="{compat}"/>
      <asset><mesh file="m.obj" inertia="shell"/></asset></mujoco>"""
    return from_text(xml, {"m.obj": text.encode()})


def star(count, seed):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radii = np.random.default_rng(seed).uniform(0.2, 1, count)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


OUTLINES = {
    "dart": [(0, 0), (9, 1), (0, 2), (5, 1)],
    "U": [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)],
    "T": [(1, 0), (2, 0), (2, 2), (3, 2), (3, 3), (0, 3), (0, 2), (1, 2)],
    "corners in a row": [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (1, 1), (0, 1)],
    "repeated corner": [(0, 0), (2, 0), (2, 2), (1, 1), (1, 1), (0, 2)],
    "hole": [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)],
    "spiral": [
        *[(0, 0), (5, 0), (5, 5), (0, 5), (0, 2), (3, 2)],
        *[(3, 3), (1, 3), (1, 4), (4, 4), (4, 1), (0, 1)],
    ],
    "star": star(13, 0),
    "gear": star(300, 1),
}


@pytest.mark.parametrize("name", OUTLINES)
def test_triangles_cover_a_concave_polygon_once(name):
    x, y = np.transpose(OUTLINES[name])
    area, count = (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2, len(x)
    random = np.random.default_rng(0)
    for start in range(min(count, 13)):
        for quat in [(1, 0, 0, 0), *random.normal(size=(4, 4))]:
            points = np.column_stack([x, y, 0 * x]) @ rotation(quat).T + (5, -3, 1)
            faces = surface(points, np.roll(range(count), start)).mesh_face
            a, b, c = points[faces.T]
            areas = np.cross(b - a, c - a) @ rotation(quat)[:, 2] / 2
            assert len(faces) == count - 2
            assert np.abs(areas).sum() == pytest.approx(area, rel=1e-5), (start, quat)


def test_convex_polygons_are_cut_as_mujoco_cuts_them():
    rhombus = [(-2, 0, 0), (0, -1, 0), (2, 0, 0), (0, 1, 0)]
    assert surface(rhombus, range(4)).mesh_face.tolist() == [[0, 1, 3], [1, 2, 3]]
    assert surface(rhombus, range(4), "3.12").mesh_face.tolist() == [[0, 1, 2], [0, 2, 3]]
    house = [(0, 0, 0), (2, 0, 0), (2, 1, 0), (1, 2, 0), (0, 1, 0)]
    assert surface(house, range(5)).mesh_face.tolist() == [[0, 1, 2], [0, 2, 3], [0, 3, 4]]


@pytest.mark.parametrize(("compat", "count"), [("none", 1), ("3.12", 2)])
def test_a_gmsh_element_in_two_groups_is_one(compat, count):
    twice = GMSH.replace("1\n1 4 0 1 2 3 4", "2\n1 4 2 1 1 1 2 3 4\n2 4 2 2 1 2 1 4 3")
    xml = f"""<mujoco><option compat="{compat}"/>
      <worldbody><flexcomp name="f" type="gmsh" file="f.msh"/></worldbody></mujoco>"""
    assert from_text(xml, {"f.msh": twice.encode()}).nflexelem == count


@pytest.mark.parametrize(("color", "channels"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_a_height_map_keeps_its_16_bits(color, channels):
    levels = np.array([[1000, 1001, 1002], [1300, 1999, 2000]])
    pixels = np.zeros((2, 3, channels), ">u2")
    pixels[..., 0] = levels
    image = png([row.tobytes() for row in pixels], 3, color=color, depth=16)
    xml = '<mujoco><asset><hfield file="h.png" size="1 1 1 1"/></asset></mujoco>'
    heights = from_text(xml, {"h.png": image}).hfield_data
    np.testing.assert_allclose(heights, (levels[::-1].ravel() - 1000) / 1000, rtol=1e-6)


def textured(name, contents, attributes='type="2d"', material='texture="t"'):
    xml = f"""<mujoco><asset><texture name="t" file="{name}" {attributes}/>
      <material name="m" {material}/></asset></mujoco>"""
    return from_text(xml, {name: contents})


@pytest.mark.parametrize(
    ("channels", "pixel"), [(1, [1]), (2, [1, 2]), (3, [1, 2, 3]), (4, [1, 2, 3, 255])]
)
def test_a_texture_takes_the_first_channels_of_a_png(channels, pixel):
    image = png([bytes([1, 2, 3] * 2)], 2, color=2, gAMA=struct.pack(">I", 100000))
    model = textured("t.png", image, f'type="2d" nchannel="{channels}"', "")
    assert model.tex_data.tolist() == pixel * 2
    assert model.tex_colorspace[0] == supple.mjtColorSpace.mjCOLORSPACE_LINEAR


def test_a_png_says_that_it_is_in_srgb():
    model = textured("t.png", png([b"\0"], 1, sRGB=b"\0"))
    assert model.tex_colorspace[0] == supple.mjtColorSpace.mjCOLORSPACE_SRGB


def test_a_ktx_texture_is_unpacked():
    padded = ktx(RGB, 1, 2, bytes([1, 2, 3, 0, 4, 5, 6, 0]))
    assert textured("t.ktx", padded).tex_data.tolist() == [1, 2, 3, 4, 5, 6]
    cube = textured("t.ktx", ktx(BGRA, 1, 1, bytes(range(24)), faces=6), 'type="cube"')
    assert (cube.tex_height[0], cube.tex_data[-3:].tolist()) == (6, [22, 21, 20])
    with pytest.raises(ValueError, match=r"t\.ktx' is truncated"):
        textured("t.ktx", padded[:-2])


def test_a_compressed_ktx_texture_is_not_drawn_black(capfd):
    compressed = ktx(0, 4, 4, bytes(8), kind=0)
    assert textured("t.ktx", compressed, material="").tex_data.tobytes() == compressed
    assert textured("t.ktx", compressed).tex_data.tolist() == [255, 255, 255]
    assert "".join(capfd.readouterr()).count("convert it to PNG") == 1


def solid(points):
    spec = supple.MjSpec()
    spec.add_mesh(name="m", uservert=np.ravel(points))
    spec.worldbody.add_body().add_geom(type=supple.mjtGeom.mjGEOM_MESH, meshname="m")
    return spec.compile()


def drum(ovality):
    angles = np.arange(24) * np.pi / 12
    radii = 1 + ovality * np.cos(2 * (angles - 0.5))
    ring = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    return np.array([(x, y, z) for z in (-1.2, 1.2) for x, y in ring])


@pytest.mark.parametrize("size", [0.003, 0.03, 3])
def test_a_mesh_with_equal_moments_keeps_its_axes(size):
    cube = np.array(np.meshgrid(*[(-1.0, 1.0)] * 3)).reshape(3, -1).T @ rotation((4, 1, 2, 3))
    for points in (drum(1e-5), cube.round(5)):
        model = solid(size * points)
        np.testing.assert_allclose([model.geom_quat[0], model.body_iquat[1]], [[1, 0, 0, 0]] * 2)


def test_a_mesh_that_is_a_little_oval_gets_its_principal_axes():
    long_axis = rotation(solid(0.03 * drum(1e-3)).geom_quat[0])[:, 1]
    assert abs(long_axis @ (np.cos(0.5), np.sin(0.5), 0)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("tensor", ["2 2.0000001 1 1e-7 0 0", "1 1.0000001 1 1e-7 -2e-7 1e-7"])
def test_a_body_with_equal_moments_keeps_its_axes(tensor):
    inertial = f'<inertial pos="0 0 0" mass="1" fullinertia="{tensor}"/>'
    model = from_text(f"<mujoco><worldbody><body>{inertial}</body></worldbody></mujoco>")
    assert model.body_iquat[1].tolist() == [1, 0, 0, 0]
