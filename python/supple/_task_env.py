"""Runs a task's episodes in a batch, as a Gymnasium vector environment."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from supple import _supple as api
from supple._task_renderer import RENDER_MODES, RenderOptions, TaskRenderer
from supple.batch import MODEL_FIELDS, Batch
from supple.rollout import Precision
from supple.tasks.task import Array, Arrays, Generators, Task

Info = dict[str, Any]
Seed = int | list[int | None] | None

_DIVERGENCE = [int(getattr(api.mjtWarning, f"mjWARN_BAD{x}")) for x in ("QPOS", "QVEL", "QACC")]


class TaskEnv(VectorEnv[Any, ArrayLike, Array]):
    """`batch` holds the worlds, and can randomize their models. An edit of `model` goes to all.

    A world that diverges is terminated, with no reward for that step.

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
            max_episode_steps = task.max_episode_steps
        if max_episode_steps == -1:
            max_episode_steps = None
        if max_episode_steps is not None and max_episode_steps < 1:
            raise ValueError(f"max_episode_steps must be positive or -1, got {max_episode_steps}")
        if task.frame_skip < 1:
            raise ValueError(f"frame_skip must be positive, got {task.frame_skip}")
        if hasattr(task, "batch"):
            raise ValueError("this task runs other environments already: make a new one")
        self.task, self.num_envs, self.max_episode_steps = task, num_envs, max_episode_steps
        self.model = task.model = task.make_model()
        self.batch = task.batch = Batch(self.model, num_envs, nthread, precision=precision)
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

        task.random = Generators(np_random()[0] for _ in range(num_envs))
        task.elapsed = np.zeros(num_envs, int)
        self._ended = np.zeros(num_envs, bool)
        task.setup()
        self.batch._take_edits(self.model)
        self._restart(np.ones(num_envs, bool))
        self.single_action_space = task.action_space()
        self.single_observation_space = _space_of(self._observe())
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    @property
    def dt(self) -> float:
        return self.task.dt

    def reset(self, *, seed: Seed = None, options: Info | None = None) -> tuple[Any, Info]:
        """An integer seeds world i with seed + i. `options` may hold a "reset_mask"."""
        seeds, chosen = seeds_and_mask(seed, options, self.num_envs)
        for i, own in enumerate(seeds):
            if chosen[i] and own is not None:
                self.task.random[i] = np_random(own)[0]
        self.batch._take_edits(self.model)
        self._restart(chosen)
        if self.render_mode == "human":
            self.render()
        return self._observe(), self._masked(self.task.info(), chosen)

    def step(self, actions: ArrayLike) -> tuple[Any, Array, Array, Array, Info]:
        task, mode = self.task, self.metadata["autoreset_mode"]
        actions = checked_actions(actions, self.action_space)
        if mode == AutoresetMode.DISABLED and self._ended.any():
            raise RuntimeError("some episodes have ended: reset them with a reset_mask")
        moving = ~self._ended
        self._advance(actions, moving)

        diverged = self.batch.warning[:, _DIVERGENCE, 1].any(axis=1)
        total, terms = self._reward()
        reward = np.where(moving & ~diverged, total, 0.0)
        fell = self._column(task.terminated(), "terminated()").astype(bool)
        terminated = moving & (fell | diverged)
        truncated = moving & (task.elapsed >= (self.max_episode_steps or np.inf))
        of_step, ended = terms | task.step_info(), terminated | truncated

        info: Info = {}
        if mode == AutoresetMode.SAME_STEP and ended.any():
            info = self._final_info(of_step, ended)
            moving = ~ended
        info |= self._masked(of_step, moving)
        self._restart(~moving)
        self._ended = ended & moving
        info |= self._masked(task.info(), np.ones(self.num_envs, bool))
        if self.render_mode == "human":
            self.render()
        return self._observe(), reward, terminated, truncated, info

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

    def _advance(self, actions: Array, moving: Array) -> None:
        self.batch._take_edits(self.model)
        self.task.act(actions)
        if moving.any():
            ids = np.flatnonzero(moving)
            self.batch.step(None if moving.all() else ids, self.task.frame_skip)
            self.task.elapsed[ids] += 1
            self.task.update(ids)

    def _restart(self, chosen: Array) -> None:
        if not chosen.any():
            return
        ids = np.flatnonzero(chosen)
        self.task.elapsed[ids], self._ended[ids] = 0, False
        self.batch.reset(ids, stage=api.mjtStage.mjSTAGE_NONE)
        self.task.reset(ids)
        self.batch.forward(ids)
        self.task.update(ids)

    def _observe(self) -> Array | Arrays:
        """A copy, since the task may give live arrays."""
        seen = self.task.observe()
        if isinstance(seen, dict):
            return {
                name: self._rows(rows, f"the observation {name!r}") for name, rows in seen.items()
            }
        return self._rows(seen, "the observation")

    def _reward(self) -> tuple[Array, Arrays]:
        """The total, and its terms."""
        given = self.task.reward()
        if not isinstance(given, dict):
            return self._column(given, "the reward"), {}
        terms = {name: self._column(term, f"the reward {name!r}") for name, term in given.items()}
        return sum(terms.values(), np.zeros(self.num_envs)), terms

    def _final_info(self, of_step: Arrays, ended: Array) -> Info:
        seen, final = self._observe(), np.full(self.num_envs, None)
        for i in np.flatnonzero(ended):
            if isinstance(seen, dict):
                final[i] = {name: rows[i].copy() for name, rows in seen.items()}
            else:
                final[i] = seen[i].copy()
        last = self._masked(self.task.info() | of_step, ended)
        return {"final_obs": final, "_final_obs": ended, "final_info": last, "_final_info": ended}

    def _masked(self, values: Arrays, present: Array) -> Info:
        """In Gymnasium's form, where "_name" tells which environments have "name"."""
        info, absent = {}, np.flatnonzero(~present)
        for name, rows in values.items() if present.any() else ():
            info[name], info[f"_{name}"] = self._rows(rows, f"the info {name!r}"), present.copy()
            info[name][absent] = 0
        return info

    def _rows(self, values: Array, what: str) -> Array:
        rows = np.array(values)
        if rows.shape[:1] != (self.num_envs,):
            raise ValueError(
                f"{what} must have a row for each of {self.num_envs} worlds, got {rows.shape}"
            )
        return rows

    def _column(self, values: Array, what: str) -> Array:
        if np.shape(values) != (self.num_envs,):
            raise ValueError(f"{what} must have shape ({self.num_envs},), got {np.shape(values)}")
        return np.asarray(values)


