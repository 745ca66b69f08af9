"""Floats are calm wherever doubles are, and their constraint forces are right."""

import sys

import numpy as np
import pytest
import supple
from supple.batch import Batch
from worlds import HERE, MODELS

sys.path.insert(0, str(HERE.parent / "python"))
from random_models import random_model

# The floor presses on a wheel that can only spin, so its rows have no compliance.
TURNTABLE = """<mujoco><worldbody><geom type="plane" size="0 0 1"/>
  <body pos="0 0 .049"><joint axis="0 0 1" damping=".01"/><geom type="cylinder" size=".1 .05"/>
  </body></worldbody></mujoco>"""

# As in anatomical knees: bodies of almost no mass, which stiff equalities drive.
KNEE = """<mujoco><default><joint damping=".5"/>
    <equality solimp=".9999 .9999 .001" solref=".004 1"/></default>
  <worldbody><body pos="0 0 2"><freejoint/><geom size=".2" mass="40"/>
    <body pos=".1 0 -.5"><joint name="knee" axis="0 1 0"/><geom size=".05" pos="0 0 -.3" mass="4"/>
    </body>
    <body pos=".1 0 -.45"><joint name="glide" type="slide" axis="1 0 0" damping=".001"/>
      <inertial pos="0 0 0" mass="1e-4" diaginertia="1e-8 1e-8 1e-8"/>
      <body><joint name="tilt" axis="0 1 0" damping="1e-4"/>
        <inertial pos="0 0 0" mass="1e-3" diaginertia="1e-6 1e-6 1e-6"/></body></body>
  </body></worldbody>
  <equality><joint joint1="glide" joint2="knee" polycoef="0 .02 .01"/>
    <joint joint1="tilt" joint2="knee" polycoef="0 .7 -.1"/></equality>
  <actuator><motor joint="glide" gear="300"/><motor joint="tilt" gear="20"/></actuator></mujoco>"""

FILES = sorted([*MODELS.rglob("*.xml"), *HERE.glob("*.xml")])


def assert_floats_follow_doubles(model):
    doubles, floats, probe = (
        Batch(model, 16, nthread=1, precision=name) for name in ("double", "single", "single")
    )
    random = np.random.default_rng(0)
    doubles.qvel = random.normal(0, 0.3, doubles.qvel.shape)
    doubles.ctrl += random.uniform(-1, 1, doubles.ctrl.shape)
    floats.state[:] = doubles.state
    fastest = np.zeros(2)
    errors = {"qvel": [], "qfrc_constraint": []}
    for batch in (doubles, probe):
        batch.bind("qfrc_constraint")
    for _ in range(20):
        doubles.step(nstep=10)
        probe.state[:] = doubles.state
        doubles.step()
        probe.step()
        floats.step(nstep=11)
        fastest = np.maximum(fastest, [np.abs(batch.qvel).max() for batch in (doubles, floats)])
        for name, found in errors.items():
            exact = doubles.bind(name)
            found.extend(np.abs(probe.bind(name) - exact).max(1) / (1 + np.abs(exact).max(1)))
    assert not doubles.warning.any() and not floats.warning.any()
    assert fastest[1] < 2 * fastest[0]
    # A contact that is on the very edge may be there in only one of the two.
    assert np.quantile(errors["qvel"], 0.95) < 3e-3
    assert np.quantile(errors["qfrc_constraint"], 0.95) < 3e-2


def test_on_each_of_our_models_that_runs_in_lanes(subtests):
    count = 0
    for path in FILES:
        model = supple.MjModel.from_xml_path(str(path))
        if model.nv > 0 and Batch(model, 1).nlane > 1:
            count += 1
            with subtests.test(path.name):
                assert_floats_follow_doubles(model)
    assert count >= 7


@pytest.mark.parametrize("integrator", [0, 2, 3])
@pytest.mark.parametrize("xml", [TURNTABLE, KNEE], ids=["turntable", "knee"])
def test_on_problems_that_strain_them(xml, integrator):
    model = supple.MjModel.from_xml_string(xml)
    model.opt.integrator = integrator
    assert_floats_follow_doubles(model)


@pytest.mark.parametrize("seed", range(16))
def test_on_random_models(seed):
    model = supple.MjModel.from_xml_string(random_model(seed, timestep=0.0005))
    model.opt.cone = seed % 2
    model.tendon_armature = 0
    assert_floats_follow_doubles(model)
