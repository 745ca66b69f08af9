"""Files load the same however they were typed, exported or saved."""

import numpy as np
import pytest
import supple
from asset_files import BINARY_STL, GMSH, OBJ, STL, VOLUME, archive, png, write_files
from models import EVERYTHING, URDF, differences

MODEL = '<mujoco><worldbody><body name="{}" pos="{}"/></worldbody></mujoco>'
SOLID = """<mujoco><asset><mesh name="m" file="{}"/></asset>
  <worldbody><body><geom type="mesh" mesh="m" density="1"/></body></worldbody></mujoco>"""
from_path, from_text = supple.MjModel.from_xml_path, supple.MjModel.from_xml_string


def load(contents):
    return from_path("model.xml", {"model.xml": contents})


def assert_is_the_tetrahedron(name, contents):
    contents = contents.encode() if isinstance(contents, str) else contents
    assert from_text(SOLID.format(name), {name: contents}).body_mass[1] == pytest.approx(VOLUME)


@pytest.mark.parametrize(
    ("name", "declared", "encoding"),
    [
        ("Würfel", "UTF-8", "utf-8-sig"),
        ("Würfel", "UTF-16", "utf-16"),
        ("Würfel", "UTF-16", "utf-16-be"),
        ("Würfel", "UTF-32", "utf-32"),
        ("Würfel", "UTF-32", "utf-32-le"),
        ("Würfel", "ISO-8859-1", "latin-1"),
        ("腕", "UTF-16", "utf-16"),
    ],
)
def test_encodings(name, declared, encoding):
    text = f'<?xml version="1.0" encoding="{declared}"?>\r\n' + MODEL.format(name, "1 2 3")
    assert load(text.encode(encoding)).body(1).name == name


def test_a_string_is_text_whatever_it_declares():
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + MODEL.format("Würfel", "1 2 3")
    assert from_text(text).body(1).name == "Würfel"


def test_comments_may_be_in_any_encoding():
    assert load(("<!-- 90° -->" + MODEL.format("a", "1 2 3")).encode("cp1252")).nbody == 2
    assert_is_the_tetrahedron("m.obj", ("# © 2007\no Würfel\n" + OBJ).encode("cp1252"))


@pytest.mark.parametrize("memory", ["10M ", " 10m\u00a0", "10485760\n"])
def test_spaces_around_an_amount_of_memory(memory):
    assert from_text(f'<mujoco><size memory="{memory}"/></mujoco>').narena == 10 << 20


def test_text_that_belongs_where_it_is(capfd):
    note = '<mujoco><custom><text name="t"><![CDATA[a <b> c]]></text></custom>\u200b></mujoco>'
    assert from_text(note).text_size[0] == len("a <b> c") + 1
    foreign = "<gazebo><material>Gazebo/Red</material></gazebo></robot>"
    assert differences(from_text(URDF.replace("</robot>", foreign)), from_text(URDF)) == []
    assert "between elements" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("slip", ["s", '2d texture="a"/>'])
def test_a_slip_that_loses_nothing_gets_a_warning(capfd, slip):
    from_text(f"<mujoco>\n{slip}</mujoco>")
    assert f"line 2: the text '{slip}'" in "".join(capfd.readouterr())


def test_typeset_signs_and_spaces():
    model = from_text(MODEL.format("a", "\u22120.5\u00a01e\u22122\u2009\u20133\u200b"))
    np.testing.assert_array_equal(model.body_pos[1], [-0.5, 0.01, -3])


def test_a_model_pasted_from_a_web_page():
    pasted = EVERYTHING.replace('" ', '"\u00a0').replace("<geom ", "\u00a0<geom\u00a0")
    pasted = pasted.replace('value="3"', 'value="30e\u22121"')
    assert differences(from_text(pasted), from_text(EVERYTHING.replace('e="3"', 'e="30e-1"'))) == []
    assert from_text(MODEL.format("a\u00a0b", "0 0 0")).body(1).name == "a\u00a0b"


def test_a_number_too_small_to_hold_is_zero():
    np.testing.assert_array_equal(
        from_text(MODEL.format("a", "1e-400 +1 1.")).body_pos[1], [0, 1, 1]
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (EVERYTHING, ["true", "false", "implicitfast", "enable", "capsule", "rgb depth", "quat"]),
        (URDF, ["revolute"]),
    ],
    ids=["MJCF", "URDF"],
)
def test_keywords_in_another_letter_case(text, words):
    shouted = text
    for word in words:
        assert f'"{word}"' in shouted
        shouted = shouted.replace(f'"{word}"', f'" {word.upper()}"')
    assert differences(from_text(text), from_text(shouted)) == []


