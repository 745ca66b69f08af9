"""Rods, plates, weaves and yielding, against MuJoCo."""

import mujoco
import numpy as np
import pytest
import supple

ROD = 'dim="1" count="6 1 1"'
SHEET = 'count="4 3 1"'
SOLID = 'dim="3" count="3 2 2"'
THIN = 'thickness=".01" elastic2d='
CASES = {
    "round rod": (ROD, 'shear="1e3"'),
    "ribbon": (ROD, 'section="box" sectionsize=".01 .002"'),
    "tall ribbon": (ROD, 'section="box" sectionsize=".002 .01"'),
    "plate": (SHEET, f'{THIN}"bend"'),
    "shell": ('type="ellipsoid" count="3 3 3"', f'{THIN}"bend"'),
    "weave": (SHEET, f'{THIN}"stretch" shear="100"'),
    "foil": (SHEET, f'{THIN}"both" yield=".002"'),
    "clay": (SOLID, 'yield=".002"'),
}


@pytest.mark.parametrize("case", CASES)
def test_elastic_forces_after_a_step(case):
    shape, material = CASES[case]
    edge = '<edge equality="true"/><pin id="0 1"/>' if shape == ROD else ""
    xml = f"""<mujoco><option timestep="1e-7"/><worldbody>
      <flexcomp name="f" spacing=".1 .1 .1" euler="10 20 30" {shape}>{edge}
        <elasticity young="1e4" poisson=".3" {material}/><contact selfcollide="none"/></flexcomp>
      </worldbody></mujoco>"""
    forces = []
    for engine in (supple, mujoco):
        m = engine.MjModel.from_xml_string(xml)
        d = engine.MjData(m)
        d.qpos[:] = 0.003 * np.random.default_rng(0).normal(size=m.nq)
        engine.mj_step(m, d)
        engine.mj_forward(m, d)
        forces.append(d.qfrc_passive.copy())
    np.testing.assert_allclose(*forces, atol=1e-3 * abs(forces[1]).max())
