"""Makes the quadruped hop, by iLQR on the matrices of mjd_transition.  Usage: hop.py [PLOT]"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import supple as mujoco
from numpy.typing import NDArray

Array = NDArray[np.float64]
KNOTS, HOLD, APEX, HEIGHT = 80, 5, 45, 0.55  # a control lasts five steps; the trunk's goal, in m
EFFORT = 0.05
WHOLE = mujoco.mjtState.mjSTATE_INTEGRATION

model = mujoco.MjModel.from_xml_path(f"{mujoco.MODELS_DIR}/quadruped/quadruped.xml")
data = mujoco.MjData(model)
mujoco.mj_resetDataKeyframe(model, data, 0)
mujoco.mj_step(model, data, 300)
nv, nu, stance, relaxed = model.nv, model.nu, data.qpos.copy(), data.ctrl.copy()
start = np.empty(mujoco.mj_stateSize(model, WHOLE))
mujoco.mj_getState(model, data, start, WHOLE)

# The cost is quadratic in how far the state is from standing, or at the apex from flying.
weights, goals = np.zeros((KNOTS + 1, 2 * nv)), np.zeros((KNOTS + 1, 2 * nv))
weights[:, [0, 1, 3, 4, 5]] = 5
weights[APEX, [2, nv + 2]], goals[APEX, 2] = (3000, 10), HEIGHT - stance[2]
weights[-1, :nv], weights[-1, nv : nv + 6] = 5, 1


def offset() -> Array:
    moved = np.empty(nv)
    mujoco.mj_differentiatePos(model, moved, 1, stance, data.qpos)
    return np.concatenate([moved, data.qvel])


def simulate(plan: Array, gains: Array, path: Array) -> tuple[float, Array, Array]:
    """Follows a plan, with feedback toward a path. Gives the cost, the controls and the states."""
    mujoco.mj_setState(model, data, start, WHOLE)
    controls, states = [], [offset()]
    for k in range(KNOTS):
        data.ctrl = np.clip(
            plan[k] + gains[k] @ (states[-1] - path[k]), *model.actuator_ctrlrange.T
        )
        controls.append(data.ctrl.copy())
        mujoco.mj_step(model, data, HOLD)
        states.append(offset())
    cost = (weights * (states - goals) ** 2).sum() + EFFORT * ((controls - relaxed) ** 2).sum()
    return cost, np.array(controls), np.array(states)


def linearize(plan: Array) -> list[tuple[Array, Array]]:
    mujoco.mj_setState(model, data, start, WHOLE)
    a, b, knots = np.empty((2 * nv, 2 * nv)), np.empty((2 * nv, nu)), []
    for data.ctrl in plan:
        by_state, by_control = np.eye(2 * nv), np.zeros_like(b)
        for _ in range(HOLD):
            mujoco.mjd_transition(model, data, a, b, None, None)
            mujoco.mj_step(model, data)
            by_state, by_control = a @ by_state, a @ by_control + b
        knots.append((by_state, by_control))
    return knots


def improve(plan: Array, path: Array, caution: float) -> tuple[Array, Array]:
    """The Riccati recursion. Gives a change of the plan, and feedback gains."""
    changes, gains = np.zeros_like(plan), np.zeros((KNOTS, nu, 2 * nv))
    slope, curvature = weights[-1] * (path[-1] - goals[-1]), np.diag(weights[-1])
    for k, (a, b) in reversed(list(enumerate(linearize(plan)))):
        hessian = (EFFORT + caution) * np.eye(nu) + b.T @ curvature @ b
        coupling = b.T @ curvature @ a
        changes[k] = -np.linalg.solve(hessian, EFFORT * (plan[k] - relaxed) + b.T @ slope)
        gains[k] = -np.linalg.solve(hessian, coupling)
        slope = weights[k] * (path[k] - goals[k]) + a.T @ slope + coupling.T @ changes[k]
        curvature = np.diag(weights[k]) + a.T @ curvature @ a + coupling.T @ gains[k]
        curvature = (curvature + curvature.T) / 2
    return changes, gains


cost, plan, path = simulate(np.tile(relaxed, (KNOTS, 1)), np.zeros((KNOTS, nu, 2 * nv)), goals)
caution, times = 1.0, np.arange(KNOTS + 1) * HOLD * model.opt.timestep
for _ in range(20):
    plt.plot(times, stance[2] + path[:, 2], color="0.8")
    changes, gains = improve(plan, path, caution)
    tries = [simulate(plan + share * changes, gains, path) for share in (1, 0.5, 0.2, 0.05)]
    best = min(tries, key=lambda tried: tried[0])
    caution *= 0.5 if best[0] < cost else 5
    if best[0] < cost:
        cost, plan, path = best

plt.plot(times, stance[2] + path[:, 2], label="the last of 20 iterations")
plt.plot(times[APEX], HEIGHT, "x", label="the goal")
plt.gca().set(xlabel="time (s)", ylabel="height of the trunk (m)")
plt.legend()
plt.savefig(sys.argv[1] if sys.argv[1:] else "hop.png", dpi=80)
print(f"The trunk stands at {stance[2]:.2f} m, and hops to {stance[2] + path[:, 2].max():.2f} m.")
