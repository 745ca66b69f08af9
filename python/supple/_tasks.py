"""The observations, rewards and resets of Gymnasium's v5 locomotion tasks, for a whole batch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from supple import _supple as api
from supple.batch import Batch

Array = NDArray[Any]
Range = tuple[float, float]


def _flat(array: Array) -> Array:
    return array.reshape(len(array), -1)


def _squares(array: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", _flat(array), _flat(array)))


def _between(values: Array, bounds: Range) -> Array:
    return (bounds[0] < values) & (values < bounds[1])


def _contact_forces(batch: Batch, fresh: Array) -> Array:
    """Gymnasium computes them after a step, so they are zero after a reset."""
    return np.where(fresh[:, None], 0.0, _flat(batch.cfrc_ext[:, 1:]))


@dataclass
class Task:
    """A body that runs along x, in a plane."""

    xml_file: str
    frame_skip: int = 5
    forward_reward_weight: float = 1.0
    ctrl_cost_weight: float = 0.1
    reset_noise_scale: float = 0.1
    terminate_when_unhealthy: bool = True
    exclude_current_positions_from_observation: bool = True

    horizontal: ClassVar[int] = 1  # the first entries of qpos
    normal_velocity_noise: ClassVar[bool] = False
    free_view: ClassVar[dict[str, Any]] = {"distance": 4.0}  # attributes of an MjvCamera

    def noise(self, generator: np.random.Generator, model: api.MjModel) -> tuple[Array, Array]:
        """What a reset adds to qpos and qvel."""
        scale = self.reset_noise_scale
        position = generator.uniform(-scale, scale, model.nq)
        if self.normal_velocity_noise:
            return position, scale * generator.standard_normal(model.nv)
        return position, generator.uniform(-scale, scale, model.nv)

    def position(self, batch: Batch, model: api.MjModel) -> Array:
        """Of which the speed is rewarded."""
        return batch.qpos[:, :1].copy()

    def observe(self, batch: Batch, fresh: Array) -> Array:
        """`fresh` marks the worlds that have not stepped since their reset."""
        skipped = self.horizontal * self.exclude_current_positions_from_observation
        return np.concatenate([batch.qpos[:, skipped:], *self.sense(batch, fresh)], axis=1)

    def sense(self, batch: Batch, fresh: Array) -> list[Array]:
        return [batch.qvel]

    def is_healthy(self, batch: Batch) -> Array:
        return np.ones(batch.nsim, bool)

    def rewards(self, batch: Batch, speed: Array, healthy: Array) -> dict[str, Array]:
        return {
            "reward_forward": self.forward_reward_weight * speed,
            "reward_ctrl": -self.ctrl_cost_weight * _squares(batch.ctrl),
        }

    def describe(self, batch: Batch, model: api.MjModel) -> dict[str, Array]:
        """The info that a reset has too."""
        info = {"x_position": batch.qpos[:, 0]}
        if self.horizontal == 2:
            info["y_position"] = batch.qpos[:, 1]
            info["distance_from_origin"] = np.hypot(batch.qpos[:, 0], batch.qpos[:, 1])
        return info


@dataclass
class HalfCheetah(Task):
    xml_file: str = "half_cheetah.xml"
    normal_velocity_noise: ClassVar[bool] = True


@dataclass
class _Upright(Task):
    healthy_reward: float = 1.0

    def rewards(self, batch: Batch, speed: Array, healthy: Array) -> dict[str, Array]:
        survival = self.healthy_reward * healthy
        return super().rewards(batch, speed, healthy) | {"reward_survive": survival}


@dataclass
class Walker2d(_Upright):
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

    def sense(self, batch: Batch, fresh: Array) -> list[Array]:
        return [np.clip(batch.qvel, -10, 10)]

    def is_healthy(self, batch: Batch) -> Array:
        level = _between(batch.qpos[:, 2], self.healthy_angle_range)
        return np.logical_and(level, _between(batch.qpos[:, 1], self.healthy_z_range))

    def describe(self, batch: Batch, model: api.MjModel) -> dict[str, Array]:
        rise = batch.qpos[:, 1] - model.qpos0[1]
        return super().describe(batch, model) | {"z_distance_from_origin": rise}


@dataclass
class Hopper(Walker2d):
    xml_file: str = "hopper.xml"
    healthy_z_range: Range = (0.7, np.inf)
    healthy_angle_range: Range = (-0.2, 0.2)
    healthy_state_range: Range = (-100.0, 100.0)

    free_view: ClassVar[dict[str, Any]] = Walker2d.free_view | {"distance": 3.0}

    def is_healthy(self, batch: Batch) -> Array:
        state = np.concatenate([batch.qpos[:, 2:], batch.qvel], axis=1)
        return super().is_healthy(batch) & _between(state, self.healthy_state_range).all(axis=1)


@dataclass
class Ant(_Upright):
    xml_file: str = "ant.xml"
    ctrl_cost_weight: float = 0.5
    contact_cost_weight: float = 5e-4
    main_body: int | str = 1
    healthy_z_range: Range = (0.2, 1.0)
    contact_force_range: Range = (-1.0, 1.0)
    include_cfrc_ext_in_observation: bool = True

    horizontal: ClassVar[int] = 2
    normal_velocity_noise: ClassVar[bool] = True

    def position(self, batch: Batch, model: api.MjModel) -> Array:
        return batch.xpos[:, model.body(self.main_body).id, :2].copy()

    def sense(self, batch: Batch, fresh: Array) -> list[Array]:
        forces = np.clip(_contact_forces(batch, fresh), *self.contact_force_range)
        return [batch.qvel, forces][: 1 + self.include_cfrc_ext_in_observation]

    def is_healthy(self, batch: Batch) -> Array:
        low, high = self.healthy_z_range
        finite = np.isfinite(batch.qpos).all(axis=1) & np.isfinite(batch.qvel).all(axis=1)
        return np.asarray(finite & (low <= batch.qpos[:, 2]) & (batch.qpos[:, 2] <= high))

    def rewards(self, batch: Batch, speed: Array, healthy: Array) -> dict[str, Array]:
        cost = self.contact_cost_weight * _squares(
            np.clip(batch.cfrc_ext, *self.contact_force_range)
        )
        return super().rewards(batch, speed, healthy) | {"reward_contact": -cost}


@dataclass
class Humanoid(_Upright):
    xml_file: str = "humanoid.xml"
    forward_reward_weight: float = 1.25
    healthy_reward: float = 5.0
    reset_noise_scale: float = 1e-2
    contact_cost_weight: float = 5e-7
    contact_cost_range: Range = (-np.inf, 10.0)
    healthy_z_range: Range = (1.0, 2.0)
    include_cinert_in_observation: bool = True
    include_cvel_in_observation: bool = True
    include_qfrc_actuator_in_observation: bool = True
    include_cfrc_ext_in_observation: bool = True

    horizontal: ClassVar[int] = 2
    free_view: ClassVar[dict[str, Any]] = {"distance": 4.0, "lookat": (0, 0, 2), "elevation": -20}

    def position(self, batch: Batch, model: api.MjModel) -> Array:
        return batch.subtree_com[:, 0, :2].copy()

    def sense(self, batch: Batch, fresh: Array) -> list[Array]:
        parts = [
            (True, batch.qvel),
            (self.include_cinert_in_observation, _flat(batch.cinert[:, 1:])),
            (self.include_cvel_in_observation, _flat(batch.cvel[:, 1:])),
            (self.include_qfrc_actuator_in_observation, batch.qfrc_actuator[:, 6:]),
            (self.include_cfrc_ext_in_observation, _contact_forces(batch, fresh)),
        ]
        return [part for included, part in parts if included]

    def is_healthy(self, batch: Batch) -> Array:
        return _between(batch.qpos[:, 2], self.healthy_z_range)

    def rewards(self, batch: Batch, speed: Array, healthy: Array) -> dict[str, Array]:
        cost = np.clip(
            self.contact_cost_weight * _squares(batch.cfrc_ext), *self.contact_cost_range
        )
        return super().rewards(batch, speed, healthy) | {"reward_contact": -cost}

    def describe(self, batch: Batch, model: api.MjModel) -> dict[str, Array]:
        tendons = {"tendon_length": batch.ten_length, "tendon_velocity": batch.ten_velocity}
        return super().describe(batch, model) | tendons


TASKS = {task.__name__: task for task in (Ant, HalfCheetah, Hopper, Walker2d, Humanoid)}
