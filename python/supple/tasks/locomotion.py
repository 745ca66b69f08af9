"""Gymnasium's tasks in which a body travels along x."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from supple.tasks.gymnasium_task import NoisyStart, between
from supple.tasks.task import Array, Arrays, Range, squares


@dataclass
class Locomotion(NoisyStart):
    forward_reward_weight: float = 1.0
    ctrl_cost_weight: float = 0.1
    exclude_current_positions_from_observation: bool = True

    horizontal: ClassVar[int] = 1  # the first entries of qpos
    free_view: ClassVar[dict[str, Any]] = {"distance": 4.0}

    def position(self) -> Array:
        """Of which the speed is rewarded."""
        return self.batch.qpos[:, : self.horizontal]

    def velocity(self) -> Array:
        """The mean over the last step."""
        return np.asarray((self.position() - self._start) / self.dt)

    def sense(self) -> list[Array]:
        """What is observed after the positions."""
        return [self.batch.qvel]

    def act(self, actions: Array) -> None:
        self._start = self.position().copy()
        super().act(actions)

    def observe(self) -> Array:
        skipped = self.horizontal * self.exclude_current_positions_from_observation
        return np.concatenate([self.batch.qpos[:, skipped:], *self.sense()], axis=1)

    def reward(self) -> Arrays:
        return {
            "reward_forward": self.forward_reward_weight * self.velocity()[:, 0],
            "reward_ctrl": -self.ctrl_cost_weight * squares(self.batch.ctrl),
        }

    def info(self) -> Arrays:
        qpos = self.batch.qpos
        info = {"x_position": qpos[:, 0]}
        if self.horizontal == 2:
            info["y_position"] = qpos[:, 1]
            info["distance_from_origin"] = np.hypot(qpos[:, 0], qpos[:, 1])
        return info

    def step_info(self) -> Arrays:
        return dict(zip(("x_velocity", "y_velocity"), self.velocity().T, strict=False))


@dataclass
class HalfCheetah(Locomotion):
    xml_file: str = "half_cheetah.xml"

    normal_velocity_noise: ClassVar[bool] = True


@dataclass
class Swimmer(Locomotion):
    xml_file: str = "swimmer.xml"
    frame_skip: int = 4
    ctrl_cost_weight: float = 1e-4

    horizontal: ClassVar[int] = 2
    free_view: ClassVar[dict[str, Any]] = {}


@dataclass
class Upright(Locomotion):
    """A body that can fall."""

    healthy_reward: float = 1.0
    terminate_when_unhealthy: bool = True
    healthy_z_range: Range = (0.0, np.inf)

    def is_healthy(self) -> Array:
        return between(self.batch.qpos[:, self.horizontal], self.healthy_z_range)

    def reward(self) -> Arrays:
        return super().reward() | {"reward_survive": self.healthy_reward * self.is_healthy()}

    def terminated(self) -> Array:
        return ~self.is_healthy() & self.terminate_when_unhealthy


@dataclass
class Walker2d(Upright):
    xml_file: str = "walker2d_v5.xml"
    frame_skip: int = 4
    ctrl_cost_weight: float = 1e-3
    reset_noise_scale: float = 5e-3
    healthy_z_range: Range = (0.8, 2.0)
    healthy_angle_range: Range = (-1.0, 1.0)

    free_view: ClassVar[dict[str, Any]] = {
        "distance": 4.0,
        "lookat": (0, 0, 1.15),
        "elevation": -20,
    }

    def sense(self) -> list[Array]:
        return [np.clip(self.batch.qvel, -10, 10)]

    def is_healthy(self) -> Array:
        return super().is_healthy() & between(self.batch.qpos[:, 2], self.healthy_angle_range)

    def info(self) -> Arrays:
        rise = self.batch.qpos[:, 1] - self.model.qpos0[1]
        return super().info() | {"z_distance_from_origin": rise}


@dataclass
class Hopper(Walker2d):
    xml_file: str = "hopper.xml"
    healthy_z_range: Range = (0.7, np.inf)
    healthy_angle_range: Range = (-0.2, 0.2)
    healthy_state_range: Range = (-100.0, 100.0)

    free_view: ClassVar[dict[str, Any]] = Walker2d.free_view | {"distance": 3.0}

    def is_healthy(self) -> Array:
        state = np.concatenate([self.batch.qpos[:, 2:], self.batch.qvel], axis=1)
        return super().is_healthy() & between(state, self.healthy_state_range).all(axis=1)


@dataclass
class Ant(Upright):
    xml_file: str = "ant.xml"
    ctrl_cost_weight: float = 0.5
    contact_cost_weight: float = 5e-4
    main_body: int | str = 1
    healthy_z_range: Range = (0.2, 1.0)
    contact_force_range: Range = (-1.0, 1.0)
    include_cfrc_ext_in_observation: bool = True

    horizontal: ClassVar[int] = 2
    normal_velocity_noise: ClassVar[bool] = True

    def position(self) -> Array:
        return self.batch.xpos[:, self.model.body(self.main_body).id, :2]

    def sense(self) -> list[Array]:
        forces = np.clip(self.contact_forces(), *self.contact_force_range)
        return [self.batch.qvel, forces][: 1 + self.include_cfrc_ext_in_observation]

    def is_healthy(self) -> Array:
        qpos, (low, high) = self.batch.qpos, self.healthy_z_range
        finite = np.isfinite(qpos).all(axis=1) & np.isfinite(self.batch.qvel).all(axis=1)
        return np.asarray(finite & (low <= qpos[:, 2]) & (qpos[:, 2] <= high))

    def reward(self) -> Arrays:
        forces = np.clip(self.batch.cfrc_ext, *self.contact_force_range)
        return super().reward() | {"reward_contact": -self.contact_cost_weight * squares(forces)}
