"""The return of a policy from docs/examples/learn_to_walk.py, on Supple and on MuJoCo.

Both run the same task from the same seeds. It needs what that example needs.
"""

import argparse
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np
import supple.vector

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "test/batch"))

from on_mujoco import make_on_mujoco  # noqa: E402


def play(envs: Any, policy: Any) -> str:
    """The first episode of each world."""
    observations, _ = envs.reset(seed=1_000_000)  # no seed of the training
    returns, errors, fell = np.zeros(envs.num_envs), [], 0
    running = np.ones(envs.num_envs, bool)
    while running.any():
        observations, rewards, terminated, truncated, info = envs.step(policy(observations))
        returns += rewards * running
        errors.extend(info["velocity_error"][running])
        fell += np.sum(terminated & running)
        running &= ~(terminated | truncated)
    spread = returns.std() / np.sqrt(envs.num_envs)
    return (
        f"{returns.mean():.2f} ± {spread:.2f} | {np.mean(errors):.3f} | {fell} of {envs.num_envs}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy", type=Path)
    parser.add_argument("--episodes", type=int, default=256)
    arguments = parser.parse_args()
    example = runpy.run_path(str(ROOT / "docs/examples/learn_to_walk.py"))
    trained, task = example["load_policy"](arguments.policy), supple.tasks.QuadrupedWalk
    count = arguments.episodes

    print("| Policy | Return | Error of velocity, m/s | Falls |\n| --- | ---: | ---: | ---: |")
    still = np.zeros((count, 12))
    print(f"| Standing still | {play(supple.vector.make(task, count), lambda _: still)} |")
    print(f"| Trained, on Supple | {play(supple.vector.make(task, count), trained)} |")
    print(f"| The same, on MuJoCo | {play(make_on_mujoco(task, count), trained)} |")
