"""Composites and the cable plugin, which MuJoCo 4.2 has dropped."""

import numpy as np
import pytest
from twins import Twins

CABLE = """<mujoco>
  <extension><plugin plugin="mujoco.elasticity.cable"/></extension>
  <worldbody>
    <composite type="cable" curve="{curve}" count="8 1 1" size="0.5 0.1 2" initial="{initial}">
      <plugin plugin="mujoco.elasticity.cable">
        <config key="twist" value="1e6"/><config key="bend" value="4e5"/>
      </plugin>
      <joint kind="main" damping="0.01"/>
      <geom type="capsule" size="0.005" contype="0" conaffinity="0"/>
    </composite>
  </worldbody>
</mujoco>"""


@pytest.mark.parametrize("initial", ["free", "ball", "none"])
@pytest.mark.parametrize("curve", ["s", "s cos(s) sin(s)"])
def test_a_cable_compiles_and_bends_alike(curve, initial):
    twins = Twins(CABLE.format(curve=curve, initial=initial))
    ours, theirs = (model.names for _, model, _ in twins.sides)
    assert ours == theirs
    twins.expect_same_model("qpos0 body_pos body_mass geom_size dof_damping", 1e-6)
    twins.shake(np.random.default_rng(0), 0.1, 0.1)
    twins.call("mj_step")
    twins.expect_same_data("xmat qfrc_passive qvel", 1e-5)
