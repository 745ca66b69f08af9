"""COLLADA, glTF, PLY and OBJ's materials: units, axes, nodes, colors and the files they name."""

import io
import pickle

import numpy as np
import pytest
import supple as mj
from PIL import Image
from scene_files import (
    BUFFER,
    COLLADA_FACES,
    NESTED,
    POINTS,
    collada,
    data_uri,
    glb,
    gltf,
    obj,
    ply,
)

Y_UP = POINTS[:, [0, 2, 1]] * [1, -1, 1]
MTL = b"newmtl Red\nKd 1 0 0\nnewmtl Blue\nKd 0 0 1\nnewmtl Tiled\nmap_Kd tex/a b.png\n"


def image_file(kind):
    """Green at its top left, and red elsewhere."""
    pixels = np.full((32, 32, 3), (255, 0, 0), np.uint8)
    pixels[:16, :16] = 0, 255, 0
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, quality=100)
    return file.getvalue()


def text(name, geom="", option=""):
    return f"""<mujoco><option {option}/><asset><mesh name="m" file="{name}"/></asset><worldbody>
      <body><freejoint/><geom type="mesh" mesh="m" {geom}/></body></worldbody></mujoco>"""


def load(files, **settings):
    return mj.MjModel.from_xml_string(text(next(iter(files)), **settings), files)


def robot(name, material=""):
    return f"""<robot name="r"><mujoco><compiler discardvisual="false"/></mujoco><link name="a">
      <visual><geometry><mesh filename="{name}"/></geometry>{material}</visual></link></robot>"""


def assert_has_points(m, points):
    mj.mju_quat2Mat(axes := np.zeros(9), m.mesh_quat[0])
    found = m.mesh_vert @ axes.reshape(3, 3).T + m.mesh_pos[0]
    assert len(found) == len(points)
    assert np.linalg.norm(found[:, None] - points, axis=2).min(axis=0).max() < 1e-6


def colors(m):
    """Of each face's first corner, with its texture."""
    shown = m.mesh_paint[:, :3].astype(float)
    for face, image in enumerate(m.mesh_paintimage):
        if image >= 0:
            width, height, first = m.mesh_image[image]
            u, v = m.mesh_texcoord[m.mesh_facetexcoord[face, 0]]
            shown[face] *= m.mesh_pixel[first + int(v * height) * width + int(u * width)] / 255
    return shown


MOVED = "<translate>1 0 0</translate><rotate>0 0 1 90</rotate>"
SHAPES = {
    "collada": ({"a.dae": collada()}, POINTS),
    **{kind: ({"a.dae": collada(faces=kind)}, POINTS) for kind in list(COLLADA_FACES)[1:]},
    "skinned": ({"a.dae": NESTED}, POINTS),
    "overcounted": ({"a.dae": collada().replace(b'"#a" count="4"', b'"#a" count="12"')}, POINTS),
    "capitals": ({"a.DAE": collada()}, POINTS),
    "y up": ({"a.dae": collada("Y_UP")}, Y_UP),
    "centimeters": ({"a.dae": collada(meter=0.01)}, POINTS / 100),
    "node": (
        {"a.dae": collada(meter=0.5, nodes=[MOVED])},
        (POINTS[:, [1, 0, 2]] * [-1, 1, 1] + [1, 0, 0]) / 2,
    ),
    "mirror": ({"a.dae": collada(nodes=["<scale>-1 1 1</scale>"])}, POINTS * [-1, 1, 1]),
    "gltf": ({"a.gltf": gltf(data_uri(BUFFER))}, Y_UP),
    "buffer": ({"a.gltf": gltf("a%20b.bin"), "a b.bin": BUFFER}, Y_UP),
    "glb": ({"a.glb": glb(node={"translation": [0, 1, 0]})}, np.add(Y_UP, [0, 0, 1])),
    "ply": ({"a.ply": ply()}, POINTS),
    "binary ply": ({"a.ply": ply(binary=True)}, POINTS),
    "cloud": ({"a.ply": ply(faces=[])}, POINTS),
}


