"""Gymnasium's locomotion tasks as vector environments that step in SIMD lanes.

    envs = supple.vector.make("Humanoid-v5", num_envs=1024)

Observations, rewards and resets are those of Gymnasium's v5. It needs the extra:
pip install "supple[gymnasium]".
"""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from supple import _supple as api
from supple._task_renderer import RENDER_MODES, RenderOptions, TaskRenderer
from supple._tasks import TASKS, Array, Task
from supple.batch import MODEL_FIELDS, Batch
from supple.rollout import Precision

try:
    import gymnasium
    from gymnasium.envs.registration import EnvSpec
    from gymnasium.utils.seeding import np_random
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'supple.vector needs Gymnasium: pip install "supple[gymnasium]"', name=error.name
    ) from error

Info = dict[str, Any]


def make(name: str, num_envs: int = 1, **options: Any) -> TaskEnv:
    """One of Ant, HalfCheetah, Hopper, Walker2d and Humanoid, with or without "-v5".

    `options` are those of `TaskEnv`, and Gymnasium's for the task and for rendering.
    """
    task = TASKS.get(name.removesuffix("-v5"))
    if task is None:
        raise ValueError(f"there is no task {name!r}: choose from {', '.join(TASKS)}")
    given = {"name": name, "num_envs": num_envs, **options}
    envs = TaskEnv(
        task(**_take_fields(options, task)),
        num_envs,
        rendering=RenderOptions(**_take_fields(options, RenderOptions)),
        **options,
    )
    # From this, gymnasium.make_vec makes the same environments again.
    envs.spec = dataclasses.replace(
        _registered(task),
        vector_entry_point=f"{__name__}:make",
        max_episode_steps=envs.max_episode_steps,
        kwargs=given | {"vectorization_mode": "vector_entry_point"},
    )
    return envs


def _take_fields(options: dict[str, Any], record: Any) -> dict[str, Any]:
    own = {field.name for field in dataclasses.fields(record)} & options.keys()
    return {key: options.pop(key) for key in own}


def _registered(task: type[Task]) -> EnvSpec:
    return gymnasium.spec(f"{task.__name__}-v5")


