"""Our arm picks up a cube."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from supple import _supple as api
from supple._extras import MODELS_DIR
from supple.spec import MjSpec
from supple.tasks.task import Array, Arrays, Range, Task, squares

_JOINTS = 6  # then come the two fingers in qpos, and their opening in ctrl
_FINGERS, _CUBE = slice(6, 8), slice(8, 15)  # in qpos
_HOME = np.array([0, 0.45, 1.6, 0, 1.09, 0])  # the hand points down, above the cube
_CUBE_AREA = ((0.38, -0.12), (0.52, 0.12))  # two corners, in meters
_DROP = 0.001  # in meters, so that rounding does not decide whether the cube starts in contact
_LEAD = 0.1  # how far a servo's target may run ahead of its joint, in radians
_HELD = 0.03  # the most from the cube's center to the grasp point, in meters
_LOST = 0.8  # a cube this far from the base is out of reach, in meters


@dataclass
class ArmPick(Task):
    """Six actions move the joints' targets, at up to `joint_speed`. The last sets the gripper.

    The arm observes its joints' and fingers' positions and speeds, its servos' targets, the grasp
    point, and the way from there to the cube, with the cube's rotation matrix. With `pixels` it
    does not know the cube's pose: it observes a dictionary of the rest as "state", and of an image
    from each of `cameras`, which are "front" and "hand".

    Each episode draws the arm's pose, and the cube's place, mass and friction. With `pixels` it
    also draws the cube's colour, the light's direction and the cameras' positions.
    """

    frame_skip: int = 10
    joint_speed: float = 1.0  # rad/s
    lift_height: float = 0.15  # m
    mass_range: Range = (0.05, 0.3)  # kg
    friction_range: Range = (0.6, 1.2)
    pixels: bool = False
    cameras: tuple[str, ...] = ("front", "hand")
    image_size: int = 64

    max_episode_steps: ClassVar[int] = 150
    free_view: ClassVar[dict[str, Any]] = {
        "lookat": (0.3, 0, 0.2),
        "distance": 1.3,
        "elevation": -20,
    }

    def make_spec(self) -> MjSpec:
        spec = MjSpec.from_file(f"{MODELS_DIR}/arm/arm.xml")
        spec.option.timestep = 0.003
        for sensor in list(spec.sensors):
            spec.delete(sensor)
        spec.worldbody.add_camera(name="front", pos=(0.9, 0, 0.35), xyaxes=(0, 1, 0, -0.55, 0, 1))
        return spec

    def make_model(self) -> api.MjModel:
        return self.make_spec().compile()

    def setup(self) -> None:
        self._cube = self.model.body("block").id
        self._cube_geom = self.model.body_geomadr[self._cube]
        fingers = [self.model.body(f"{side}_finger").id for side in ("left", "right")]
        self._gripping_geoms = self.model.body_geomadr[[self._cube, *fingers]]
        self._grasp = self.model.site("grasp").id
        self._action = np.zeros(self.batch.ctrl.shape)

    def action_space(self) -> spaces.Box:
        return spaces.Box(-1, 1, (self.model.nu,), np.float32)

    def reset(self, ids: Array) -> None:
        batch, model, random = self.batch, self.model, self.random[ids]
        mass = random.uniform(*self.mass_range)
        inertia = model.body_inertia[self._cube] / model.body_mass[self._cube]
        batch.expand("body_mass")[ids, self._cube] = mass
        batch.expand("body_inertia")[ids, self._cube] = np.outer(mass, inertia)
        friction = random.uniform(*self.friction_range, 1)
        batch.expand("geom_friction")[ids[:, None], self._gripping_geoms, 0] = friction
        batch.set_const(ids)

        angles, widest = _HOME + random.uniform(-0.1, 0.1, _JOINTS), model.actuator_ctrlrange[-1, 1]
        batch.qpos[ids, :_JOINTS] = batch.ctrl[ids, :_JOINTS] = angles
        batch.qpos[ids, _FINGERS], batch.ctrl[ids, -1] = widest / 2, widest
        cube, half_yaw = batch.qpos[:, _CUBE], random.uniform(-np.pi / 8, np.pi / 8)
        cube[ids, :2] = random.uniform(*_CUBE_AREA)
        cube[ids, 2] += _DROP
        cube[ids, 3], cube[ids, 6] = np.cos(half_yaw), np.sin(half_yaw)
        if self.pixels:
            self._vary_looks(ids)

    def act(self, actions: Array) -> None:
        self._action = np.clip(actions, -1.0, 1.0)
        ctrl, angles = self.batch.ctrl, self.batch.qpos[:, :_JOINTS]
        targets = ctrl[:, :_JOINTS] + self.joint_speed * self.dt * self._action[:, :_JOINTS]
        ctrl[:, :_JOINTS] = np.clip(targets, angles - _LEAD, angles + _LEAD)
        ctrl[:, -1] = np.interp(self._action[:, -1], (-1, 1), self.model.actuator_ctrlrange[-1])

    def observe(self) -> Array | Arrays:
        batch, arm = self.batch, slice(_FINGERS.stop)
        own = [batch.qpos[:, arm], batch.qvel[:, arm], batch.ctrl, batch.site_xpos[:, self._grasp]]
        if not self.pixels:
            return np.hstack([*own, self._way(), batch.xmat[:, self._cube]], dtype=np.float32)
        size = self.image_size
        images = {camera: batch.render(camera, size, size, "rgb") for camera in self.cameras}
        return images | {"state": np.hstack(own, dtype=np.float32)}

    def reward(self) -> Arrays:
        rates = {  # per second
            "reward_reach": 1 - np.tanh(self._distance() / 0.1),
            "reward_lift": 4 * np.clip(self._rise() / self.lift_height, 0, 1) * self._is_held(),
            "reward_action": -0.02 * squares(self._action[:, :_JOINTS]),
        }
        return {name: self.dt * rate for name, rate in rates.items()}

    def terminated(self) -> Array:
        return squares(self.batch.xpos[:, self._cube, :2]) > _LOST**2

    def step_info(self) -> Arrays:
        return {"is_success": self._is_held() & (self._rise() >= self.lift_height)}

    def _vary_looks(self, ids: Array) -> None:
        batch, model, random = self.batch, self.model, self.random[ids]
        colour = model.geom_rgba[self._cube_geom, :3] + random.uniform(-0.2, 0.2, 3)
        batch.expand("geom_rgba")[ids, self._cube_geom, :3] = np.clip(colour, 0, 1)
        direction = model.light_dir + random.uniform(-0.3, 0.3, model.light_dir.shape)
        batch.expand("light_dir")[ids] = direction / np.linalg.norm(direction, axis=2)[..., None]
        shift = random.uniform(-0.005, 0.005, model.cam_pos.shape)
        batch.expand("cam_pos")[ids] = model.cam_pos + shift

    def _way(self) -> Array:
        """From the grasp point to the cube."""
        return np.asarray(self.batch.xpos[:, self._cube] - self.batch.site_xpos[:, self._grasp])

    def _distance(self) -> Array:
        return np.sqrt(squares(self._way()))

    def _is_held(self) -> Array:
        return self._distance() < _HELD

    def _rise(self) -> Array:
        return np.asarray(self.batch.xpos[:, self._cube, 2] - self.model.body_pos[self._cube, 2])
