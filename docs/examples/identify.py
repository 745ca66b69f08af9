"""Finds a box's mass and friction from recorded pushes.  Usage: identify.py [PLOT]"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import supple as mujoco
from numpy.typing import NDArray
from supple.gradient import Simulation

Array = NDArray[np.float64]
TRUTH, GUESS = np.array([1.5, 0.4]), np.array([0.8, 0.2])  # the mass in kg, and the friction

model = mujoco.MjModel.from_xml_string("""<mujoco><option timestep="0.005"/>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.03">
      <freejoint name="box"/><geom type="box" size="0.1 0.1 0.03" priority="1"/>
    </body>
  </worldbody>
  <actuator><motor joint="box" gear="1 0 0 0 0 0"/></actuator>
</mujoco>""")
simulation = Simulation(model, ["body_mass", "geom_friction"])
start = np.concatenate([[0], model.qpos0, np.zeros(model.nv)])
pushes = np.zeros((8, 120, 1))  # in N, for 0.3 s; then the box slides on
pushes[:, :60, 0] = np.linspace(8, 15, 8)[:, np.newaxis]


def inputs(guess: Array) -> tuple[Array, ...]:
    friction = model.geom_friction.copy()
    friction[1, 0] = guess[1]
    return start, pushes, np.array([0, guess[0]]), friction


recorded = simulation.forward(*inputs(TRUTH))[0][..., 1]
recorded += np.random.default_rng(0).normal(0, 1e-3, recorded.shape)

# Gradient descent with momentum (Adam), on the logarithms.
guesses, mean, square = [GUESS], np.zeros(2), np.zeros(2)
for step in range(1, 151):
    guess = guesses[-1]
    states, readings = simulation.forward(*inputs(guess))
    by_state, misses = np.zeros_like(states), states[..., 1] - recorded
    by_state[..., 1] = misses / np.linalg.norm(misses)  # the loss is that norm
    *_, by_mass, by_friction = simulation.backward(by_state, readings, *inputs(guess))
    slope = np.array([by_mass[1], by_friction[1, 0]]) * guess
    mean, square = 0.9 * mean + 0.1 * slope, 0.9 * square + 0.1 * slope**2
    guesses.append(guess * np.exp(-0.15 * 0.975**step * mean / np.sqrt(square)))

plt.plot(guesses, label=["mass (kg)", "friction"])
plt.hlines(TRUTH, 0, len(guesses), "0.6", "dashed")
plt.xlabel("step of the descent")
plt.legend()
plt.savefig(sys.argv[1] if sys.argv[1:] else "identify.png", dpi=80)
mass, friction = guesses[-1]
print(
    f"The mass is {mass:.3f} kg and the friction {friction:.3f}: "
    f"{100 * np.abs(guesses[-1] / TRUTH - 1).max():.1f}% off at most."
)
