"""Our quadruped follows a commanded velocity over rough ground."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from supple import _supple as api
from supple._extras import MODELS_DIR
from supple.spec import MjSpec
from supple.tasks.task import Array, Arrays, Range, Task, squares

_LEGS = ("front_left", "front_right", "rear_left", "rear_right")
_TROT = np.array([0, 0.5, 0.5, 0])  # each leg's place in the cycle
_TIMESTEP = 0.005

# The ground, in meters. An episode at full speed ends before its edge, where a flat floor begins.
_HALF_WIDTH, _START_HALF_WIDTH, _CELL = 16.0, 4.0, 0.25
_GROUND_GROUP = 1

# Where the height scan looks, in meters ahead of the trunk and to its left.
_SCAN = np.array([x + 1j * y for x in np.linspace(-0.3, 0.45, 6) for y in (-0.15, 0, 0.15)])
_STANDING_HEIGHT, _FALLEN_HEIGHT = 0.33, 0.18  # of the trunk over the scan's mean, in meters
_FALLEN_TILT = np.radians(60)

# The deviation of the noise in each number that is measured.
_NOISE = np.concatenate(
    [
        np.full(3, 0.05),  # velocity, m/s
        np.full(3, 0.1),  # angular velocity, rad/s
        np.full(3, 0.02),  # the direction of up
        np.full(12, 0.01),  # joint angles, rad
        np.full(12, 0.5),  # joint speeds, rad/s
        np.full(len(_SCAN), 0.01),  # heights, m
    ]
)


@dataclass
class QuadrupedWalk(Task):
    """An action moves the 12 servos' targets from the standing pose, by `action_scale` radians.

    The observation has the trunk's velocity, its angular velocity and the direction of up, all in
    its own frame; the joints' angles from standing and their speeds; the height scan; and then,
    with no noise, the command, the last action, and the cosine and sine of the gait's phase.

    Each episode draws a command, a friction, a payload and a delay from their ranges.
    """

    frame_skip: int = 4
    action_scale: float = 0.5
    forward_range: Range = (-0.5, 1.0)  # m/s
    sideways_range: Range = (-0.3, 0.3)  # m/s
    turn_range: Range = (-0.8, 0.8)  # rad/s
    roughness: float = 0.08  # from the lowest ground to the highest, in meters
    terrain_seed: int = 0
    friction_range: Range = (0.5, 1.2)
    payload_range: Range = (-1.0, 2.0)  # kg
    delay_range: Range = (0.0, 0.02)  # from an action to the servos, in seconds
    push_speed: float = 0.5  # the most that a push adds along x and y, in m/s
    push_interval: float = 4.0  # the mean, in seconds
    noise_scale: float = 1.0
    gait_frequency: float = 2.5  # Hz
    swing_height: float = 0.07  # m

    max_episode_steps: ClassVar[int] = 500
    free_view: ClassVar[dict[str, Any]] = {
        "type": api.mjtCamera.mjCAMERA_TRACKING,
        "trackbodyid": 1,
        "distance": 2.0,
        "elevation": -20,
    }

    def make_spec(self) -> MjSpec:
        """The robot on a height field, in place of its steps and mounds."""
        if self.roughness < 0 or min(self.delay_range) < 0:
            raise ValueError("roughness and delay_range cannot be negative")
        spec = MjSpec.from_file(f"{MODELS_DIR}/quadruped/quadruped.xml")
        spec.option.timestep = _TIMESTEP
        for unused in [*spec.sensors, *spec.worldbody.geoms, *spec.hfields]:
            if unused.name != "floor":
                spec.delete(unused)
        spec.geom("floor").group = _GROUND_GROUP
        for actuator in spec.actuators:
            actuator.nsample = int(max(self.delay_range) / _TIMESTEP) + 2
        if self.roughness > 0:
            count = round(2 * _HALF_WIDTH / _CELL) + 1
            heights = np.random.default_rng(self.terrain_seed).integers(0, 101, count**2) / 100
            size = [_HALF_WIDTH, _HALF_WIDTH, self.roughness, 0.1]
            spec.add_hfield(name="ground", nrow=count, ncol=count, size=size, userdata=heights)
            spec.worldbody.add_geom(
                type=api.mjtGeom.mjGEOM_HFIELD,
                hfieldname="ground",
                material="stone",
                group=_GROUND_GROUP,
            )
        return spec

    def make_model(self) -> api.MjModel:
        return self.make_spec().compile()

    def setup(self) -> None:
        model, count = self.model, self.batch.nsim
        self._feet = [model.geom(f"{leg}_foot").id for leg in _LEGS]
        self._trunk = model.body("trunk").id
        self._standing = model.key_ctrl[0].copy()
        self.command = np.zeros((count, 3))
        self._action, self._last_action = np.zeros((2, count, model.nu))
        self._next_push = np.zeros(count)
        self._rotation = np.zeros((count, 3, 3))
        self._velocity = np.zeros((count, 3))
        self._height = np.zeros(count)
        self._clearance = np.zeros((count, len(_LEGS)))
        self._measured = np.zeros((count, len(_NOISE)))

        # Until the delay has passed, the servos follow what they were told before the episode.
        data = api.MjData(model)
        for actuator, angle in enumerate(self._standing):
            past = np.full(model.actuator_history[actuator, 0], angle)
            api.mj_initCtrlHistory(model, data, actuator, None, past)
        self._history = data.history.copy()

    def action_space(self) -> spaces.Box:
        return spaces.Box(-1, 1, (self.model.nu,), np.float32)

    def reset(self, ids: Array) -> None:
        batch, random = self.batch, self.random[ids]
        ranges = (self.forward_range, self.sideways_range, self.turn_range)
        self.command[ids] = random.uniform(*np.transpose(ranges))
        self._next_push[ids] = random.uniform(0, 2 * self.push_interval)
        self._action[ids] = 0

        friction = random.uniform(*self.friction_range, 1)
        batch.expand("geom_friction")[ids[:, None], self._feet, 0] = friction
        batch.expand("actuator_delay")[ids] = random.uniform(*self.delay_range, 1)
        mass = self.model.body_mass[self._trunk] + random.uniform(*self.payload_range)
        batch.expand("body_mass")[ids, self._trunk] = mass
        batch.set_const(ids)

        half_yaw = random.uniform(0, np.pi)
        batch.qpos[ids, :2] = random.uniform(-_START_HALF_WIDTH, _START_HALF_WIDTH, 2)
        batch.qpos[ids, 2] = _STANDING_HEIGHT + self.roughness
        batch.qpos[ids, 3], batch.qpos[ids, 6] = np.cos(half_yaw), np.sin(half_yaw)
        batch.qpos[ids, 7:] = self._standing + random.uniform(-0.1, 0.1, self.model.nu)
        batch.ctrl[ids] = self._standing
        batch.history[ids] = self._history

    def act(self, actions: Array) -> None:
        self._last_action, self._action = self._action, np.clip(actions, -1.0, 1.0).astype(float)
        self.batch.ctrl = self._standing + self.action_scale * self._action
        pushed = self.batch.time >= self._next_push
        random = self.random[pushed]
        self.batch.qvel[pushed, :2] += random.uniform(-self.push_speed, self.push_speed, 2)
        self._next_push[pushed] += random.uniform(0, 2 * self.push_interval)

    def update(self, ids: Array) -> None:
        batch = self.batch
        qpos, qvel, feet = batch.qpos[ids], batch.qvel[ids], batch.geom_xpos[:, self._feet][ids]
        rotation = batch.xmat[ids, self._trunk].reshape(-1, 3, 3)
        velocity = np.einsum("wi,wij->wj", qvel[:, :3], rotation)

        # Points of the plane are complex numbers, so that a product turns the scan with the trunk.
        heading = np.exp(1j * np.arctan2(rotation[:, 1, :1], rotation[:, 0, :1]))
        scan = qpos[:, :1] + 1j * qpos[:, 1:2] + heading * _SCAN
        ground = self._ground(ids, np.hstack([scan, feet[..., 0] + 1j * feet[..., 1]]))
        heights = qpos[:, 2:3] - ground[:, : len(_SCAN)]
        soles = feet[..., 2] - self.model.geom_size[self._feet, 0]

        self._rotation[ids], self._velocity[ids] = rotation, velocity
        self._height[ids] = heights.mean(axis=1)
        self._clearance[ids] = soles - ground[:, len(_SCAN) :]
        angles = qpos[:, 7:] - self._standing
        exact = np.hstack([velocity, qvel[:, 3:6], rotation[:, 2], angles, qvel[:, 6:], heights])
        self._measured[ids] = exact + self.random[ids].normal(0, self.noise_scale * _NOISE)

    def observe(self) -> Array:
        phase = 2 * np.pi * self._cycles()
        parts = [self._measured, self.command, self._action, np.cos(phase), np.sin(phase)]
        return np.hstack(parts, dtype=np.float32)

    def reward(self) -> Arrays:
        batch = self.batch
        spin, spread = batch.qvel[:, 3:6], batch.qpos[:, 7::3]
        swing = np.maximum(np.sin(2 * np.pi * (self._cycles() + _TROT)), 0)
        stride_error = squares(self._clearance - self.swing_height * swing)
        rates = {  # per second
            "reward_velocity": 2.0 * np.exp(-((self._velocity_error() / 0.4) ** 2)),
            "reward_turn": 1.0 * np.exp(-(((spin[:, 2] - self.command[:, 2]) / 0.6) ** 2)),
            "reward_gait": 1.0 * np.exp(-stride_error / self.swing_height**2),
            "reward_height": -20.0 * (self._height - _STANDING_HEIGHT) ** 2,
            "reward_tilt": -3.0 * squares(self._rotation[:, 2, :2]),
            "reward_wobble": -0.02 * squares(spin[:, :2]) - 0.5 * self._velocity[:, 2] ** 2,
            "reward_spread": -0.5 * squares(spread),
            "reward_torque": -1e-4 * squares(batch.actuator_force),
            "reward_smooth": -0.02 * squares(self._action - self._last_action),
        }
        terms = {name: self.dt * rate for name, rate in rates.items()}
        return terms | {"reward_fall": -1.0 * self.terminated()}

    def terminated(self) -> Array:
        tipped = self._rotation[:, 2, 2] < np.cos(_FALLEN_TILT)
        return np.asarray(tipped | (self._height < _FALLEN_HEIGHT))

    def step_info(self) -> Arrays:
        return {"velocity_error": self._velocity_error()}

    def _cycles(self) -> Array:
        """Of the gait, since the episode began."""
        return self.elapsed[:, None] * self.dt * self.gait_frequency

    def _velocity_error(self) -> Array:
        return np.sqrt(squares(self._velocity[:, :2] - self.command[:, :2]))

    def _ground(self, ids: Array, points: Array) -> Array:
        """Its height at points of the plane."""
        top = self.roughness + 1
        starts = np.stack([points.real, points.imag, np.full(points.shape, top)], axis=-1)
        groups = np.arange(api.mjNGROUP) == _GROUND_GROUP
        return top - self.batch.ray(starts, (0, 0, -1), groups.astype(np.uint8), ids=ids)[0]