def test_a_deep_chain_keeps_its_order_and_its_line_numbers():
    opening = '<body name="{0}" pos="{0} 0 0"><!-- <body> --><site name="a>/{0}"/>\n'
    chain = "".join(opening.format(i) for i in range(900)) + "{}" + "<site/></body>" * 900
    text = f"<mujoco><worldbody>{chain}</worldbody></mujoco>"
    model = from_text(text.format(""))
    np.testing.assert_array_equal(model.body_parentid[1:], range(900))
    np.testing.assert_array_equal(model.site_bodyid, np.repeat(range(1, 901), 2))
    with pytest.raises(ValueError, match="line 901: <gem>"):
        from_text(text.format("<gem/>"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("minus", ["-", "\u2212"])
def test_text_meshes(newline, encoding, minus):
    def saved(text):
        return text.replace("\n", newline).replace("-", minus).encode(encoding)

    for name, text in [("m.obj", OBJ), ("m.stl", STL), ("m.STL", STL.upper())]:
        assert_is_the_tetrahedron(name, saved(text))
    flex = '<mujoco><worldbody><flexcomp name="f" type="gmsh" file="m.msh"/></worldbody></mujoco>'
    assert from_text(flex, {"m.msh": saved(GMSH)}).body_pos[3, 1] == -1.25


EXPORTED = {
    "indented.stl": "\n  " + STL,
    "named.stl": STL.replace("solid s", "solid vertex #1"),
    "one line.stl": STL.replace("\n", " "),
    "two solids.stl": STL.replace("endfacet\n", "endfacet\nendsolid\nsolid\n", 1),
    "no normals.stl": STL.replace("normal 0 0 0", "normal -nan 1.#IND nan"),
    "padded text.stl": STL + "\0\0",
    "padded.stl": BINARY_STL + b"\r\n",
    "uncounted.stl": bytes(84) + BINARY_STL[84:],
    "says solid.stl": b"solid part".ljust(80) + BINARY_STL[80:],
    "from C.obj": OBJ.rstrip() + "\0",
    "exponents.obj": OBJ.replace("2.5", "+.25E+1"),
    "colored.obj": OBJ.replace("2.5", "2.5 0.8 0.8 0.8"),
    "commented.obj": "mtllib missing.mtl\no Würfel\nusemtl red\n" + OBJ.replace("\n", " # ok\n"),
    "continued.obj": OBJ.replace("f 1 2", "f 1 \\\n 2"),
    "relative.obj": OBJ.replace("f 2 4 3", "f -3 -1 -2"),
    "sliver.obj": OBJ.replace("f 1 2 3", "f 1 2\nf\t1  2 3"),
    "some normals.obj": "vn nan nan nan\nvt 0 0\n" + OBJ.replace("1 2 3", "1/1/1 2//1 3/1"),
}


@pytest.mark.parametrize("name", EXPORTED)
def test_meshes_as_exporters_write_them(name):
    assert_is_the_tetrahedron(name, EXPORTED[name])


@pytest.mark.parametrize(
    "image",
    [
        png([b"\x40"], 2, depth=1),
        png([b"\0\0\xff\xff"], 2, depth=16),
        png([b"\0\x80\xff\x80"], 2, color=4),
        png([b"\1\0"], 2, color=3, PLTE=b"\xff\xff\xff\0\0\0", tEXt=b"Software\0IDAT"),
        png([b"\0\0\0\xff\xff\xff\xff\xff"], 2, color=6) + b"\n",
    ],
    ids=["1 bit", "16 bits", "gray and alpha", "palette", "bytes after the end"],
)
def test_every_kind_of_png(image):
    xml = '<mujoco><asset><texture type="2d" file="t.png"/></asset></mujoco>'
    assert from_text(xml, {"t.png": image}).tex_data.tolist() == [0, 0, 0, 255, 255, 255]


def test_paths_from_windows(tmp_path, capfd):
    path = write_files(
        tmp_path,
        {
            "model.xml": r'<mujoco><include file="Parts\Solid.XML"/></mujoco>',
            "parts/solid.xml": SOLID.format(r"..\Meshes\M.obj"),
            "meshes/m.OBJ": OBJ,
        },
    )
    assert from_path(path).body_mass[1] == pytest.approx(VOLUME)
    assert "".join(capfd.readouterr()).count("letter case differs") == 2
    (tmp_path / "meshes/m.obj").write_text(OBJ)
    with pytest.raises(ValueError, match=r"solid\.xml:1.*both.*m\.OBJ.*m\.obj"):
        from_path(path)


def test_archives_from_windows_and_macos(tmp_path):
    files = {
        "__MACOSX/._a.xml": "attributes",
        "robot/package.xml": "<package/>",
        r"robot\mjcf\Robot.XML": SOLID.format(r"..\Collision\M.obj"),
        "robot/a_visual/m.obj": OBJ.replace("2.5", "9"),
        r"robot\collision\m.obj": OBJ,
    }
    path = write_files(tmp_path, {"robot.mjz": archive(files)})
    assert from_path(path).body_mass[1] == pytest.approx(VOLUME)
