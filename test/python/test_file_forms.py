"""Files load the same however they were saved, and damaged ones are never misread."""

import numpy as np
import pytest
import supple

MODEL = '<mujoco><worldbody><body name="{}" pos="{}"/></worldbody></mujoco>'
CORNERS = ["0 0 0", "1.5 0 0", "0 -1.25 0", "0 0 2.5"]
FACES = [(1, 2, 3), (1, 4, 2), (1, 3, 4), (2, 4, 3)]
OBJ = "".join(f"v {corner}\n" for corner in CORNERS) + "".join(
    f"f {a} {b} {c}\n" for a, b, c in FACES
)
FACET = "facet normal 0 0 0\n outer loop\n" + "  vertex {}\n" * 3 + " endloop\nendfacet\n"
STL = "solid s\n" + "".join(FACET.format(*(CORNERS[i - 1] for i in face)) for face in FACES)
STL += "endsolid s\n"


def load(contents):
    return supple.MjModel.from_xml_path("model.xml", {"model.xml": contents})


def mesh_volume(name, contents):
    xml = f"""<mujoco><asset><mesh name="m" file="{name}"/></asset>
      <worldbody><body><geom type="mesh" mesh="m" density="1"/></body></worldbody></mujoco>"""
    return supple.MjModel.from_xml_string(xml, {name: contents}).body_mass[1]


@pytest.mark.parametrize(
    ("name", "declared", "encoding"),
    [
        ("Würfel", "UTF-8", "utf-8-sig"),
        ("Würfel", "UTF-16", "utf-16"),
        ("Würfel", "UTF-16", "utf-16-be"),
        ("Würfel", "UTF-32", "utf-32"),
        ("Würfel", "ISO-8859-1", "latin-1"),
        ("Würfel", "ISO-8859-1", "utf-8"),
        ("рука", "windows-1251", "cp1251"),
        ("腕", "Shift_JIS", "shift_jis"),
    ],
)
def test_encodings(name, declared, encoding):
    text = f'<?xml version="1.0" encoding="{declared}"?>\r\n' + MODEL.format(name, "1 2 3")
    assert load(text.encode(encoding)).body(1).name == name


def test_an_undeclared_encoding_is_guessed_with_a_warning(capfd):
    assert load(MODEL.format("Würfel €", "1 2 3").encode("cp1252")).body(1).name == "Würfel €"
    assert "Windows-1252" in "".join(capfd.readouterr())


def test_half_a_wide_character():
    with pytest.raises(ValueError, match=r"model\.xml.*UTF-16.*cut short"):
        load(MODEL.encode("utf-16")[:-1])


def test_typeset_signs_and_spaces():
    model = load(MODEL.format("a", "\u22120.5\u00a01e\u22122 \u20133").encode())
    np.testing.assert_array_equal(model.body_pos[1], [-0.5, 0.01, -3])


def test_decimal_comma():
    with pytest.raises(ValueError, match=r"model\.xml:1.*pos.*'0,5' has a comma"):
        load(MODEL.format("a", "0,5 0 0").encode())


def test_zero_timestep():
    with pytest.raises(ValueError, match=r"timestep.*positive"):
        load(b'<mujoco><option timestep="0"/></mujoco>')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "text"), [("m.obj", OBJ), ("m.stl", STL), ("m.STL", STL.upper())])
def test_text_meshes(name, text, newline, encoding):
    contents = text.replace("\n", newline).encode(encoding)
    assert mesh_volume(name, contents) == pytest.approx(1.5 * 1.25 * 2.5 / 6)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("m.obj", OBJ.replace("2.5", "2,5"), "line 4.*comma"),
        ("m.obj", OBJ.replace("-", "\u2212"), "line 3.*ASCII"),
        ("m.obj", OBJ.replace("1.5 0 0", "1.5 0"), "line 2.*three numbers"),
        ("m.obj", OBJ[:-3], "line 8.*cut short"),
        ("m.stl", STL.replace("2.5", "2,5"), "line 12.*comma"),
        ("m.stl", STL[: STL.rindex("facet normal")], "cut short"),
        ("m.stl", "version https://git-lfs.github.com/spec/v1\nsize 684\n", "Git LFS"),
    ],
)
def test_damaged_meshes(name, text, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        mesh_volume(name, text.encode())


def test_a_chain_too_long_for_memory():
    links = "".join(
        f"""<link name="{i + 1}"><collision><geometry><sphere radius="1"/></geometry></collision>
        </link><joint name="{i}" type="continuous"><parent link="{i}"/><child link="{i + 1}"/>
        </joint>"""
        for i in range(15000)
    )
    with pytest.raises(ValueError, match="limit is 100000000"):
        load(f'<robot><link name="0"/>{links}</robot>'.encode())