@pytest.mark.parametrize(("files", "points"), SHAPES.values(), ids=SHAPES)
def test_a_shape_comes_in_meters_with_z_up(files, points):
    m = load(files)
    assert_has_points(m, points)
    assert m.body_mass[1] == pytest.approx(1000 * abs(np.linalg.det(points[1:] - points[0])) / 6)
    assert m.mesh_surface[0] == mj.mjtSurface.mjSURFACE_CONVEX
    assert m.nmeshpaint == 0


def test_every_copy_of_a_part_counts():
    m = load({"a.dae": collada(nodes=["", "<translate>5 0 0</translate>"])})
    assert_has_points(m, np.vstack([POINTS, np.add(POINTS, [5, 0, 0])]))
    assert m.body_mass[1] == pytest.approx(2000)


def test_ros_keeps_the_axes_of_collada_and_turns_gltf():
    for name, file, points in [
        ("a.dae", collada("Y_UP", 0.1), POINTS / 10),
        ("a.glb", glb(), Y_UP),
    ]:
        assert_has_points(mj.MjModel.from_xml_string(robot(name), {name: file}), points)


PAINTED = {
    "collada": {"a.dae": collada(color="0 1 0")},
    "image with no path": {"a.dae": collada(color="0 1 0").replace(b">None<", b"><")},
    "collada's texture": {"a.dae": collada(image="../x/t.jpg"), "t.jpg": image_file("JPEG")},
    "gltf": {"a.glb": glb(color=[0, 1, 0])},
    "gltf's texture": {"a.glb": glb(image=data_uri(image_file("PNG"), "image/png"))},
    "ply": {"a.ply": ply(color=(0, 255, 0))},
    "obj": {"a.obj": obj(materials=["Tiled"] * 4), "a.mtl": MTL, "tex/a b.png": image_file("PNG")},
}


@pytest.mark.parametrize("files", PAINTED.values(), ids=PAINTED)
def test_colors_are_read_and_stored(files):
    m = load(files)
    for model in [m, pickle.loads(pickle.dumps(m))]:
        assert colors(model) == pytest.approx(np.tile([0, 255, 0], (4, 1)), abs=3)
    assert (m.ngeom, m.nmat, m.ntex) == (1, 0, 0)


