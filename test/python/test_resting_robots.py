"""A robot from URDF stays still at rest, whatever its collision shapes overlap."""

import numpy as np
import pytest
import supple as mj
from plain import run

INERTIAL = """<inertial><mass value="1"/>
  <inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>"""
BALL = '<collision><geometry><sphere radius=".06"/></geometry></collision>'


def chain(links, spacing=0.05, settings="", axes=("0 1 0",) * 3):
    joints = "".join(
        f"""<joint name="j{i}" type="continuous"><parent link="l{i}"/><child link="l{i + 1}"/>
          <origin xyz="{spacing} 0 {0.01 * (-1) ** i}"/><axis xyz="{axes[i]}"/></joint>"""
        for i in range(len(links) - 1)
    )
    bodies = "".join(f'<link name="l{i}">{link}</link>' for i, link in enumerate(links))
    return f'<robot name="r"><mujoco>{settings}</mujoco>{bodies}{joints}</robot>'


def contacts(m):
    mj.mj_forward(m, d := mj.MjData(m))
    return d.ncon


ROBOT = chain([INERTIAL + BALL] * 4)


def test_links_that_overlap_at_rest_do_not_collide():
    spec = mj.MjSpec.from_string(ROBOT)
    m = spec.compile()
    m.opt.gravity = 0
    d = mj.MjData(m)
    assert not run(m, d, 0.1, lambda: d.qpos).any()
    assert contacts(mj.MjModel.from_xml_string(spec.to_xml())) == 0

    # The ends were apart, so they still meet.
    d.qpos[:] = 0, 2, 2
    mj.mj_forward(m, d)
    assert d.contact.geom.tolist() == [[0, 3]]


def test_mujocos_links_push_each_other():
    robot = chain([INERTIAL + BALL] * 4, settings='<option compat="4.2"/>')
    assert contacts(mj.MjModel.from_xml_string(robot)) == 3


def test_they_still_meet_the_floor_and_other_robots():
    attach = '<frame pos="0 {} 0"><attach model="r" body="l0" prefix="{}"/></frame>'

    def scene(world):
        xml = f"""<mujoco><asset><model name="r" file="r.urdf"/></asset>
          <worldbody>{attach.format(0, "a")}{world}</worldbody></mujoco>"""
        return mj.MjModel.from_xml_string(xml, {"r.urdf": ROBOT.encode()})

    assert contacts(scene("")) == 0
    assert contacts(scene('<geom type="plane" size="0 0 1" pos="0 0 -.04"/>')) == 3
    assert contacts(scene(attach.format(0.115, "b"))) == 3


def test_a_link_between_two_joints_needs_no_mass():
    m = mj.MjModel.from_xml_string(chain(["", "", INERTIAL], 0, axes=["1 0 0", "0 0 1"]))
    mj.mj_forward(m, d := mj.MjData(m))
    mj.mj_fullM(m, d, inertia := np.zeros((2, 2)))
    assert inertia == pytest.approx(np.diag([0.0101, 0.01]), abs=1e-8)
    with pytest.raises(ValueError, match=r"l2.*no mass.*boundmass"):
        mj.MjModel.from_xml_string(chain(["", INERTIAL, ""]))
