import ast
import copy
import gc
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
import supple
from models import TETRAHEDRON

BALL = """<mujoco><worldbody><geom name="floor" type="plane" size="0 0 1"/>
  <body pos="0 0 0.099"><freejoint/><geom size="0.1" mass="2"/><site/></body>
</worldbody></mujoco>"""


@pytest.fixture
def model():
    return supple.MjModel.from_xml_string(BALL)


def test_arrays_are_views_that_keep_their_owner(model):
    data = supple.MjData(model)
    positions = data.qpos
    data.qvel = [0, 0, 3, 0, 0, 0]
    supple.mj_step(model, data, nstep=10)
    assert data.time == pytest.approx(0.02)
    height = data.qpos[2]
    del data
    gc.collect()
    assert positions[2] == height > 0.15


def test_an_edit_of_the_model_takes_effect(model):
    data = supple.MjData(model)
    model.opt.gravity[2] = -1
    model.geom_contype = model.geom_conaffinity = 0
    supple.mj_forward(model, data)
    assert (data.ncon, data.qacc[2]) == (0, pytest.approx(-1))


def test_contacts(model):
    data, force = supple.MjData(model), np.zeros(6)
    supple.mj_step(model, data, 500)
    supple.mj_contactForce(model, data, 0, force)
    assert force[0] == pytest.approx(2 * 9.81)
    assert data.contact.geom.tolist() == [[0, 1]]
    assert supple.mj_id2name(model, supple.mjtObj.mjOBJ_GEOM, data.contact[0].geom1) == "floor"


def test_a_copy_continues_alike_and_apart(model):
    data = supple.MjData(model)
    supple.mj_step(model, data, 5)
    twin = copy.copy(data)
    supple.mj_step(model, data, 5)
    assert twin.time < data.time
    supple.mj_step(model, twin, 5)
    assert twin.qpos.tolist() == data.qpos.tolist()


def test_assets_come_from_memory():
    assets = {"ball.xml": BALL.encode()}
    model = supple.MjModel.from_xml_string('<mujoco><include file="ball.xml"/></mujoco>', assets)
    assert model.nq == 7


def test_misuse_raises(model):
    data = supple.MjData(model)
    with pytest.raises(ValueError, match=r"<geom>.*size"):
        supple.MjModel.from_xml_string(BALL.replace('"0.1"', '"x"'))
    with pytest.raises(TypeError, match="jacp"):
        supple.mj_jacSite(model, data, np.zeros((3, 5)), None, 0)
    with pytest.raises(supple.FatalError, match="site"):
        supple.mj_jacSite(model, data, np.zeros((3, 6)), None, 7)
    with pytest.raises(ValueError, match="other sizes"):
        supple.mj_step(supple.MjModel.from_xml_string("<mujoco/>"), data)
    with pytest.raises(AttributeError):
        model.nq = 9


def test_the_version_is_the_level_of_the_api():
    assert supple.__version__ == "4.2.0" != supple.SUPPLE_VERSION


def test_the_example_runs_without_mujoco(root):
    script = "import runpy, sys; runpy.run_path(sys.argv[1]); assert 'mujoco' not in sys.modules"
    command = [sys.executable, "-c", script, root / "docs/examples/balance.py"]
    report = subprocess.run(command, check=True, text=True, capture_output=True).stdout
    assert abs(float(report.split()[-1])) < 1e-6


def test_views_are_made_once_and_do_not_keep_their_handle(model):
    data = supple.MjData(model)
    assert data.qpos is data.qpos and data.energy is data.energy and model.names is model.names
    handle, masses = weakref.ref(data), data.M
    supple.mj_forward(model, data)
    del data
    assert handle() is None and masses[0] == 2


def test_a_deep_copy_has_its_own_model(model):
    twin_model, twin_data = copy.deepcopy((model, supple.MjData(model)))
    assert twin_data.model is twin_model is not model


def test_text_may_be_bytes():
    model = supple.MjModel.from_xml_string(BALL.encode())
    assert supple.mj_name2id(model, supple.mju_str2Type(b"geom"), b"floor") == 0
    with pytest.raises(KeyError, match="floor"):
        model.geom()


def test_the_inertia_is_added_to_a_sparse_matrix(model):
    data = supple.MjData(model)
    supple.mj_forward(model, data)
    values, layout = data.M.copy(), [model.M_rownnz, model.M_rowadr, model.M_colind]
    supple.mj_addM(model, data, values, *map(np.copy, layout))
    assert values.tolist() == (2 * data.M).tolist()


def test_the_log_goes_where_it_is_sent(tmp_path):
    before, config = supple.MjLogConfig.get(), supple.MjLogConfig.get()
    config.logfile = tmp_path / "log.txt"
    config.set()
    supple.mju_writeLog("NOTE", "kept")
    before.set()
    assert "NOTE: kept" in (tmp_path / "log.txt").read_text()


