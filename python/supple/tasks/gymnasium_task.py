"""What Gymnasium's MuJoCo tasks share. Their options, values and draws are those of its v5."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import gymnasium
import numpy as np

from supple import _supple as api
from supple.tasks.task import Array, Range, Task, flat


@dataclass
class GymnasiumTask(Task):
    """`xml_file` is one of Gymnasium's, unless it starts with ".", "/" or "~"."""

    xml_file: str
    frame_skip: int = 5

    def make_model(self) -> api.MjModel:
        path = Path(self.xml_file).expanduser()
        if not self.xml_file.startswith((".", "/", "~")):
            path = Path(gymnasium.__file__).parent / "envs" / "mujoco" / "assets" / path
        return api.MjModel.from_xml_path(str(path))

    def contact_forces(self) -> Array:
        """Gymnasium computes them after a step, so they are zero after a reset."""
        return np.where(self.elapsed[:, None] == 0, 0.0, flat(self.batch.cfrc_ext[:, 1:]))


@dataclass
class NoisyStart(GymnasiumTask):
    """An episode starts near the default state."""

    reset_noise_scale: float = 0.1

    normal_velocity_noise: ClassVar[bool] = False

    def reset(self, ids: Array) -> None:
        random, scale = self.random[ids], self.reset_noise_scale
        self.batch.qpos[ids] += random.uniform(-scale, scale, self.model.nq)
        if self.normal_velocity_noise:
            self.batch.qvel[ids] = random.normal(0, scale, self.model.nv)
        else:
            self.batch.qvel[ids] = random.uniform(-scale, scale, self.model.nv)


def between(values: Array, bounds: Range) -> Array:
    return (bounds[0] < values) & (values < bounds[1])
