"""The options and features that go beyond the plain soft solve run in lanes too."""

import numpy as np
import pytest
import supple
from supple import rollout
from worlds import assert_agree, lanes_alone, load, shaken, twins

HARD = int(supple.mjtEnableBit.mjENBL_HARD)
SPECULATIVE = int(supple.mjtEnableBit.mjENBL_SPECULATIVE)
DISCRETE = int(supple.mjtIntegrator.mjINT_DISCRETE)
OUTPUTS = ("qpos", "qvel", "act", "qacc", "qfrc_constraint", "qfrc_passive", "sensordata")
CASES = [
    ("surfaces", {"cone": 0}),
    ("surfaces", {"cone": 1, "integrator": 1, "impratio": 4}),
    ("constraints", {"maxrecovery": 0.05}),
    ("constraints", {"maxrecovery": 0.05, "cone": 1}),
    ("constraints", {"noslip_iterations": 1}),
    ("constraints", {"noslip_iterations": 4, "integrator": 3}),
    ("constraints", {"noslip_iterations": 30, "noslip_tolerance": 1e-3, "cone": 1}),
    ("surfaces", {"noslip_iterations": 3, "cone": 1, "integrator": 1}),
    ("humanoid", {"noslip_iterations": 3}),
    ("humanoid", {"enableflags": HARD}),
    ("quadruped", {"enableflags": HARD, "integrator": 3, "maxrecovery": 0.1}),
    ("constraints", {"enableflags": HARD}),
    ("surfaces", {"enableflags": HARD, "integrator": 1}),
    ("armature", {"enableflags": HARD, "integrator": 2}),
    ("humanoid", {"enableflags": SPECULATIVE}),
    ("constraints", {"enableflags": SPECULATIVE}),
    ("surfaces", {"enableflags": SPECULATIVE, "cone": 1}),
    ("armature", {"enableflags": SPECULATIVE, "integrator": 3, "cone": 1}),
    ("armature", {"enableflags": HARD | SPECULATIVE}),
    ("humanoid", {"integrator": DISCRETE}),
    ("mechanisms", {"integrator": DISCRETE}),
    ("constraints", {"integrator": DISCRETE, "cone": 1}),
    ("constraints", {"integrator": DISCRETE, "noslip_iterations": 2}),
    ("humanoid", {"integrator": DISCRETE, "enableflags": HARD}),
    ("tendons", {"integrator": DISCRETE}),
    ("surfaces", {"integrator": DISCRETE, "enableflags": SPECULATIVE}),
    ("taut", {"integrator": DISCRETE}),
    ("armature", {"integrator": DISCRETE}),
    ("armature", {"integrator": 0}),
    ("armature", {"integrator": 1, "noslip_iterations": 2}),
    ("armature", {"integrator": 3, "iterations": 2}),
]
each_case = pytest.mark.parametrize(("name", "options"), CASES)


@each_case
def test_each_step_is_that_of_the_world_alone(name, options):
    batch = shaken(load(name, tolerance=1e-14, **options))
    assert batch.nlane > 1
    for output in OUTPUTS:
        batch.bind(output)
    for _ in range(8):
        worlds = twins(batch)
        batch.step(nstep=2)
        for model, data in worlds:
            supple.mj_step(model, data, 2)
        assert_agree(batch, worlds, OUTPUTS, 1e-6)
        batch.step(nstep=15)
    assert not batch.warning.any()


@pytest.mark.parametrize("precision", ["double", "single"])
@each_case
def test_hardly_any_world_steps_alone(name, options, precision):
    batch, alone = shaken(load(name, **options), precision=precision), 0
    for _ in range(10):
        alone += len(lanes_alone(batch))
        batch.step(nstep=10)
    # A hard landing needs speculative contacts, and some rigid rows are too stiff for floats.
    flags = options.get("enableflags", 0)
    expected = flags & SPECULATIVE or (flags & HARD and precision == "single")
    assert alone <= (35 if expected else 5)


@pytest.mark.parametrize("precision", ["double", "single"])
@each_case
def test_bits_do_not_depend_on_neighbours(name, options, precision):
    def run(groups):
        batch = shaken(load(name, **options), 19, precision=precision)
        for ids in groups:
            batch.step(ids, nstep=100)
        return batch.state.copy()

    order = np.random.default_rng(0).permutation(19)
    np.testing.assert_array_equal(run(np.array_split(order, [1, 3, 10])), run([None]))


@pytest.mark.parametrize("flag", ["speculative", "hard"])
def test_a_body_that_tumbles_off_its_center_steps_as_it_does_alone(flag):
    model = supple.MjModel.from_xml_string(f"""
        <mujoco>
          <option><flag {flag}="enable"/></option>
          <worldbody>
            <body><freejoint/><geom pos=".02 0 .01" type="box" size=".1 .03 .01"/></body>
          </worldbody>
        </mujoco>""")
    data = supple.MjData(model)
    starts = np.zeros((8, 14))
    starts[:, 4] = 1
    starts[:, 8:] = np.random.default_rng(0).normal(size=(8, 6)) * [5, 5, 5, 80, 80, 80]
    ends = rollout.rollout(model, data, starts, nstep=3)[0][:, -1]
    for start, end in zip(starts, ends, strict=True):
        supple.mj_resetData(model, data)
        data.qvel = start[8:]
        supple.mj_step(model, data, 3)
        np.testing.assert_allclose(end[1:], [*data.qpos, *data.qvel], atol=1e-9)