@pytest.mark.parametrize("files", PAINTED.values(), ids=PAINTED)
def test_an_archive_holds_what_a_mesh_names(files, tmp_path):
    for name, contents in (files | {"m.xml": text(next(iter(files))).encode()}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(contents)
    needed = mj.mju_getXMLDependencies(str(tmp_path / "m.xml"))
    assert set(needed) == {str(tmp_path / name) for name in [*files, "m.xml"]}
    mj.MjSpec.from_file(str(tmp_path / "m.xml")).to_zip(archive := io.BytesIO())
    archive.seek(0)
    assert colors(mj.MjSpec.from_zip(archive).compile())[0] == pytest.approx([0, 255, 0], abs=3)


def test_each_face_of_an_obj_has_its_material():
    files = {"a.obj": obj(materials=["Red", "Blue", "Unknown", "Red"]), "a.mtl": MTL}
    assert colors(load(files)).tolist() == [[255, 0, 0], [0, 0, 255], [128] * 3, [255, 0, 0]]
    assert load(files | {"a.mtl": MTL.replace(b"1 0 0", b"0 1 0")}).mesh_paint[0, 1] == 255
    assert load(files, geom='rgba="1 1 0 1"').nmeshpaint == 0
    assert load(files, option='compat="4.2"').nmeshpaint == 0
    assert load({"a.obj": files["a.obj"]}).nmeshpaint == 0


def test_in_ros_a_files_colors_win():
    red = '<material name="red"><color rgba="1 0 0 .5"/></material>'
    for file, rgba in [(collada(color="0 1 0"), [0.5] * 4), (collada(), [1, 0, 0, 0.5])]:
        m = mj.MjModel.from_xml_string(robot("a.dae", red), {"a.dae": file})
        assert m.geom_rgba[0].tolist() == rgba


def test_a_missing_texture_is_named(capfd):
    assert load({"a.dae": collada(image="lost.png")}).nmeshimage == 0
    assert "without a texture: there is no file 'lost.png'" in "".join(capfd.readouterr())


def test_a_binary_ply_may_start_with_any_byte():
    file = bytearray(ply(binary=True))
    for byte in range(256):
        file[file.index(b"end_header") + 11] = byte
        assert_has_points(load({"a.ply": bytes(file)}), POINTS)


def test_a_texture_may_be_jpeg():
    xml = '<mujoco><asset><texture type="2d" file="t.jpg"/></asset></mujoco>'
    pixels = mj.MjModel.from_xml_string(xml, {"t.jpg": image_file("JPEG")}).tex_data
    corners = pixels.reshape(32, 32, 3)[[0, -1], [0, -1]]
    assert corners == pytest.approx(np.array([[0, 255, 0], [255, 0, 0]]), abs=3)
    with pytest.raises(ValueError, match=r"t\.jpg"):
        mj.MjModel.from_xml_string(xml, {"t.jpg": image_file("JPEG")[:-60]})


@pytest.mark.parametrize(
    "files",
    [files for files, _ in SHAPES.values()],
    ids=SHAPES,
)
def test_a_file_that_is_cut_short_is_refused(files):
    name = next(iter(files))
    for cut in range(3, len(files[name]), max(len(files[name]) // 60, 1)):
        with pytest.raises(ValueError, match=name):
            load(files | {name: files[name][:-cut]})


@pytest.mark.parametrize(
    ("file", "right", "wrong", "cause"),
    [
        (collada(), b'id="a" count="12"', b'id="a"', "index"),
        (collada(), b'id="a" count="12"', b'id="a" count="2000000000"', "holds 12 of its"),
        (collada(), b'id="a" count="12"', b'id="a" count="-2"', "not a count"),
        (collada(), b"POSITION", b"NORMAL", "no POSITION"),
        (collada(), b"<p>0 2", b"<p>0 two", "two"),
        (collada(), b'<triangles count="4"', b'<triangles count="5"', "12 corners, and needs 15"),
        (collada(faces="polygons"), b"<p>0 2 1</p>", b"", "3 lists of corners"),
        (collada(faces="polylist"), b"3 3 3 3", b"3 3 3", "vcount"),
        (collada(image="t.png"), b"<source>f<", b"<source>s<", "leads to itself"),
        (NESTED, b'<instance_controller url="#c"', b'<instance_node url="#n"', "nested"),
    ],
    ids=range(10),
)
def test_collada_with_a_wrong_count_or_a_loop_is_refused(file, right, wrong, cause):
    with pytest.raises(ValueError, match=rf"a\.dae.*{cause}"):
        load({"a.dae": file.replace(right, wrong)})


def test_a_chunk_that_is_longer_than_its_file_is_refused():
    with pytest.raises(ValueError, match="chunk of 4000000000 bytes"):
        load({"a.glb": glb()[:12] + (4 * 10**9).to_bytes(4, "little") + glb()[16:]})


def test_gltf_that_is_not_json_is_refused_with_its_place():
    with pytest.raises(ValueError, match=r"a\.gltf.*not JSON.*line 1, column"):
        load({"a.gltf": gltf(data_uri(BUFFER)).replace(b"]}", b"],}", 1)})


def test_an_embedded_image_needs_a_media_type():
    with pytest.raises(ValueError, match="'png' is not a media type"):
        load({"a.glb": glb(image=data_uri(image_file("PNG"), "png"))})


def test_a_missing_buffer_is_named():
    with pytest.raises(ValueError, match=r"a\.gltf.*lost\.bin"):
        load({"a.gltf": gltf("lost.bin")})
