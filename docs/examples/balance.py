"""Holds a pendulum upright."""

from pathlib import Path

import supple as mujoco

model = mujoco.MjModel.from_xml_path(Path(__file__).with_name("pendulum.xml"))
data = mujoco.MjData(model)
pivot = data.joint("pivot")
pivot.qpos = 0.5
while data.time < 5:
    data.actuator("pivot").ctrl = -10 * pivot.qpos - 1.5 * pivot.qvel
    mujoco.mj_step(model, data)
print("final angle", pivot.qpos[0])