def seeds_and_mask(seed: Seed, options: Info | None, count: int) -> tuple[list[int | None], Array]:
    """Each world's seed, and whether to reset it, from the arguments of `reset`."""
    if seed is None or isinstance(seed, int | np.integer):
        seed = [None if seed is None else int(seed) + i for i in range(count)]
    if len(seed) != count:
        raise ValueError(f"there are {len(seed)} seeds for {count} environments")
    chosen = np.asarray((options or {}).get("reset_mask", np.ones(count, bool)))
    if chosen.shape != (count,) or chosen.dtype != bool:
        raise ValueError(f"reset_mask must be a boolean array of shape ({count},)")
    return seed, chosen


def checked_actions(actions: ArrayLike, space: spaces.Space[Any]) -> Array:
    if np.shape(actions) != space.shape:
        raise ValueError(f"actions must have shape {space.shape}, got {np.shape(actions)}")
    return np.asarray(actions)


def _space_of(seen: Array | Arrays) -> spaces.Space[Any]:
    """Of one world: all that the type can hold."""
    if isinstance(seen, dict):
        return spaces.Dict({name: _space_of(rows) for name, rows in seen.items()})
    low, high = (0, 1) if seen.dtype == bool else (-np.inf, np.inf)
    if seen.dtype.kind in "iu":
        low, high = np.iinfo(seen.dtype).min, np.iinfo(seen.dtype).max
    return spaces.Box(low, high, seen.shape[1:], seen.dtype.type)
