"""One vector environment whose worlds are shared among Ray's actors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import ray
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from supple._ray_connection import connect
from supple._task_env import Info, Seed, TaskEnv, checked_actions, seeds_and_mask
from supple.tasks.task import Array


class ShardedEnv(VectorEnv[Any, ArrayLike, Array]):
    """`make_shard` runs in each actor, and is given the count of that actor's worlds."""

    def __init__(
        self,
        make_shard: Callable[[int], TaskEnv],
        num_envs: int,
        shards: int | None,
        address: str | None,
    ) -> None:
        self._actors: list[Any] = []
        if num_envs < 1 or not (shards is None or 1 <= shards <= num_envs):
            raise ValueError(f"cannot share {num_envs} environments among {shards} shards")
        sample = make_shard(1)  # bad options fail here, before Ray starts
        if sample.render_mode == "human":
            raise ValueError('environments on Ray have no window for render_mode="human"')
        self.num_envs, self.dt, self.max_episode_steps = (
            num_envs,
            sample.dt,
            sample.max_episode_steps,
        )
        self.metadata, self.render_mode = sample.metadata, sample.render_mode
        self.single_action_space = sample.single_action_space
        self.single_observation_space = sample.single_observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

        connect(address)
        shards = shards or min(max(int(ray.cluster_resources().get("CPU", 1)), 1), num_envs)
        bounds = [num_envs * i // shards for i in range(shards + 1)]
        self._parts = [slice(*pair) for pair in pairwise(bounds)]
        self._counts = np.diff(bounds).tolist()
        # They reserve no CPU, so that environments for evaluation can start beside these.
        actor: Any = ray.remote(scheduling_strategy="SPREAD")(_Shard)
        self._actors = [actor.remote(make_shard, count) for count in self._counts]

    def reset(self, *, seed: Seed = None, options: Info | None = None) -> tuple[Any, Info]:
        seeds, chosen = seeds_and_mask(seed, options, self.num_envs)
        return self._gather(
            lambda actor, part: actor.reset.remote(seeds[part], {"reset_mask": chosen[part]})
        )

    def step(self, actions: ArrayLike) -> tuple[Any, Array, Array, Array, Info]:
        rows = checked_actions(actions, self.action_space)
        return self._gather(lambda actor, part: actor.step.remote(rows[part]))

    def render(self) -> tuple[Any, ...]:
        shards = self._call(lambda actor, _: actor.render.remote())
        return tuple(frame for frames in shards for frame in frames)

    def close_extras(self, **_: Any) -> None:
        self._actors.clear()  # Ray ends an actor that has no handle

    def _call(self, call: Callable[[Any, slice], Any]) -> list[Any]:
        if self.closed:
            raise RuntimeError("the environments are closed")
        pending = [call(*shard) for shard in zip(self._actors, self._parts, strict=True)]
        return list(ray.get(pending))

    def _gather(self, call: Callable[[Any, slice], Any]) -> tuple[Any, ...]:
        return tuple(self._join(parts) for parts in zip(*self._call(call), strict=True))

    def _join(self, parts: Sequence[Any]) -> Any:
        """Arrays, or dictionaries of them. None stands for an entry that a shard's info lacks."""
        sample = next(part for part in parts if part is not None)
        if isinstance(sample, dict):
            names = dict.fromkeys(name for part in parts for name in part or ())
            return {name: self._join([(part or {}).get(name) for part in parts]) for name in names}
        blank = None if sample.dtype == object else 0
        joined = np.full((self.num_envs, *sample.shape[1:]), blank, sample.dtype)
        for rows, part in zip(self._parts, parts, strict=True):
            if part is not None:
                joined[rows] = part
        return joined


class _Shard:
    def __init__(self, make: Callable[[int], TaskEnv], count: int) -> None:
        self._envs = make(count)

    def reset(self, seeds: list[int | None], options: Info) -> tuple[Any, ...]:
        return self._envs.reset(seed=seeds, options=options)

    def step(self, actions: Array) -> tuple[Any, ...]:
        return self._envs.step(actions.copy())  # Ray's arrays are read-only

    def render(self) -> tuple[Any, ...]:
        return self._envs.render()
