"""A broken or greedy file gets a message with its place and its cause, and is never misread."""

import struct

import pytest
import supple
from asset_files import BINARY_STL, GMSH, MSH, OBJ, PNG, STL, archive, png, write_files
from models import URDF

from_path, from_text = supple.MjModel.from_xml_path, supple.MjModel.from_xml_string
LFS = "version https://git-lfs.github.com/spec/v1\nsize 684\n"
ARM = '<body name="arm"><joint name="elbow"/><geom size="1"/></body>'


def world(contents):
    return f"<worldbody>{contents}</worldbody>"


def asset(contents):
    return f"<asset>{contents}</asset>"


def refusal(folder, files):
    with pytest.raises(ValueError) as raised:
        from_path(write_files(folder, files))
    return raised


@pytest.mark.parametrize("route", ["direct", "included", "attached"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (world('<body pos="0,5 0 0"/>'), "<body>.*pos.*'0,5' has a comma"),
        (world('<body name="b" pos="nan 0 0"/>'), '<body name="b">.*pos.*not a number'),
        (world('<geom size="1" friction="-Inf"/>'), "<geom>.*friction.*finite"),
        (world('<geom size="1" rgba="1e40 0 0 1"/>'), "<geom>.*rgba.*out of range"),
        (world('<geom size="1" condim="2"/>'), "<geom>.*condim"),
        (world("<geom size=\u201c1\u201d/>"), "plain quotes"),
        ('<option timestep="0"/>', "<option>.*timestep.*positive"),
        ('<visual><map znear="0"/></visual>', "<map>.*znear.*positive"),
        (world('<body>joint axis="0 1 0"/><geom size="1"/></body>'), "'joint axis.*lost its '<'"),
        (world('<body><geom size="1"/>freejoint/></body>'), "'freejoint/>' stands between"),
        (world('<geom size="1"/> mass="5"/>'), "'mass=.*stands between"),
        (world('<geom size="1">0.5</geom>'), "'0.5' stands between"),
        ('option gravity="0 0 0"/>', "'option gravity.*stands between"),
        ('<option timstep="1"/>', "<option>.*'timstep'; did you mean 'timestep'"),
        ("<actuators/>", "<actuators>.*did you mean 'actuator'"),
        (world("<body><Geom/></body>"), "<Geom>.*did you mean 'geom'"),
        (world('<replicate cuont="2"/>'), "'count' is required; is 'cuont' meant"),
        (world(ARM + '<camera target="ram"/>'), "<camera>.*did you mean 'arm'"),
        (world('<geom class="man"/>'), "<geom>.*did you mean 'main'"),
        ('<extension><plugin plugin="mujoco.pdi"/></extension>', "did you mean 'mujoco.pid'"),
        (asset('<mesh file="prat.obj"/>'), r"<mesh.*prat\.obj'; did you mean 'part\.obj'"),
        (world(ARM + ARM), "already used on line 2 of .*bad.xml"),
    ],
)
def test_a_fault_is_placed_in_its_own_file(tmp_path, route, fault, cause):
    outer = {
        "included": '<include file="bad.xml"/>',
        "attached": asset('<model name="m" file="bad.xml"/>')
        + world('<attach model="m" prefix=""/>'),
    }
    files = {"outer.xml": f"<mujoco>{outer[route]}</mujoco>"} if route in outer else {}
    files |= {"bad.xml": f"<mujoco>\r{fault}\r</mujoco>", "part.obj": OBJ}
    refusal(tmp_path, files).match(rf"bad\.xml:2: .*{cause}")


def test_what_an_attached_model_loses_to_a_misspelling_gets_a_warning(capfd):
    part = f'<mujoco>{world(ARM)}<actuator><motor joint="elbwo"/></actuator></mujoco>'
    scene = asset('<model name="m" file="m.xml"/>') + world('<attach model="m" prefix=""/>')
    assert from_text(f"<mujoco>{scene}</mujoco>", {"m.xml": part.encode()}).nu == 0
    assert "m.xml:1: <motor>: it is left out" in "".join(capfd.readouterr())


@pytest.mark.parametrize("solref", ["0.05 0", "0.05 -10", "-100"])
def test_a_mixed_solref_acts_as_the_default_with_a_warning(capfd, solref):
    def acceleration(attribute):
        arm = ARM.replace("<joint", f'<joint range="1 2" {attribute}')
        model = from_text(f"<mujoco>{world(arm)}</mujoco>")
        supple.mj_forward(model, data := supple.MjData(model))
        return data.qacc[0]

    assert acceleration(f'solreflimit="{solref}"') == acceleration("") > 0
    assert '<joint name="elbow">: a solref' in "".join(capfd.readouterr())


