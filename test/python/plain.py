"""Small scenes with no option but those that any model may have."""

import numpy as np
import pytest
import supple as mj

G = 9.81
FLOOR = '<geom type="plane" size="0 0 1"/>'
SLIDES = '<joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint type="slide"/>'
SETTINGS = {
    "plain": "",
    "elliptic": 'cone="elliptic" integrator="implicitfast" impratio="10"',
    "coarse": 'timestep=".01"',
    "RK4": 'integrator="RK4" timestep=".004"',
}
each_setting = pytest.mark.parametrize("option", SETTINGS.values(), ids=SETTINGS)


def load(world, rest="", option=""):
    text = f"<mujoco><option {option}/><worldbody>{world}</worldbody>{rest}</mujoco>"
    m = mj.MjModel.from_xml_string(text)
    d = mj.MjData(m)
    mj.mj_forward(m, d)
    return m, d


def run(m, d, seconds, watch=lambda: 0):
    """Gives what `watch` gave after each step."""
    seen = []
    for _ in range(round(seconds / m.opt.timestep)):
        mj.mj_step(m, d)
        seen.append(np.array(watch()))
    assert not any(warning.number for warning in d.warning)
    return np.array(seen)
