import copy
import pickle
import struct
import subprocess
import zipfile
import zlib

import mujoco
import numpy as np
import pytest
import supple
from models import EVERYTHING, PINNED_FLEX, TETRAHEDRON, URDF, differences

each_model = pytest.mark.parametrize(
    "xml", [EVERYTHING, PINNED_FLEX, URDF], ids=["everything", "flex", "urdf"]
)
load = supple.MjModel.from_xml_string


def saved(model, folder):
    supple.mj_saveLastXML(folder / "saved.xml", model)
    return supple.MjModel.from_xml_path(folder / "saved.xml")


@each_model
def test_mjcf_compiles_to_the_same_model(xml, tmp_path):
    model = load(xml)
    assert differences(model, saved(model, tmp_path)) == []


@each_model
def test_mujoco_reads_the_same_model_from_it(xml, monkeypatch):
    monkeypatch.setenv("SUPPLE_COMPAT", mujoco.__version__.rpartition(".")[0])
    ours, theirs = (
        load(xml),
        mujoco.MjModel.from_xml_string(supple.MjSpec.from_string(xml).to_xml()),
    )
    assert ours.names == theirs.names
    names = """qpos0 body_pos body_mass jnt_range actuator_ctrlrange flex_vert"""
    for name in names.split():
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-6, 1e-7, name)
    np.testing.assert_allclose(ours.eq_data[:, :11], theirs.eq_data[:, :11], 1e-6, 1e-7)


def test_mujoco_reads_the_first_cell_of_a_strain_constraint():
    xml = PINNED_FLEX.replace('<pin id="0 1"/>', '<edge equality="strain"/>')
    xml = xml.replace('<elasticity young="1e3" poisson="0.2"/>', "").replace("<joint/>", "")
    xml = xml.replace(' internal="false"', "")
    saved = mujoco.MjModel.from_xml_string(supple.MjSpec.from_string(xml).to_xml())
    assert saved.eq_data[0].tolist() == mujoco.MjModel.from_xml_string(xml).eq_data[0].tolist()


def test_saving_again_gives_the_same_text():
    text = supple.MjSpec.from_string(EVERYTHING).to_xml()
    assert supple.MjSpec.from_string(text).to_xml() == text
    assert '<default class="tip">' in text and '<frame name="offset"' in text


def test_bundled_models_survive(root, tmp_path):
    for path in sorted(root.glob("model/*/*.xml")):
        if path.stem == path.parent.name or path.parent.name == "flex":
            model = supple.MjModel.from_xml_path(path)
            assert differences(model, saved(model, tmp_path)) == [], path


@pytest.mark.parametrize("option", ["", 'fusestatic="true"', 'settotalmass="5" alignfree="true"'])
def test_edits_of_the_model_are_saved(option, tmp_path):
    model = load(EVERYTHING.replace("<compiler", f"<compiler {option}"))
    model.opt.gravity[2] = -1
    model.body("ball").mass = 7
    model.body("前臂").pos += 0.1
    model.geom("wedge").pos += 0.2
    model.geom("upper").size[1] = 0.4
    model.joint("elbow").range = [-0.5, 0.25]
    model.joint("elbow").damping = 3
    model.camera("eye").quat = [0, 1, 0, 0]
    model.key_qvel[2, 0] = 4
    again = saved(model, tmp_path)
    assert again.opt == model.opt
    names = """body_pos geom_pos geom_size jnt_range dof_damping cam_quat key_qvel"""
    for name in names.split():
        if not (name == "geom_pos" and "alignfree" in option):
            np.testing.assert_allclose(getattr(again, name), getattr(model, name), 0, 1e-12, name)
    assert again.body("ball").mass == pytest.approx(7)


