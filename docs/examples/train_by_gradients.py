"""Trains a small network to balance a cart-pole, by gradients through the simulator.

Usage: train_by_gradients.py [PLOT]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import supple as mujoco
from numpy.typing import NDArray
from supple.gradient import Simulation

Array = NDArray[np.float64]
WORLDS, TICKS, HOLD = 32, 30, 5  # a force is held for five steps
COSTS = np.array([0, 0.5, 5, 0.05, 0.05])  # of the squares of time, x, angle, speed and spin

simulation = Simulation(mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("cartpole.xml"))))
random = np.random.default_rng(0)
layers = [random.normal(0, 0.3, (4, 16)), np.zeros((16, 1))]


def episode(ticks: int) -> tuple[Array, list[Array]]:
    """Gives the last states, and the gradient of the mean cost by the layers."""
    states = [random.uniform(-1, 1, (WORLDS, 5)) * [0, 0.3, 0.3, 0.2, 0.2]]
    hidden, forces = [], []
    for _ in range(ticks):
        hidden.append(np.tanh(states[-1][:, 1:] @ layers[0]))
        forces.append(np.tanh(hidden[-1] @ layers[1])[:, np.newaxis].repeat(HOLD, axis=1))
        states.append(simulation.forward(states[-1], forces[-1])[0][:, -1])

    slopes, by_state = [np.zeros_like(layer) for layer in layers], np.zeros((WORLDS, HOLD, 5))
    for k in reversed(range(ticks)):
        by_state[:, -1] += 2 * COSTS * states[k + 1] / (WORLDS * ticks)
        by_start, by_force = simulation.backward(
            by_state, np.zeros((WORLDS, HOLD, 0)), states[k], forces[k]
        )
        by_output = by_force.sum(axis=1) * (1 - forces[k][:, 0] ** 2)
        by_hidden = by_output @ layers[1].T * (1 - hidden[k] ** 2)
        slopes[0] += states[k][:, 1:].T @ by_hidden
        slopes[1] += hidden[k].T @ by_output
        by_state[:, -1] = by_start
        by_state[:, -1, 1:] += by_hidden @ layers[0].T
    return states[-1], slopes


leans, means = [], [np.zeros_like(layer) for layer in layers]
for update in range(90):
    # Gradients through a falling pole mislead, so the episodes start short.
    last, slopes = episode(min(5 + update // 2, TICKS))
    leans.append(np.degrees(np.abs(last[:, 2]).mean()))
    for layer, mean, slope in zip(layers, means, slopes, strict=True):
        mean += 0.3 * (slope / (np.linalg.norm(slope) + 1e-12) - mean)
        layer -= 0.2 * mean

plt.semilogy(leans)
plt.gca().set(xlabel="update", ylabel="mean lean at the end of an episode (degrees)")
plt.savefig(sys.argv[1] if sys.argv[1:] else "train_by_gradients.png", dpi=80)
print(f"After {TICKS * HOLD / 100} s, the mean lean is {leans[-1]:.1f} degrees.")
