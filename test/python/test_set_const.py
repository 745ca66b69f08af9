"""What mj_setConst works out again, and what only the compiler does."""

import numpy as np
import pytest
import supple

ARM = """<mujoco><option compat="{compat}"/><worldbody><site name="a"/>
  <body name="upper"><joint name="shoulder" axis="0 1 0"/><geom size=".1" pos=".5 0 0"/>
    <body name="lower" pos="1 0 0"><joint name="elbow" axis="0 1 0"/><geom size=".1" pos=".5 0 0"/>
      <site name="b"/></body></body>
  <body name="lamp" pos="0 2 0"><freejoint/><geom size=".1"/></body></worldbody>
  <tendon><spatial><site site="a"/><site site="b"/></spatial></tendon>
  <equality><weld body1="lamp"/><weld body1="lamp" relpose="0 -2 0 1 0 0 0"/></equality>
  <actuator><position joint="shoulder" kp="9" dampratio=".5" gear="2"/></actuator></mujoco>"""


def arm(compat="none"):
    return supple.MjData(supple.MjModel.from_xml_string(ARM.format(compat=compat)))


@pytest.mark.parametrize("compat", ["none", "4.2", "3.12"])
def test_dampratio_uses_the_inertia_that_the_actuator_feels(compat):
    data = arm(compat)
    supple.mj_forward(data.model, data)
    inverse = np.empty((8, 8))
    supple.mj_solveM(data.model, data, inverse, np.eye(8))
    mass = np.linalg.inv(inverse)[0, 0] if compat == "3.12" else 1 / inverse[0, 0]
    assert data.model.actuator_biasprm[0, 2] == pytest.approx(-2 * 0.5 * np.sqrt(9 * mass / 4))


@pytest.mark.parametrize("compat", ["none", "3.12"])
def test_conventions_are_the_compilers(compat):
    data = arm(compat)
    model, resolves = data.model, compat == "3.12"
    assert model.tendon_lengthspring.tolist() == [[1, 1]]
    model.actuator_biasprm[0, 2], model.tendon_lengthspring[0], model.stat.extent = 1, -1, 77
    supple.mj_setConst(model, data)
    assert (model.actuator_biasprm[0, 2] < 0) == resolves
    assert (model.tendon_lengthspring[0, 0] == 1) == resolves
    assert (model.stat.extent != 77) == resolves


@pytest.mark.parametrize(("compat", "marked", "offset"), [("none", 1, -3), ("3.12", 0, -2)])
def test_a_weld_with_no_pose_follows_qpos0(compat, marked, offset):
    data = arm(compat)
    model = data.model
    assert model.eq_data[:, 11].tolist() == [marked, 0]
    model.qpos0[3] = 3
    supple.mj_setConst(model, data)
    assert model.eq_data[:, 4].tolist() == [offset, -2]


@pytest.mark.parametrize("offset", [-2, 5])
def test_a_weld_keeps_its_pose_once_it_is_unmarked(offset, tmp_path):
    data = arm()
    data.model.eq_data[0, [4, 11]] = offset, 0
    supple.mj_setConst(data.model, data)
    supple.mj_saveLastXML(tmp_path / "arm.xml", data.model)
    saved = supple.MjModel.from_xml_path(tmp_path / "arm.xml")
    assert saved.eq_data[0, [4, 11]].tolist() == [offset, 0]


def test_derivatives_refuse_sleep():
    data = arm()
    data.model.opt.enableflags = supple.mjtEnableBit.mjENBL_SLEEP
    with pytest.raises(supple.FatalError, match="sleeping is not supported"):
        supple.mjd_transitionFD(data.model, data, 1e-6, False, np.empty((16, 16)), None, None, None)
    with pytest.raises(supple.FatalError, match="sleeping is not supported"):
        supple.mjd_inverseFD(data.model, data, 1e-6, False, np.empty((8, 8)), *[None] * 6)