@pytest.fixture
def assembly(tmp_path):
    """A model with an attached one that has other units, folders and rules of inertia."""
    (tmp_path / "part/meshes").mkdir(parents=True)
    (tmp_path / "part/meshes/tip.obj").write_bytes(TETRAHEDRON)
    (tmp_path / "part/part.xml").write_text("""
      <mujoco model="part">
        <compiler angle="radian" meshdir="meshes" boundmass="2000"/>
        <asset><mesh file="tip.obj"/></asset>
        <worldbody><body name="tip" euler="0 1 0">
          <joint range="-1 1"/><geom type="mesh" mesh="tip"/>
        </body></worldbody>
        <keyframe><key name="bent" qpos="0.5"/></keyframe>
      </mujoco>""")
    (tmp_path / "whole.xml").write_text("""
      <mujoco>
        <asset><model file="part/part.xml"/></asset>
        <worldbody><body><joint range="-9 9" ref="3"/><geom size="0.1"/>
          <attach model="part" body="tip" prefix="p/"/>
        </body></worldbody>
      </mujoco>""")
    return tmp_path / "whole.xml"


def test_attached_models_survive_in_another_folder(assembly, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    model = supple.MjModel.from_xml_path(assembly)
    assert differences(model, saved(model, tmp_path / "elsewhere")) == []
    names = [name.rpartition("/")[2] for name in supple.mju_getXMLDependencies(assembly)]
    assert sorted(names) == ["part.xml", "tip.obj", "whole.xml"]


def test_an_archive_holds_the_assets(assembly, tmp_path):
    spec = supple.MjSpec.from_file(assembly)
    model, archive = spec.compile(), tmp_path / "whole.mjz"
    assert spec.encode(archive) == archive.stat().st_size
    (tmp_path / "part/meshes/tip.obj").unlink()
    assert zipfile.ZipFile(archive).namelist() == ["assets/tip.obj", "model.xml"]
    assert differences(model, supple.MjModel.from_xml_path(archive)) == []
    assert mujoco.MjSpec.from_zip(str(archive)).compile().nmeshvert == 4
    archive.write_bytes(archive.read_bytes()[:100])
    with pytest.raises(ValueError, match="not a whole zip archive"):
        supple.MjModel.from_xml_path(archive)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.xml"
    path.write_text("precious")
    spec = supple.MjSpec()
    spec.add_texture(name="pixels", width=1, height=1, data=b"abc")
    with pytest.raises(supple.FatalError, match="cannot hold its pixels"):
        spec.to_file(path)
    with pytest.raises(supple.FatalError, match="No such file"):
        supple.mj_saveModel(spec.compile(), tmp_path / "absent/model.mjb")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_only_the_last_model_can_be_saved(tmp_path):
    first, _ = load(EVERYTHING), load(URDF)
    with pytest.raises(supple.FatalError, match="not compiled from this spec"):
        supple.mj_saveLastXML(tmp_path / "model.xml", first)


def as_bytes(model):
    buffer = np.empty(supple.mj_sizeModel(model), np.uint8)
    supple.mj_saveModel(model, None, buffer)
    return buffer.tobytes()


def from_bytes(contents):
    return supple.MjModel.from_binary_path("model.mjb", {"model.mjb": bytes(contents)})


def sealed(contents):
    return (
        contents[:12] + struct.pack("<IQ", zlib.crc32(contents[24:]), len(contents)) + contents[24:]
    )


@each_model
def test_the_binary_form_is_exact(xml):
    model = load(xml)
    model.geom_friction[0] = 0.123
    assert differences(model, from_bytes(as_bytes(model)), 0) == []
    assert differences(model, pickle.loads(pickle.dumps(model)), 0) == []


def test_a_file_of_version_1_still_loads(root):
    model = supple.MjModel.from_binary_path(root / "test/python/version1.mjb")
    both = [supple.MjData(model), supple.MjData(load(URDF))]
    for data in both:
        data.qvel = 1
        supple.mj_step(data.model, data, 100)
    assert model.body("arm").mass == 2 and both[0].joint("hinge").qpos > 0.2
    assert both[0].qpos == pytest.approx(both[1].qpos)


def test_a_field_from_a_later_release_is_skipped():
    model = load(URDF)
    extra = b"\x05later" + struct.pack("<cQQd", b"d", 1, 1, 0.5)
    assert differences(model, from_bytes(sealed(as_bytes(model) + extra)), 0) == []


def test_damaged_files_are_refused():
    contents = as_bytes(load(URDF))
    theirs = mujoco.MjModel.from_xml_string(URDF)
    mujoco.mj_saveModel(theirs, None, foreign := np.empty(mujoco.mj_sizeModel(theirs), np.uint8))
    for bad, message in [
        (contents[:-1], "cut short"),
        (contents[:-1] + b"\1", "checksum"),
        (contents[:8] + b"\3" + contents[9:], "version 3"),
        (sealed(contents[:-3]), "past its end"),
        (sealed(contents.replace(b"geom_size", b"geom_sise")), "lacks the field geom_size"),
        (b"<mujoco/>", "not a binary model"),
        (foreign, "saved by MuJoCo.*supple-compile"),
    ]:
        with pytest.raises(ValueError, match=message):
            from_bytes(bad)


@pytest.mark.parametrize("xml", [EVERYTHING, PINNED_FLEX], ids=["everything", "flex"])
def test_each_index_is_checked(xml):
    model = load(xml)
    endings = ("id", "adr", "num", "colind", "rownnz", "_face", "_elem", "_edge", "_graph")
    unchecked = []
    for name in dir(model):
        array = getattr(model, name)
        if name.endswith(endings) and np.size(array) and np.asarray(array).dtype.kind == "i":
            before = array.copy()
            array[...] = 10**6
            try:
                from_bytes(as_bytes(model))
                unchecked.append(name)
            except ValueError as error:
                assert "out of range" in str(error)
            array[...] = before
    # These start runs that are empty here.
    unused = "bvhadr octadr texcoordadr evpairadr stateadr nodeadr vertedgeadr flexvert_J_rowadr"
    unused += " capadr obbadr ridgeadr"
    assert [name for name in unchecked if not name.endswith(tuple(unused.split()))] == []


def test_pickled_data_continues_exactly(root):
    model = supple.MjModel.from_xml_path(root / "model/humanoid/humanoid.xml")
    data = supple.MjData(model)
    supple.mj_step(model, data, 300)
    again = pickle.loads(pickle.dumps(data))
    assert data.ncon > 0 and again.contact == data.contact
    np.testing.assert_array_equal(again.efc_force, data.efc_force)
    supple.mj_step(model, data, 50)
    supple.mj_step(again.model, again, 50)
    np.testing.assert_array_equal(again.qpos, data.qpos)
    assert copy.copy(model.opt) == pickle.loads(pickle.dumps(model.opt)) == model.opt


def test_printing(tmp_path):
    model, path = load(URDF), tmp_path / "out.txt"
    supple.mj_printFormattedModel(model, path, "%.2f")
    assert "body_mass (2 x 1)" in path.read_text()
    assert ["1", "arm", "2.00"] in [line.split() for line in path.read_text().splitlines()]
    data = supple.MjData(model)
    data.qvel = 1.25
    supple.mj_printData(model, data, path)
    assert ["0", "1.25"] in [line.split() for line in path.read_text().splitlines()]
    with pytest.raises(supple.FatalError, match="not a printf format"):
        supple.mj_printFormattedData(model, data, path, "%s")
    assert "freejoint: name group align" in supple.mj_printSchema(False, False)


def test_the_compile_program(build, tmp_path):
    def run(*arguments):
        command = [build / "bin/compile", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "a.urdf").write_text(URDF)
    assert run("a.urdf").stdout == "a.urdf: 2 bodies, 1 dofs, 1 geoms, 0 actuators, 0 warnings\n"
    for step in ["a.urdf a.xml", "a.xml a.mjz", "a.mjz a.mjb", "a.mjb a.txt", "-f a.urdf a.xml"]:
        assert run(*step.split()).returncode == 0
    assert differences(load(URDF), supple.MjModel.from_binary_path(tmp_path / "a.mjb")) == []
    for step, message in [
        ("a.urdf a.xml", "exists"),
        ("a.urdf a.usd", "must end in"),
        ("a.mjb b.xml", "only from a model that was read as text"),
        ("absent.xml", "cannot read"),
    ]:
        result = run(*step.split())
        assert result.returncode == 1 and message in result.stderr
    (tmp_path / "odd.xml").write_text('<mujoco><worldbody><frame z="1"/></worldbody></mujoco>')
    result = run("odd.xml")
    assert "no attribute 'z'" in result.stderr and "1 warnings" in result.stdout