class TaskEnv(VectorEnv[Array, ArrayLike, Array]):
    """`batch` holds the worlds, and can randomize their models. An edit of `model` goes to all.

    Args:
        max_episode_steps: None for the task's own limit, or -1 for no limit.
    """

    def __init__(
        self,
        task: Task,
        num_envs: int,
        *,
        nthread: int = 0,
        precision: Precision = "double",
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        rendering: RenderOptions | None = None,
    ) -> None:
        if max_episode_steps is None:
            max_episode_steps = _registered(type(task)).max_episode_steps
        elif max_episode_steps == -1:
            max_episode_steps = None
        elif max_episode_steps < 1:
            raise ValueError(f"max_episode_steps must be positive or -1, got {max_episode_steps}")
        path = Path(task.xml_file).expanduser()
        if not task.xml_file.startswith((".", "/", "~")):
            path = Path(gymnasium.__file__).parent / "envs" / "mujoco" / "assets" / path
        self.model = api.MjModel.from_xml_path(str(path))
        self.batch = Batch(self.model, num_envs, nthread, precision=precision)
        self.task, self.num_envs, self.max_episode_steps = task, num_envs, max_episode_steps
        # Meshes are too large to search for edits at each step, so an edit is refused.
        for name in MODEL_FIELDS:
            if name.startswith("mesh_"):
                getattr(self.model, name).flags.writeable = False
        self._rendering = rendering or RenderOptions()
        self._renderer: TaskRenderer | None = None
        self.render_mode = self._rendering.render_mode
        self.metadata = {
            "render_modes": list(RENDER_MODES),
            "render_fps": round(1 / self.dt),
            "autoreset_mode": AutoresetMode(autoreset_mode),
        }

        self._generators = [np_random()[0] for _ in range(num_envs)]
        self._elapsed = np.zeros(num_envs, int)
        self._ended = np.zeros(num_envs, bool)
        # These also bind the outputs that the task reads.
        width = task.observe(self.batch, self._ended).shape[1]
        task.position(self.batch, self.model)
        task.describe(self.batch, self.model)

        low, high = self.model.actuator_ctrlrange.astype(np.float32).T
        self.single_action_space = gymnasium.spaces.Box(low, high, dtype=np.float32)
        self.single_observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (width,), np.float64)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    @property
    def dt(self) -> float:
        return float(self.model.opt.timestep * self.task.frame_skip)

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        """An integer seeds world i with seed + i. `options` may hold a "reset_mask"."""
        count = self.num_envs
        if seed is None or isinstance(seed, int | np.integer):
            seed = [None if seed is None else int(seed) + i for i in range(count)]
        if len(seed) != count:
            raise ValueError(f"there are {len(seed)} seeds for {count} environments")
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(count, bool)))
        if chosen.shape != (count,) or chosen.dtype != bool:
            raise ValueError(f"reset_mask must be a boolean array of shape ({count},)")
        for i, own in enumerate(seed):
            if chosen[i] and own is not None:
                self._generators[i] = np_random(own)[0]
        self.batch._take_edits(self.model)
        self._restart(chosen)
        if self.render_mode == "human":
            self.render()
        info = _masked(self.task.describe(self.batch, self.model), chosen)
        return self.task.observe(self.batch, self._elapsed == 0), info

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        task, batch, mode = self.task, self.batch, self.metadata["autoreset_mode"]
        if np.shape(actions) != batch.ctrl.shape:
            raise ValueError(f"actions must have shape {batch.ctrl.shape}, got {np.shape(actions)}")
        if mode == AutoresetMode.DISABLED and self._ended.any():
            raise RuntimeError("some episodes have ended: reset them with a reset_mask")
        batch._take_edits(self.model)
        moving = ~self._ended
        before = task.position(batch, self.model)
        batch.ctrl = actions
        batch.step(None if moving.all() else moving, task.frame_skip)
        self._elapsed += 1

        velocity = (task.position(batch, self.model) - before) / self.dt
        healthy = task.is_healthy(batch)
        terms = task.rewards(batch, velocity[:, 0], healthy)
        reward = np.where(moving, sum(terms.values()), 0.0)
        terminated = moving & ~healthy & task.terminate_when_unhealthy
        truncated = moving & (self._elapsed >= (self.max_episode_steps or np.inf))
        terms |= dict(zip(("x_velocity", "y_velocity"), velocity.T, strict=False))

        info, ended, everywhere = {}, terminated | truncated, np.ones(self.num_envs, bool)
        if mode == AutoresetMode.SAME_STEP and ended.any():
            final = np.full(self.num_envs, None)
            for i, row in zip(
                np.flatnonzero(ended), task.observe(batch, ~everywhere)[ended], strict=True
            ):
                final[i] = row
            last = _masked(task.describe(batch, self.model) | terms, ended)
            info = {
                "final_obs": final,
                "_final_obs": ended,
                "final_info": last,
                "_final_info": ended,
            }
            moving = ~ended
        self._restart(~moving)
        self._ended = ended & moving
        info |= _masked(task.describe(batch, self.model), everywhere) | _masked(terms, moving)
        if self.render_mode == "human":
            self.render()
        return task.observe(batch, ~moving), reward, terminated, truncated, info

    def render(self) -> tuple[Any, ...]:
        """A frame of each world, as `render_mode` says."""
        if self.render_mode is None:
            raise RuntimeError("to render, make the environments with a render_mode")
        self.batch._take_edits(self.model)
        if self._renderer is None:
            self._renderer = TaskRenderer(self.batch, self._rendering, self.task.free_view)
        return self._renderer.render()

    def close_extras(self, **_: Any) -> None:
        if self._renderer is not None:
            self._renderer.close()

    def _restart(self, chosen: Array) -> None:
        if not chosen.any():
            return
        ids = np.flatnonzero(chosen)
        noise = [self.task.noise(self._generators[i], self.model) for i in ids]
        self.batch.reset(ids, stage=api.mjtStage.mjSTAGE_NONE)
        self.batch.qpos[ids] += [position for position, _ in noise]
        self.batch.qvel[ids] = [velocity for _, velocity in noise]
        self.batch.forward(ids)
        self._elapsed[ids], self._ended[ids] = 0, False


def _masked(values: dict[str, Array], present: Array) -> Info:
    """In Gymnasium's form, where "_name" tells which environments have "name"."""
    info = {}
    for name, rows in values.items() if present.any() else ():
        info[name], info[f"_{name}"] = np.where(present, rows.T, 0.0).T, present.copy()
    return info
