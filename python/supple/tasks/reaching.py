"""Gymnasium's arms, which reach for a target or push a cylinder to one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from supple.tasks.gymnasium_task import GymnasiumTask
from supple.tasks.task import Array, Arrays, squares

_START_SPEED = 0.005  # of the arm's joints at most, in rad/s


@dataclass
class _Arm(GymnasiumTask):
    reward_dist_weight: float = 1.0
    reward_control_weight: float = 1.0

    def place(self, body: str) -> Array:
        return self.batch.xpos[:, self.model.body(body).id]

    def distance(self, body: str, other: str) -> Array:
        return np.sqrt(squares(self.place(body) - self.place(other)))

    def draw_points(
        self, ids: Array, low: ArrayLike, high: ArrayLike, allows: Callable[[Array], Array]
    ) -> Array:
        """One for each world, in a rectangle, at a distance from the origin that is allowed."""
        points, missing = np.zeros((len(ids), 2)), np.ones(len(ids), bool)
        while missing.any():
            points[missing] = self.random[ids[missing]].uniform(low, high, 2)
            missing = ~allows(np.hypot(*points.T))
        return points

    def nudge_arm(self, ids: Array, other_dofs: int) -> None:
        speeds = self.random[ids].uniform(-_START_SPEED, _START_SPEED, self.model.nv)
        self.batch.qvel[ids, :-other_dofs] = speeds[:, :-other_dofs]


@dataclass
class Reacher(_Arm):
    xml_file: str = "reacher.xml"
    frame_skip: int = 2

    max_episode_steps: ClassVar[int] = 50

    def reset(self, ids: Array) -> None:
        self.batch.qpos[ids] += self.random[ids].uniform(-0.1, 0.1, self.model.nq)
        self.batch.qpos[ids, -2:] = self.draw_points(ids, -0.2, 0.2, lambda radius: radius < 0.2)
        self.nudge_arm(ids, other_dofs=2)

    def observe(self) -> Array:
        angles, target = self.batch.qpos[:, :2], self.batch.qpos[:, 2:]
        miss = self.place("fingertip") - self.place("target")
        parts = [np.cos(angles), np.sin(angles), target, self.batch.qvel[:, :2], miss[:, :2]]
        return np.concatenate(parts, axis=1)

    def reward(self) -> Arrays:
        return {
            "reward_dist": -self.reward_dist_weight * self.distance("fingertip", "target"),
            "reward_ctrl": -self.reward_control_weight * squares(self.batch.ctrl),
        }


@dataclass
class Pusher(_Arm):
    xml_file: str = "pusher_v5.xml"
    reward_near_weight: float = 0.5
    reward_control_weight: float = 0.1

    max_episode_steps: ClassVar[int] = 100
    free_view: ClassVar[dict[str, Any]] = {"distance": 4.0}

    def reset(self, ids: Array) -> None:
        cylinder = self.draw_points(ids, (-0.3, -0.2), (0, 0.2), lambda radius: radius > 0.17)
        self.batch.qpos[ids, -4:-2] = cylinder
        self.batch.qpos[ids, -2:] = 0
        self.nudge_arm(ids, other_dofs=4)

    def observe(self) -> Array:
        places = [self.place(body) for body in ("tips_arm", "object", "goal")]
        return np.concatenate([self.batch.qpos[:, :7], self.batch.qvel[:, :7], *places], axis=1)

    def reward(self) -> Arrays:
        return {
            "reward_dist": -self.reward_dist_weight * self.distance("object", "goal"),
            "reward_ctrl": -self.reward_control_weight * squares(self.batch.ctrl),
            "reward_near": -self.reward_near_weight * self.distance("object", "tips_arm"),
        }
