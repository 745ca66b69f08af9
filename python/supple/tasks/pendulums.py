"""Gymnasium's poles, which balance on a cart."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from supple.tasks.gymnasium_task import NoisyStart
from supple.tasks.task import Array, Arrays


@dataclass
class InvertedPendulum(NoisyStart):
    xml_file: str = "inverted_pendulum.xml"
    frame_skip: int = 2
    reset_noise_scale: float = 0.01

    free_view: ClassVar[dict[str, Any]] = {"distance": 2.04}

    def observe(self) -> Array:
        return np.concatenate([self.batch.qpos, self.batch.qvel], axis=1)

    def reward(self) -> Arrays:
        return {"reward_survive": 1.0 - self.terminated()}

    def terminated(self) -> Array:
        return np.asarray(np.abs(self.batch.qpos[:, 1]) > 0.2)


@dataclass
class InvertedDoublePendulum(NoisyStart):
    xml_file: str = "inverted_double_pendulum.xml"
    healthy_reward: float = 10.0

    normal_velocity_noise: ClassVar[bool] = True

    def observe(self) -> Array:
        batch = self.batch
        cart, angles = batch.qpos[:, :1], batch.qpos[:, 1:]
        clipped = [np.clip(part, -10, 10) for part in (batch.qvel, batch.qfrc_constraint[:, :1])]
        return np.concatenate([cart, np.sin(angles), np.cos(angles), *clipped], axis=1)

    def reward(self) -> Arrays:
        tip_x, _, tip_z = self.batch.site_xpos[:, 0].T
        return {
            "reward_survive": self.healthy_reward * ~self.terminated(),
            "distance_penalty": -0.01 * tip_x**2 - (tip_z - 2) ** 2,
            "velocity_penalty": self.batch.qvel[:, 1:3] ** 2 @ [-1e-3, -5e-3],
        }

    def terminated(self) -> Array:
        return self.batch.site_xpos[:, 0, 2] <= 1