def test_a_range_may_be_open():
    model = from_text(f"<mujoco>{world(ARM)}</mujoco>".replace("<joint", '<joint range="0 inf"'))
    assert model.jnt_range[0, 1] == float("inf")


DAMAGED = [
    ("m.obj", OBJ.replace("2.5", "2,5"), "line 4.*comma"),
    ("m.obj", "vt 0,5 0\n" + OBJ, "line 1.*comma"),
    ("m.obj", OBJ.replace("1.5 0 0", "1.5 0"), "line 2.*three numbers"),
    ("m.obj", OBJ.replace("2.5", "inf"), "infinite"),
    ("m.obj", OBJ + "f 1 2 3 9\n", "uses v 9.*only 4"),
    ("m.obj", OBJ + "f 1 2 x\n", "line 9.*whole number"),
    ("m.obj", OBJ + "f 1 2 -5\n" + OBJ, "line 9.*no v -5"),
    ("m.obj", OBJ.replace("2.5", "2.500.000"), "line 4.*not a number"),
    ("m.obj", OBJ.encode("utf-16-le"), "line 1.*zero byte"),
    ("m.obj", OBJ.replace("2.5", "2e"), "'2e' is not a number"),
    ("m.obj", OBJ.replace("2.5", "-"), "'-' is not a number"),
    ("m.obj", OBJ[:-3], "cut short"),
    ("m.obj", STL, "no vertices"),
    ("m.obj", "", "empty"),
    ("m.obj", "\n<!DOCTYPE html><html>", "web page"),
    ("m.stl", STL.replace("2.5", "2,5"), "line 12.*comma"),
    ("m.stl", STL[: STL.rindex("facet normal")], "cut short"),
    ("m.stl", BINARY_STL[:-1], "truncated.*3 of its 4"),
    ("m.stl", b"solid" + BINARY_STL[5:200], "truncated"),
    ("m.stl", BINARY_STL + BINARY_STL[84:], "8 faces, but its header says 4"),
    ("m.stl", OBJ, "does not start with 'solid'"),
    ("m.stl", LFS, "Git LFS"),
    ("m.msh", MSH[:-1], "truncated"),
    ("m.dae", "<COLLADA/>", "empty|no shapes"),
    ("m.fbx", "Kaydara", "convert it to STL, OBJ, COLLADA"),
    ("t.png", PNG[:-14], "truncated"),
    ("t.png", PNG[:44] + b"\xaa" + PNG[45:], "cannot be read as PNG"),
    ("t.png", PNG[:-13] + b"\xaa" + PNG[-12:], "CRC error"),
    ("t.png", b"\xff\xd8\xff\xe0", "JPEG"),
    ("t.png", png([b"\0"], 1 << 16, height=1 << 16), "pixels.*limit"),
    ("t.png", LFS, "Git LFS"),
    ("f.msh", GMSH.replace("2.5", "2,5"), "comma"),
    ("f.msh", GMSH[:-15], "cut short"),
    (
        "i.xml",
        '<mujoco>\n<option name="ü"/></mujoco>'.encode("cp1252"),
        ":2.*save the file as UTF-8",
    ),
    ("i.xml", LFS, "Git LFS"),
    ("i.xml", "<mujoco/>".encode("utf-16")[:-1], "UTF-16.*cut short"),
    ("i.xml", '<mujoco><include file="model.xml"/></mujoco>', "cycle"),
    ("a.xml", f"""<mujoco>{asset('<model file="model.xml"/>')}</mujoco>""", "cycle"),
]


@pytest.mark.parametrize(("name", "contents", "cause"), DAMAGED, ids=[row[2] for row in DAMAGED])
def test_damaged_assets(tmp_path, name, contents, cause):
    use = {
        "m": asset('<mesh file="{}"/>'),
        "t": asset('<texture type="2d" file="{}"/>'),
        "f": world('<flexcomp name="f" type="gmsh" file="{}"/>'),
        "i": '<include file="{}"/>',
        "a": asset('<model file="{}"/>'),
    }[name[0]].format(name)
    files = {"model.xml": f"<mujoco>{use}</mujoco>", name: contents}
    refusal(tmp_path, files).match(f"{name}.*{cause}")


