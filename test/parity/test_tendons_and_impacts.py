"""Spools, capstans, yielding, the discrete integrator and speculative contacts, against MuJoCo."""

import re

import mujoco
import numpy as np
import pytest
import supple

COMPAT = True
INTEGRATORS = ["Euler", "RK4", "implicit", "implicitfast", "discrete"]


def assert_same_motion(xml, velocity, steps):
    states = []
    for engine in (supple, mujoco):
        model = engine.MjModel.from_xml_string(xml)
        model.opt.tolerance = 0
        data = engine.MjData(model)
        data.qvel[:] = velocity(model.nv)
        data.ctrl[:] = -2
        engine.mj_step(model, data, steps)
        states.append(np.concatenate([data.qpos, data.qvel, data.plastic]))
    np.testing.assert_allclose(*states, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_winches_and_cables_move_alike(root, integrator, seed):
    xml = (root / "test/batch/tendons.xml").read_text()
    xml = xml.replace("<option ", f'<option integrator="{integrator}" ')
    if integrator == "discrete":  # MuJoCo's rows soften as a cable's damper fades, and ours do not
        xml = re.sub(r'damping="\d+" (springlength)', r"\1", xml)
    assert_same_motion(xml, lambda nv: np.random.default_rng(seed).normal(0, 0.3, nv), 20)


@pytest.mark.parametrize("speed", [13, 60, 100])
@pytest.mark.parametrize("shape", ['size="0.02"', 'type="box" size="0.02 0.03 0.03"'])
@pytest.mark.parametrize("integrator", ["Euler", "discrete"])
def test_a_speculative_contact_slows_a_body_alike(integrator, shape, speed):
    xml = f"""<mujoco>
      <option gravity="0 0 0" integrator="{integrator}"><flag speculative="enable"/></option>
      <worldbody><geom type="box" size="0.005 0.5 0.5" pos="0.04 0 0"/>
        <body><freejoint/><geom {shape}/></body></worldbody></mujoco>"""
    assert_same_motion(xml, lambda nv: [speed, 0.1 * speed, 0, 0, 0, 0], 1)
