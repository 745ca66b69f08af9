"""Trains a linear policy for HalfCheetah by augmented random search (Mania et al. 2018).

Usage: learn_to_run.py [ROUNDS]. It needs Gymnasium.
"""

import sys

import numpy as np
import supple.vector

DIRECTIONS, BEST, STEPS, SPREAD, RATE = 64, 24, 300, 0.03, 0.03
rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 300

envs = supple.vector.make("HalfCheetah-v5", 2 * DIRECTIONS, precision="single")
random = np.random.default_rng(0)
weights = np.zeros(envs.single_action_space.shape + envs.single_observation_space.shape)
mean, deviation = np.zeros(weights.shape[1]), np.ones(weights.shape[1])
envs.reset(seed=0)

for number in range(1, rounds + 1):
    # Two worlds try each direction, one forward and one backward.
    directions = random.normal(size=(DIRECTIONS, *weights.shape))
    policies = weights + SPREAD * np.concatenate([directions, -directions])
    seen, returns = [envs.reset()[0]], np.zeros(envs.num_envs)
    for _ in range(STEPS):
        actions = np.einsum("wao,wo->wa", policies, (seen[-1] - mean) / deviation)
        observations, rewards, _, _, info = envs.step(np.clip(actions, -1, 1))
        seen.append(observations)
        returns += rewards

    pairs = returns.reshape(2, DIRECTIONS)
    best = pairs.max(axis=0).argsort()[-BEST:]
    gains = (pairs[0, best] - pairs[1, best]) / (BEST * pairs[:, best].std())
    weights += RATE * np.tensordot(gains, directions[best], 1)
    mean += (np.mean(seen, axis=(0, 1)) - mean) / number
    deviation += (np.std(seen, axis=(0, 1)) - deviation) / number
    if number % 20 == 0 or number == rounds:
        speed = info["x_position"].mean() / (STEPS * envs.dt)
        print(f"Round {number}: it runs at {speed:.2f} m/s.", flush=True)
