"""Tasks as Gymnasium vector environments that step in SIMD lanes.

    envs = supple.vector.make("Humanoid-v5", num_envs=1024)
    envs = gymnasium.make_vec("supple/Humanoid-v5", num_envs=1024)  # the same, after this import

It needs the extra: pip install "supple[gymnasium]".
"""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from supple import tasks  # first, since it tells how to install Gymnasium

# isort: split
import gymnasium
from gymnasium.envs.registration import EnvSpec

from supple._task_env import TaskEnv as TaskEnv
from supple._task_renderer import RenderOptions
from supple.tasks import Task as Task

if TYPE_CHECKING:
    from supple._sharded_env import ShardedEnv

_OF_GYMNASIUM: tuple[type[Task], ...] = (
    tasks.Ant,
    tasks.HalfCheetah,
    tasks.Hopper,
    tasks.Humanoid,
    tasks.HumanoidStandup,
    tasks.InvertedDoublePendulum,
    tasks.InvertedPendulum,
    tasks.Pusher,
    tasks.Reacher,
    tasks.Swimmer,
    tasks.Walker2d,
)
_TASKS = {f"{task.__name__}-v5": task for task in _OF_GYMNASIUM} | {
    "ArmPick-v0": tasks.ArmPick,
    "QuadrupedWalk-v0": tasks.QuadrupedWalk,
}
_ENTRY_POINT = f"{__name__}:make"


def make(name: str | type[Task], num_envs: int = 1, **options: Any) -> TaskEnv:
    """Environments of a subclass of Task, or of one of Supple's, with or without its version.

    `options` are the arguments of the task, of `TaskEnv`, and Gymnasium's for rendering.
    """
    env_id, task = _find(name)
    given = {"name": name, "num_envs": num_envs, **options}
    own = _take(options, task)
    rendering = RenderOptions(**_take(options, RenderOptions))
    running = _take(options, TaskEnv)
    envs = TaskEnv(task(**own, **options), num_envs, rendering=rendering, **running)
    # From this, gymnasium.make_vec makes the same environments again.
    envs.spec = dataclasses.replace(
        gymnasium.spec(env_id) if task in _OF_GYMNASIUM else EnvSpec(env_id),
        vector_entry_point=_ENTRY_POINT,
        max_episode_steps=envs.max_episode_steps,
        kwargs=given | {"vectorization_mode": "vector_entry_point"},
    )
    return envs


def make_on_ray(
    name: str | type[Task],
    num_envs: int,
    *,
    shards: int | None = None,
    address: str | None = None,
    **options: Any,
) -> ShardedEnv:
    """As `make`, with the same results, but the worlds step on a Ray cluster.

    It needs the extra: pip install "supple[ray]".

    Args:
        shards: How many of Ray's actors share the worlds. By default there is one for each CPU.
        address: As for `supple.distributed.rollout`.
    """
    import supple.distributed  # noqa: F401  (it tells how to install Ray)
    from supple._sharded_env import ShardedEnv

    options = {"nthread": 1} | options
    return ShardedEnv(lambda count: make(name, count, **options), num_envs, shards, address)


def register(env_id: str, task: str | type[Task], **options: Any) -> None:
    """Lets `gymnasium.make_vec(env_id)` make a task, with these options of `make` by default."""
    limit = options.pop("max_episode_steps", _find(task)[1].max_episode_steps)
    gymnasium.register(
        env_id,
        vector_entry_point=_ENTRY_POINT,
        max_episode_steps=limit,
        kwargs={"name": task, **options},
    )


def _find(name: str | type[Task]) -> tuple[str, type[Task]]:
    for env_id, task in _TASKS.items():
        if name in (env_id, f"supple/{env_id}", task.__name__, task):
            return env_id, task
    if isinstance(name, str):
        raise ValueError(f"there is no task {name!r}: choose from {', '.join(_TASKS)}")
    if not (isinstance(name, type) and issubclass(name, Task)):
        raise TypeError(f"expected the name of a task or a subclass of Task, got {name!r}")
    return name.__name__, name


def _take(options: dict[str, Any], taker: Callable[..., Any]) -> dict[str, Any]:
    """Removes those that it has a parameter for."""
    own = inspect.signature(taker).parameters.keys() & options.keys()
    return {key: options.pop(key) for key in own}


for _env_id in _TASKS:
    register(f"supple/{_env_id}", _env_id)
