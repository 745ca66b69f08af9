"""Pickles and copies lose nothing, and those of earlier releases open."""

import copy
import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
import supple

STACK = """<mujoco>{option}<worldbody><geom type="plane" size="0 0 1"/>
  <replicate count="4" offset=".01 0 .2">
    <body pos="0 0 .1"><freejoint/><geom type="box" size=".1 .1 .1"/></body>
  </replicate></worldbody></mujoco>"""
OPTIONS = {
    "plain": "",
    "wide": '<option solver="Wide"/>',
    "hard": '<option><flag hard="enable"/></option>',
    "speculative": '<option><flag hard="enable" speculative="enable"/></option>',
    "discrete": '<option integrator="discrete"/>',
    "sleep": '<option sleep_tolerance="1"><flag sleep="enable"/></option>',
}
DUPLICATES = [copy.copy, copy.deepcopy, lambda data: pickle.loads(pickle.dumps(data))]


def state_of(data):
    everything = supple.mjtState.mjSTATE_INTEGRATION
    state = np.empty(supple.mj_stateSize(data.model, everything))
    supple.mj_getState(data.model, data, state, everything)
    return state


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("duplicate", DUPLICATES, ids=["copy", "deepcopy", "pickle"])
@pytest.mark.parametrize("before_integrator", [False, True])
def test_a_duplicate_continues_exactly(option, duplicate, before_integrator):
    model = supple.MjModel.from_xml_string(STACK.format(option=OPTIONS[option]))
    data = supple.MjData(model)
    supple.mj_step(model, data, 40)
    if before_integrator:
        supple.mj_forward(model, data)
    twin = duplicate(data)
    for each in (data, twin):
        if before_integrator:
            supple.mj_Euler(each.model, each)
        supple.mj_step(each.model, each, 5)
    np.testing.assert_array_equal(state_of(twin), state_of(data))


def test_pickles_of_the_first_release_open():
    # Written by the first release: a box that rests and a driven pendulum, after 50 steps.
    stored = pickle.loads(
        gzip.decompress(Path(__file__).with_name("version1.pickle.gz").read_bytes())
    )
    data = stored["data"]
    assert {name: getattr(data, name).tolist() for name in stored["values"]} == stored["values"]
    assert (data.ncon, data.time) == (4, pytest.approx(0.2))
    assert data.contact[0] == stored["contact"]
    assert stored["contact"].geom.tolist() == [0, 1]
    assert stored["option"] == data.model.opt and stored["option"].timestep == 0.004
    assert stored["visual"].global_.fovy == data.model.vis.global_.fovy == 33
    assert stored["statistic"] == data.model.stat
    assert stored["camera"].distance == 7
    assert stored["shown"].geomgroup[5] == 1
    assert stored["perturb"].select == 2

    model = stored["spec"].compile()
    fresh = supple.MjData(model)
    fresh.ctrl = 0.5
    supple.mj_step(model, fresh, 60)
    supple.mj_step(data.model, data, 10)
    np.testing.assert_allclose(data.qpos, fresh.qpos, atol=1e-6)
