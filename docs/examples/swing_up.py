"""Swings up a cart-pole by sampling: each tick tries 256 plans, and keeps the best."""

from pathlib import Path

import numpy as np
import supple as mujoco
from supple import rollout

PLANS, KNOTS, HOLD = 256, 25, 4  # a plan is one second of forces, each held for four steps
PHYSICS = mujoco.mjtState.mjSTATE_FULLPHYSICS

model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("cartpole.xml")))
data, scratch = mujoco.MjData(model), mujoco.MjData(model)
mujoco.mj_resetDataKeyframe(model, data, model.key("hanging").id)
random = np.random.default_rng(0)
plan, start = np.zeros((KNOTS, 1)), np.empty(mujoco.mj_stateSize(model, PHYSICS))
spreads = np.geomspace(0.01, 1, PLANS).reshape(-1, 1, 1)

while data.time < 6:
    plans = np.clip(plan + spreads * random.normal(size=(PLANS, KNOTS, 1)), -1, 1)
    mujoco.mj_getState(model, data, start, PHYSICS)
    states, _ = rollout.rollout(model, scratch, start, plans.repeat(HOLD, axis=1))

    _, x, angle, speed, spin = states.T
    cost = 5 * (1 - np.cos(angle)) + 0.5 * x**2 + 0.05 * speed**2 + 0.02 * spin**2
    best = plans[cost.sum(axis=0).argmin()]
    data.ctrl = best[0]
    mujoco.mj_step(model, data, HOLD)
    plan = np.concatenate([best[1:], [[0]]])

lean = np.degrees(np.arccos(np.cos(data.qpos[1])))
print(f"After {data.time:.0f} s, the pole is {lean:.1f} degrees from upright.")
