"""What a running simulation tells its user, and what it leaves behind."""

import ctypes

import pytest
import supple
from asset_files import archive
from models import EVERYTHING
from random_models import random_data, random_model

ARM = """<mujoco><worldbody>
  <body name="base"><joint name="socket" type="ball"/><geom size="0.1"/>
    <body name="hand" pos="1 0 0"><joint name="wrist" type="slide"/><geom size="0.01"/></body>
  </body></worldbody>
  <actuator>
    <orientation joint="socket"/><general name="grip" joint="wrist" dyntype="filter"/>
  </actuator></mujoco>"""


@pytest.mark.parametrize(
    ("array", "index", "words"),
    [
        ("qpos", 4, ["joint 'wrist' of body 'hand'", "timestep"]),
        ("qvel", 2, ["joint 'socket' of body 'base'", "timestep"]),
        ("ctrl", 3, ["actuator 'grip'", "ctrlrange"]),
        ("act", 0, ["act of actuator 'grip'"]),
        ("qfrc_applied", 3, ["qfrc_applied of joint 'wrist'"]),
        ("xfrc_applied", (2, 0), ["xfrc_applied of body 'hand'"]),
    ],
)
def test_a_bad_number_is_traced_to_its_owner(capfd, array, index, words):
    model = supple.MjModel.from_xml_string(ARM)
    data = supple.MjData(model)
    getattr(data, array)[index] = float("nan")
    supple.mj_step(model, data)
    warning = "".join(capfd.readouterr())
    assert all(word in warning for word in words), warning


def test_a_divergence_names_the_stiff_joint_and_a_remedy(capfd):
    model = supple.MjModel.from_xml_string(ARM.replace('"slide"', '"slide" stiffness="1e5"'))
    model.opt.compat = supple.mjtCompat.mjCOMPAT_4_2
    data = supple.MjData(model)
    data.qpos[4] = 0.1
    supple.mj_step(model, data, 20)
    warning = "".join(capfd.readouterr())
    assert "worst at joint 'wrist' of body 'hand'" in warning
    assert "no compat, a smaller timestep" in warning


def test_no_file_is_written_unasked(tmp_path, monkeypatch):
    (folder := tmp_path / "inner").mkdir()
    monkeypatch.chdir(folder)
    contents = archive({"model.xml": EVERYTHING, "../escaped.txt": "text"})
    model = supple.MjModel.from_xml_path("a.mjz", {"a.mjz": contents})
    data = supple.MjData(model)
    data.qvel[0] = float("nan")
    supple.mj_step(model, data)
    assert data.warning.number.any()
    assert list(tmp_path.rglob("*")) == [folder]


class MallocInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def bytes_in_use():
    libc = ctypes.CDLL(None)
    if hasattr(libc, "__sanitizer_get_current_allocated_bytes"):
        pytest.skip("the sanitizer has its own allocator")
    libc.mallinfo2.restype = MallocInfo
    counts = libc.mallinfo2().counts
    return counts[4] + counts[7]  # mapped, and in the heap


def test_a_million_steps_take_no_more_memory():
    model = supple.MjModel.from_xml_string(random_model(0, trees=1, bodies=2, shapes=["capsule"]))
    data = random_data(model, 0)
    bytes_in_use()
    supple.mj_step(model, data, 10_000)
    before = bytes_in_use()
    supple.mj_step(model, data, 1_000_000)
    assert bytes_in_use() - before < 4096
    assert data.nefc > 0
    assert not data.warning.number.any()
