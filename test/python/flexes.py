"""What the tests of flexes share."""

import supple as mj

IMPLICIT = 'integrator="implicitfast" solver="CG" tolerance="1e-14" iterations="1000"'
ALONE = '<contact selfcollide="none"/>'
FLOOR = '<geom type="plane" size="0 0 1"/>'


def load(world, option="", rest=""):
    xml = f"<mujoco><option {option}/><worldbody>{world}</worldbody>{rest}</mujoco>"
    m = mj.MjModel.from_xml_string(xml)
    d = mj.MjData(m)
    mj.mj_forward(m, d)
    return m, d


def run(m, d, seconds):
    mj.mj_step(m, d, round(seconds / m.opt.timestep))
    mj.mj_forward(m, d)
    assert not any(warning.number for warning in d.warning)