def test_a_misspelt_word_in_urdf_gets_a_warning(capfd):
    from_text(URDF.replace('rpy="0 0.5 0"', 'ryp="0 0.5 0"').replace("<limit", "<limits"))
    warnings = "".join(capfd.readouterr())
    assert "'ryp' is ignored; did you mean 'rpy'" in warnings
    assert "'limits' is ignored; did you mean 'limit'" in warnings


@pytest.mark.parametrize("tag", ["origin", "limit", "mass"])
def test_a_tag_of_urdf_that_has_lost_its_bracket(tag):
    line = URDF[: URDF.index(f"<{tag} ")].count("\n") + 1
    with pytest.raises(ValueError, match=f"line {line}: the text '{tag} "):
        from_text(URDF.replace(f"<{tag} ", f"{tag} ", 1))


GREEDY = {
    "nested elements": world("<body>" * 5000 + "</body>" * 5000),
    "elements": world('<replicate count="900">' * 3 + "<site/>" + "</replicate>" * 3),
    "points": world('<flexcomp name="f" dim="3" count="2000 2000 2000"/>'),
    "points in one flexcomp or composite": world('<composite type="cable" count="999999999"/>'),
    "pixels": asset('<texture name="t" builtin="flat" width="99999"/>'),
    "samples": asset('<hfield name="h" nrow="40000" ncol="40000" size="1 1 1 1"/>'),
    "nkey": '<size nkey="2000000000"/>',
    "nuserdata": '<size nuserdata="2000000000"/>',
    "size": '<custom><numeric name="n" size="2000000000"/></custom>',
    "nsample": '<sensor><clock nsample="2000000000"/></sensor>',
    "rangefinder": world('<camera name="c" resolution="30000 30000"/>')
    + '<sensor><rangefinder camera="c"/></sensor>',
    "bytes for its arrays": '<size nuser_site="9999999"/>'
    + world('<replicate count="999"><site/></replicate>'),
    "length range": '<compiler><lengthrange mode="all" inttotal="1e30"/></compiler>'
    + world(ARM)
    + '<actuator><motor joint="elbow"/></actuator>',
}


@pytest.mark.parametrize("limit", GREEDY)
def test_a_refusal_names_its_limit(limit):
    with pytest.raises(ValueError, match=f"{limit}.*the limit is"):
        from_text(f"<mujoco>{GREEDY[limit]}</mujoco>")


def test_models_that_double_at_each_level():
    twice = asset('<model name="a" file="{0}.xml"/><model name="b" file="{0}.xml"/>')
    files = {f"{i}.xml": f"<mujoco>{twice.format(i + 1)}</mujoco>".encode() for i in range(30)}
    with pytest.raises(ValueError, match="model files, and the limit is"):
        from_path("0.xml", files | {"30.xml": b"<mujoco/>"})


def test_a_chain_too_long_for_memory():
    links = "".join(
        f"""<link name="{i + 1}"><collision><geometry><sphere radius="1"/></geometry></collision>
        </link><joint name="{i}" type="continuous"><parent link="{i}"/><child link="{i + 1}"/>
        </joint>"""
        for i in range(15000)
    )
    with pytest.raises(ValueError, match="limit is 100000000"):
        from_text(f'<robot><link name="0"/>{links}</robot>')


@pytest.mark.parametrize(
    "use",
    [
        asset('<mesh file="{}/m.obj"/>'),
        '<compiler meshdir="{}"/>' + asset('<mesh file="m.obj"/>'),
        asset('<texture name="t" fileup="{}/t.png"/>'),
        asset('<model file="{}/i.xml"/>'),
        '<include file="{}/i.xml"/>',
        world('<flexcomp name="f" type="mesh" file="{}/m.obj"/>'),
    ],
)
def test_an_archive_reads_nothing_outside_itself(tmp_path, use):
    model = f"<mujoco>{use.format(tmp_path)}</mujoco>"
    files = {"model.xml": model, "m.obj": OBJ, "t.png": PNG, "i.xml": "<mujoco/>"}
    from_path(write_files(tmp_path, files))
    refusal(tmp_path, {"a.mjz": archive({"model.xml": model})}).match("nothing outside it is read")


@pytest.mark.parametrize(("size", "cause"), [(2**32 - 2, "unpack, and the limit"), (3, "damaged")])
def test_an_archive_is_held_to_the_sizes_that_it_states(tmp_path, size, cause):
    contents = bytearray(archive({"model.xml": "<mujoco/>" + " " * 99999}))
    struct.pack_into("<I", contents, contents.rindex(b"PK\1\2") + 24, size)
    refusal(tmp_path, {"a.mjz": bytes(contents)}).match(f"a.mjz.*{cause}")
