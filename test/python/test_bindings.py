import copy
import gc
import subprocess
import sys

import numpy as np
import pytest
import supple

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
    assert supple.__version__ == "3.12.0" != supple.SUPPLE_VERSION


def test_the_example_runs_without_mujoco(root):
    script = "import runpy, sys; runpy.run_path(sys.argv[1]); assert 'mujoco' not in sys.modules"
    command = [sys.executable, "-c", script, root / "docs/examples/balance.py"]
    report = subprocess.run(command, check=True, text=True, capture_output=True).stdout
    assert abs(float(report.split()[-1])) < 1e-6