def test_the_cache_holds_meshes_until_it_is_cleared():
    cache = supple.mj_getCache()
    supple.MjModel.from_xml_string(
        '<mujoco><asset><mesh file="a.obj"/></asset></mujoco>', {"a.obj": TETRAHEDRON}
    )
    assert 0 < supple.mj_getCacheSize(cache) < supple.mj_getCacheCapacity(cache)
    supple.mj_clearCache(cache)
    assert supple.mj_getCacheSize(cache) == 0


def test_a_plugin_library_registers_with_the_module(root, build, tmp_path):
    (tmp_path / "lift.c").write_text("""#include <supple/supple.h>
      static void lift(const mjModel* m, mjData* d, int instance, int bit) {
        d->qfrc_passive[2] += 7;
      }
      mjPLUGIN_LIB_INIT(lift) {
        const mjpPlugin plugin = {"lift", .capabilityflags = mjPLUGIN_PASSIVE, .compute = lift};
        mjp_registerPlugin(&plugin);
      }""")
    flags = ["-shared", "-fPIC", f"-I{root}/engine/include", build / "lib/libsupple.so"]
    command = ["cc", "lift.c", *flags, f"-Wl,-rpath,{build}/lib", "-o", "lift.so"]
    subprocess.run(command, check=True, cwd=tmp_path)
    xml = BALL.replace("<site/>", '<plugin plugin="lift"/>')
    xml = xml.replace("<worldbody>", '<extension><plugin plugin="lift"/></extension><worldbody>')
    script = f"""import supple; supple.mj_loadAllPluginLibraries({str(tmp_path)!r})
m = supple.MjModel.from_xml_string({xml!r}); supple.mj_forward(m, d := supple.MjData(m))
assert d.qfrc_passive[2] == 7"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_stubs_declare_what_the_package_has():
    stubs = ast.parse(Path(supple.__file__).with_suffix(".pyi").read_text())
    declared = {node.name: node for node in stubs.body if hasattr(node, "name")}
    functions = [name for name, value in vars(supple).items() if hasattr(value, "__nb_signature__")]
    assert len(functions) > 300 and declared.keys() >= set(functions)
    assert all(ast.get_docstring(declared[name]) for name in functions)
    results = {
        (owner, node.name): ast.unparse(node.returns)
        for owner in ("MjData", "MjsBody")
        for node in reversed(declared[owner].body)
        if getattr(node, "returns", None)
    }
    assert results["MjData", "qpos"] == "numpy.typing.NDArray[numpy.float64]"
    assert (results["MjData", "time"], results["MjsBody", "add_geom"]) == ("float", "MjsGeom")


def test_named_access_gives_the_same_objects_and_keeps_no_cycle():
    model = supple.MjModel.from_xml_string(BALL)
    data = supple.MjData(model)
    floor, pose = model.geom("floor"), data.joint(0)
    assert floor is model.geom(0) and floor.size is model.geom(0).size
    assert pose.cdof is data.joint(0).cdof
    alive = [weakref.ref(model), weakref.ref(data)]
    del model, data
    assert [each() for each in alive] == [None, None]
    assert (floor.name, floor.size.tolist(), pose.qpos[2]) == ("floor", [0, 0, 1], 0.099)


def test_the_list_of_contacts_follows_the_steps(model):
    data = supple.MjData(model)
    contacts = data.contact
    assert len(contacts) == 0
    supple.mj_forward(model, data)
    assert len(contacts) == 1 and contacts[0].dist == contacts.dist[0] == pytest.approx(-0.001)
    supple.mj_resetData(model, data)
    assert list(contacts) == []


@pytest.mark.parametrize("kind", [supple.MjOption, supple.MjContact, supple.MjvCamera])
def test_what_is_equal_by_value_has_no_hash(kind):
    with pytest.raises(TypeError, match="unhashable"):
        hash(kind())


def test_the_count_of_compensated_bodies_follows_the_flag(model):
    for flag in (True, False):
        model.flg_gravcomp = flag
        assert (model.flg_gravcomp, model.ngravcomp) == (flag, int(flag))


def test_steps_are_timed_and_their_stages_once_somebody_looks(model):
    supple.set_mjcb_time(None)
    data = supple.MjData(model)
    supple.mj_step(model, data, 3)
    whole, stage = (
        data.timer[i] for i in (supple.mjtTimer.mjTIMER_STEP, supple.mjtTimer.mjTIMER_POSITION)
    )
    assert whole.number == 3 and whole.duration > 0
    supple.mj_step(model, data, 3)
    assert 0 < stage.duration < whole.duration
    assert supple.get_mjcb_time() is None


def test_a_clock_that_raises_at_the_end_of_a_stage(model):
    data, readings = supple.MjData(model), iter([0.0] * 5)
    supple.set_mjcb_time(lambda: next(readings))
    try:
        with pytest.raises(StopIteration):
            supple.mj_step(model, data)
    finally:
        supple.set_mjcb_time(None)


def test_files_that_are_given_twice_are_refused():
    with pytest.raises(ValueError, match=r"'a\.xml' and 'parts/a\.xml'"):
        supple.MjModel.from_xml_string(BALL, {"a.xml": b"1", "parts/a.xml": b"2"})
    with supple.MjVfs() as vfs:
        vfs["a.xml"] = b"1"
        with pytest.raises(ValueError, match="already"):
            vfs["a.xml"] = b"2"
        for load in (supple.MjModel.from_xml_string, supple.MjSpec.from_string):
            with pytest.raises(ValueError, match="both"):
                load(BALL, assets={"b.xml": b""}, vfs=vfs)
    with pytest.raises(RuntimeError, match="closed"):
        vfs["b.xml"] = b""


def test_the_time_of_a_compilation_is_logged_on_request(tmp_path):
    before, config = supple.MjLogConfig.get(), supple.MjLogConfig.get()
    config.logto_file, config.logfile = True, tmp_path / "log"
    try:
        for topics in (0, 1 << supple.mjtLogTopic.mjTOPIC_TIME_CMP - 1):
            config.topics = topics
            config.set()
            supple.MjModel.from_xml_string(BALL)
    finally:
        before.set()
    assert (tmp_path / "log").read_text().count("compile time") == 1


def test_the_structs_of_a_model_are_assigned_in_place():
    model, other = (supple.MjModel.from_xml_string("<mujoco/>") for _ in range(2))
    gravity, fog = model.opt.gravity, model.vis.rgba.fog
    other.opt.gravity, other.vis.rgba.fog, other.stat.extent = 1, 0.5, 7
    model.opt, model.vis, model.stat = other.opt, other.vis, other.stat
    other.opt.gravity, other.vis.map.zfar = 2, 3
    model.vis.map = other.vis.map
    assert (gravity == 1).all() and (fog == 0.5).all()
    assert (model.stat.extent, model.vis.map.zfar) == (7, 3)


def test_an_array_that_no_stage_has_made_has_its_full_size():
    data = supple.MjData(supple.MjModel.from_xml_path(f"{supple.MODELS_DIR}/arm/arm.xml"))
    assert data.dof_island.tolist() == [-1] * data.model.nv


def test_a_row_of_eq_data_can_be_assigned_as_in_mujoco_3():
    model = supple.MjModel.from_xml_string("""<mujoco><worldbody>
      <body name="hand" pos="0 0 1"><freejoint/><geom size="0.1"/></body></worldbody>
      <equality><weld body1="hand"/><weld body1="hand"/></equality></mujoco>""")
    stated = [0, 0, 0, 0.5, 0, 0, -1, 0, 0, 0, 5]
    model.eq_data[0] = model.equality(1).data = stated
    supple.mj_setConst(model, supple.MjData(model))
    assert model.eq_data.tolist() == [[*stated, 0]] * 2
    model.eq_data[0, 1:] = range(11)
    assert model.eq_data[0, -1] == 10
    with pytest.raises(ValueError, match="broadcast"):
        model.eq_data[0] = stated[1:]
    assert type(2 * model.eq_data) is type(pickle.loads(pickle.dumps(model.eq_data))) is np.ndarray


def test_a_bound_list_has_lists_of_ids_and_names():
    spec = supple.MjSpec.from_string(BALL)
    bound = spec.compile().bind(specs=spec.geoms)
    assert (bound.id, bound.name) == ([0, 1], ["floor", ""])


def test_files_that_were_closed_are_not_taken_for_none():
    with supple.MjVfs() as files:
        spec = supple.MjSpec.from_string(BALL, vfs=files)
    with pytest.raises(RuntimeError, match="closed"):
        spec.compile(files)


def test_a_texture_that_is_held_by_its_path_has_no_pixels():
    xml = """<mujoco><compiler passthrough="textures"/>
      <asset><texture name="t" type="2d" file="elsewhere.png"/></asset></mujoco>"""
    assert supple.MjModel.from_xml_string(xml).texture("t").data.size == 0


def test_a_slice_of_the_contacts_has_their_fields_as_arrays():
    model = supple.MjModel.from_xml_string(BALL.replace('size="0.1"', 'type="box" size=".1 .2 .1"'))
    data = supple.MjData(model)
    supple.mj_forward(model, data)
    for part in (slice(3), slice(1, None, 2), slice(None, None, -1), slice(9, None)):
        np.testing.assert_array_equal(data.contact[part].pos, data.contact.pos[part])
        np.testing.assert_array_equal(data.contact[part][1:].dist, data.contact.dist[part][1:])
    kept = data.contact[::-1]
    assert [contact.pos[1] for contact in kept] == data.contact.pos[::-1, 1].tolist()
    data.qpos[2] = 1
    supple.mj_forward(model, data)
    assert len(kept) == 0
