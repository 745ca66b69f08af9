"""The file that is read is the one that was meant, in an archive and in memory."""

import io
import zipfile

import pytest
import supple
from asset_files import OBJ, VOLUME, archive, write_files

BALL = '<mujoco><worldbody><geom size="{}"/></worldbody></mujoco>'
SOLID = """<mujoco model="robot"><asset><mesh name="m" file="{}"/></asset>
  <worldbody><body><geom type="mesh" mesh="m" density="1"/></body></worldbody></mujoco>"""
LARGER = OBJ.replace("2.5", "9")


def load(folder, files):
    return supple.MjModel.from_xml_path(write_files(folder, {"arm.mjz": archive(files)}))


def test_the_order_in_which_an_archive_is_searched_for_its_model(tmp_path):
    names = ["arm.xml", "arm/arm.xml", "model.xml", "arm/model.xml", "floor.xml"]
    for first in range(len(names)):
        files = {name: BALL.format(i + 1) for i, name in enumerate(names) if i >= first}
        assert load(tmp_path, files).geom_size[0, 0] == first + 1
        assert supple.MjSpec.from_zip(tmp_path / "arm.mjz").geoms[0].size[0] == first + 1


def test_otherwise_its_model_is_the_one_that_no_other_uses(tmp_path):
    scene = """<mujoco><include file="../a.xml"/><asset><model name="b" file="b.xml"/></asset>
      <worldbody><attach model="b" prefix="b"/></worldbody></mujoco>"""
    files = {"a.xml": BALL.format(1), "x/scene.xml": scene, "x/b.xml": BALL.format(2)}
    assert load(tmp_path, files | {"package.xml": "<package/>"}).ngeom == 2
    for other in (BALL.format(3), "<mujoco><broken"):
        with pytest.raises(ValueError, match=r"could be 'c\.xml' or 'x/scene\.xml'"):
            load(tmp_path, files | {"c.xml": other})


@pytest.mark.parametrize("stored", ["visual/m.obj", "old/collision/m.obj", "m.obj"])
def test_an_archive_substitutes_no_file(tmp_path, stored):
    files = {"model.xml": SOLID.format("collision/m.obj"), stored: OBJ, "collision/n.obj": OBJ}
    with pytest.raises(ValueError, match=r"no file 'collision/m\.obj'"):
        load(tmp_path, files)
    with pytest.raises(ValueError, match=r"no file 'a/i\.xml'"):
        load(tmp_path, {"model.xml": '<mujoco><include file="a/i.xml"/></mujoco>', "b/i.xml": BALL})


@pytest.mark.parametrize("stored", ["m.obj", "robot/meshes/m.obj"])
def test_an_archive_of_a_vfs_as_mujoco_writes_it(stored):
    files = {stored: OBJ, "unused.xml": BALL.format(1), "robot.xml": SOLID.format("meshes/m.obj")}
    model = supple.MjSpec.from_zip(io.BytesIO(archive(files))).compile()
    assert model.body_mass[1] == pytest.approx(VOLUME)


@pytest.mark.parametrize("top", ["", "hand/", "src/hand/", "renamed/"])
def test_a_ros_package_in_an_archive(tmp_path, top):
    robot = """<robot><link name="a"><collision><geometry>
      <mesh filename="package://hand/collision/m.obj"/></geometry></collision></link></robot>"""
    files = {f"{top}urdf/hand.urdf": robot, f"{top}visual/m.obj": LARGER}
    with pytest.raises(ValueError, match="cannot find 'package://hand/collision"):
        load(tmp_path, files)
    assert abs(load(tmp_path, files | {f"{top}collision/m.obj": OBJ}).mesh_vert).max() < 2.5


def test_a_file_in_memory_does_not_hide_one_of_another_folder(tmp_path):
    path = write_files(tmp_path, {"a.xml": SOLID.format("collision/m.obj"), "collision/m.obj": OBJ})
    model = supple.MjModel.from_xml_path(path, {"visual/m.obj": LARGER.encode()})
    assert model.body_mass[1] == pytest.approx(VOLUME)


def test_a_name_that_fits_two_files_in_memory_is_refused():
    files = {"a/m.obj": OBJ.encode(), "b/m.obj": LARGER.encode()}
    with pytest.raises(ValueError, match=r"could mean 'a/m\.obj' or 'b/m\.obj'"):
        supple.MjModel.from_xml_string(SOLID.format("m.obj"), files)


def test_a_path_leads_into_a_zip_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "parts.ZIP", "w") as archive:
        archive.writestr("arm/main.xml", '<mujoco><include file="../shared.xml"/></mujoco>')
        archive.writestr("shared.xml", '<mujoco><worldbody><site name="s"/></worldbody></mujoco>')
    assert supple.MjModel.from_xml_path(tmp_path / "parts.ZIP/arm/main.xml").site("s").id == 0
    with pytest.raises(ValueError, match=r"cannot read the file .*absent\.xml"):
        supple.MjModel.from_xml_path(tmp_path / "parts.ZIP/absent.xml")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "parts.ZIP").read_bytes()[:50])
    with pytest.raises(ValueError, match=r"cut\.zip.*truncated"):
        supple.MjModel.from_xml_path(tmp_path / "cut.zip/arm/main.xml")
    (tmp_path / "folder.zip").mkdir()
    (tmp_path / "folder.zip/main.xml").write_text("<mujoco/>")
    assert supple.MjModel.from_xml_path(tmp_path / "folder.zip/main.xml").nbody == 1
