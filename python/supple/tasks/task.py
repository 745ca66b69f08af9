"""What a task states about all worlds of a batch at once."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from supple import _supple as api
from supple.batch import Batch

Array = NDArray[Any]
Arrays = dict[str, Array]
Range = tuple[float, float]
Shape = int | tuple[int, ...]


class Generators:
    """A random generator for each world, so that no world's draws depend on another's.

    Index it with ids or a mask to choose worlds. A draw has a row of `shape` for each of those.
    """

    def __init__(self, generators: Iterable[np.random.Generator]) -> None:
        self._each = np.array(list(generators), object)

    def __iter__(self) -> Iterator[np.random.Generator]:
        return iter(self._each)

    def __getitem__(self, ids: Array | list[int] | slice) -> Generators:
        return Generators(self._each[ids])

    def __setitem__(self, world: int, generator: np.random.Generator) -> None:
        self._each[world] = generator

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, shape: Shape = ()) -> Array:
        """The bounds broadcast with `shape`, so a list of them draws a number for each."""
        shape = np.broadcast_shapes(shape, np.shape(low), np.shape(high))
        return np.asarray(low + np.subtract(high, low) * self._draw("random", shape))

    def normal(self, mean: ArrayLike = 0.0, deviation: ArrayLike = 1.0, shape: Shape = ()) -> Array:
        shape = np.broadcast_shapes(shape, np.shape(mean), np.shape(deviation))
        return np.asarray(np.add(mean, deviation * self._draw("standard_normal", shape)))

    def _draw(self, distribution: str, shape: tuple[int, ...]) -> Array:
        draw = getattr(np.random.Generator, distribution)
        rows = np.empty((len(self._each), 1, *shape))
        for generator, row in zip(self._each, rows, strict=True):
            draw(generator, out=row)
        return rows[:, 0]


class Task(ABC):
    """Subclass it with `make_model`, `observe` and `reward`, and any of the other methods.

    Each array that a method takes or gives has a row for each world. `ids` is an array of worlds.

    Attributes:
        frame_skip: Steps of the physics in one step of the task.
        max_episode_steps: After these an episode is truncated. None for no limit.
        free_view: Attributes of the MjvCamera through which `render` looks by default.
        model: What `make_model` gave. It and the following are there from `setup` on.
        batch: The worlds.
        random: Their generators, which the environments' `reset` seeds.
        elapsed: The steps that each world has taken in its episode.
    """

    frame_skip: int = 1
    max_episode_steps: ClassVar[int | None] = 1000
    free_view: ClassVar[dict[str, Any]] = {}

    model: api.MjModel
    batch: Batch
    random: Generators
    elapsed: Array

    @property
    def dt(self) -> float:
        """Seconds in one step of the task."""
        return float(self.model.opt.timestep * self.frame_skip)

    @abstractmethod
    def make_model(self) -> api.MjModel:
        """The model of every world."""

    def setup(self) -> None:  # noqa: B027
        """Runs once, to make the task's own arrays."""

    def action_space(self) -> spaces.Space[Any]:
        """Of one world. By default it is the range of the controls."""
        limited = self.model.actuator_ctrllimited.astype(bool)[:, None]
        ranges = np.where(limited, self.model.actuator_ctrlrange, [-np.inf, np.inf])
        low, high = ranges.astype(np.float32).T
        return spaces.Box(low, high, dtype=np.float32)

    def reset(self, ids: Array) -> None:  # noqa: B027
        """Starts episodes in these worlds, which `batch.reset` has put in their default state."""

    def act(self, actions: Array) -> None:
        """Runs before the physics. By default the actions are the controls."""
        self.batch.ctrl = actions

    def update(self, ids: Array) -> None:  # noqa: B027
        """Runs once for each new state of these worlds, after a step or a reset.

        It is the place for what the methods below share, and for their random draws.
        """

    @abstractmethod
    def observe(self) -> Array | Arrays:
        """An array, or a dictionary of them. The observation space has their shapes and types."""

    @abstractmethod
    def reward(self) -> Array | Arrays:
        """Of the last step. A dictionary of terms is summed, and each term goes in the info."""

    def terminated(self) -> Array:
        """Whether the last step ended the episode."""
        return np.zeros(self.batch.nsim, bool)

    def info(self) -> Arrays:
        """What the info holds after a step or a reset."""
        return {}

    def step_info(self) -> Arrays:
        """What it holds only after a step."""
        return {}


def flat(array: Array) -> Array:
    return array.reshape(len(array), -1)


def squares(array: Array) -> Array:
    """Their sum in each world."""
    return np.asarray(np.einsum("ij,ij->i", flat(array), flat(array)))
