"""Gymnasium's humanoid, which runs or stands up."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from supple.tasks.gymnasium_task import NoisyStart
from supple.tasks.locomotion import Upright
from supple.tasks.task import Array, Arrays, Range, flat, squares


@dataclass
class _HumanoidBody(NoisyStart):
    include_cinert_in_observation: bool = True
    include_cvel_in_observation: bool = True
    include_qfrc_actuator_in_observation: bool = True
    include_cfrc_ext_in_observation: bool = True

    def sense(self) -> list[Array]:
        batch = self.batch
        parts = [
            (True, batch.qvel),
            (self.include_cinert_in_observation, flat(batch.cinert[:, 1:])),
            (self.include_cvel_in_observation, flat(batch.cvel[:, 1:])),
            (self.include_qfrc_actuator_in_observation, batch.qfrc_actuator[:, 6:]),
            (self.include_cfrc_ext_in_observation, self.contact_forces()),
        ]
        return [part for included, part in parts if included]

    def info(self) -> Arrays:
        batch = self.batch
        tendons = {"tendon_length": batch.ten_length, "tendon_velocity": batch.ten_velocity}
        return super().info() | tendons


@dataclass
class Humanoid(_HumanoidBody, Upright):
    xml_file: str = "humanoid.xml"
    forward_reward_weight: float = 1.25
    healthy_reward: float = 5.0
    reset_noise_scale: float = 1e-2
    contact_cost_weight: float = 5e-7
    contact_cost_range: Range = (-np.inf, 10.0)
    healthy_z_range: Range = (1.0, 2.0)

    horizontal: ClassVar[int] = 2
    free_view: ClassVar[dict[str, Any]] = {"distance": 4.0, "lookat": (0, 0, 2), "elevation": -20}

    def position(self) -> Array:
        return self.batch.subtree_com[:, 0, :2]

    def reward(self) -> Arrays:
        cost = self.contact_cost_weight * squares(self.batch.cfrc_ext)
        return super().reward() | {"reward_contact": -np.clip(cost, *self.contact_cost_range)}


@dataclass
class HumanoidStandup(_HumanoidBody):
    """Gymnasium documents `uph_cost_weight` but leaves it out of the reward. Here it counts."""

    xml_file: str = "humanoidstandup.xml"
    uph_cost_weight: float = 1.0
    ctrl_cost_weight: float = 0.1
    impact_cost_weight: float = 5e-7
    impact_cost_range: Range = (-np.inf, 10.0)
    reset_noise_scale: float = 1e-2
    exclude_current_positions_from_observation: bool = True

    free_view: ClassVar[dict[str, Any]] = Humanoid.free_view | {"lookat": (0, 0, 0.8925)}

    def observe(self) -> Array:
        skipped = 2 * self.exclude_current_positions_from_observation
        return np.concatenate([self.batch.qpos[:, skipped:], *self.sense()], axis=1)

    def reward(self) -> Array:
        return np.asarray(1 + sum(self.step_info().values()))

    def info(self) -> Arrays:
        x, y, z = self.batch.qpos[:, :3].T
        rise = z - self.model.qpos0[2]
        return super().info() | {"x_position": x, "y_position": y, "z_distance_from_origin": rise}

    def step_info(self) -> Arrays:
        impact = self.impact_cost_weight * squares(self.batch.cfrc_ext)
        return {
            "reward_linup": self.uph_cost_weight * self.batch.qpos[:, 2] / self.model.opt.timestep,
            "reward_quadctrl": -self.ctrl_cost_weight * squares(self.batch.ctrl),
            "reward_impact": -np.clip(impact, *self.impact_cost_range),
        }
