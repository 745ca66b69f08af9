"""A delay is as long as it says, whatever nsample is."""

import numpy as np
import pytest
import supple


def slider(actuator="", sensor="", compat="none"):
    return supple.MjModel.from_xml_string(f"""<mujoco><option timestep="0.002" compat="{compat}"/>
      <worldbody><body><joint name="j" type="slide"/><geom size="1"/></body></worldbody>
      <actuator><motor joint="j" {actuator}/></actuator><sensor><clock {sensor}/></sensor>
    </mujoco>""")


def trace(model, steps=150):
    """The force and the clock's reading at each step, when the control is the time."""
    data, rows = supple.MjData(model), []
    for _ in range(steps):
        data.ctrl[0] = data.time
        supple.mj_step(model, data)
        rows.append((data.actuator_force[0], data.sensordata[0]))
    return np.array(rows)


def test_a_history_grows_to_hold_its_delay():
    model = slider(*['nsample="3" delay="0.1"'] * 2)
    assert model.actuator_history[0, 0] == model.sensor_history[0, 0] == 50
    late = np.maximum(np.arange(150) * 0.002 - 0.1, 0)
    np.testing.assert_allclose(trace(model), np.column_stack([late, late]), atol=1e-12)
    assert slider('nsample="3" delay="0.1"', compat="3.12").actuator_history[0, 0] == 3


@pytest.mark.parametrize("period", [0, 0.001, 0.005, 0.01, 0.033])
@pytest.mark.parametrize("delay", [0.0013, 0.0071, 0.0205, 0.0999])
def test_a_grown_history_reads_as_an_ample_one(delay, period):
    timing = f'delay="{delay}" interval="{period}" interp="linear"'
    grown, ample = (trace(slider(sensor=f'nsample="{n}" {timing}')) for n in (1, 200))
    np.testing.assert_allclose(grown, ample, atol=1e-12)


@pytest.mark.parametrize("kind", ["actuator", "sensor"])
@pytest.mark.parametrize("edit", ["timestep", "delay"])
def test_an_edit_that_outgrows_a_history_is_refused(kind, edit):
    model = slider(**{kind: 'nsample="5" delay="0.01"'})
    if edit == "timestep":
        model.opt.timestep = 0.001
    else:
        getattr(model, f"{kind}_delay")[0] = 0.02
    with pytest.raises(supple.FatalError, match=f"{kind} 0 keeps 5 samples.*needs 10"):
        trace(model)
