"""`rollout`, sharded over a Ray cluster. It needs the extra: pip install "supple[ray]"."""

from __future__ import annotations

import dataclasses
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from supple import _supple as api
from supple._rollout_job import Array, Job, check_count, prepare, results
from supple.rollout import Precision, is_single, listed_data, run_job

try:
    import ray
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'supple.distributed needs Ray: pip install "supple[ray]"', name=error.name
    ) from error

from supple._ray_connection import LOCAL_NODE as LOCAL_NODE
from supple._ray_connection import connect
from supple._ray_connection import local_only as local_only

Progress = Callable[[int, int], None]

_SHARDS_PER_CPU, _WHOLE_PACKS, _MOST_TRIES = 4, 16, 5


def rollout(
    model: api.MjModel | Sequence[api.MjModel],
    data: api.MjData | Sequence[api.MjData],
    initial_state: ArrayLike,
    control: ArrayLike | None = None,
    *,
    control_spec: int = int(api.mjtState.mjSTATE_CTRL),
    skip_checks: bool = False,
    nstep: int | None = None,
    initial_warmstart: ArrayLike | None = None,
    state: ArrayLike | None = None,
    sensordata: ArrayLike | None = None,
    chunk_size: int | None = None,
    persistent_pool: bool = False,
    precision: Precision = "double",
    address: str | None = None,
    progress: Progress | bool = True,
) -> tuple[Any, Any]:
    """As `supple.rollout.rollout`, with the same results on CPUs of the same instruction set.

    `data` is left as it is. Callbacks stay in this process, so none may be set.

    Args:
        chunk_size: Worlds in a shard. By default each CPU of the cluster gets about four shards.
        address: Of a Ray cluster. With none, it uses the Ray that this process is connected to, or
            starts one that only this machine can reach.
        progress: Called with the worlds that are done and their total, after each shard. True
            prints them once a run has taken two seconds.
    """
    job = prepare(
        model,
        initial_state,
        control,
        control_spec,
        nstep,
        initial_warmstart,
        state,
        sensordata,
        skip_checks,
    )
    check_count("chunk_size", chunk_size, 1)
    if job.nbatch == 0 or job.nstep == 0:
        return results(job, state, sensordata, skip_checks)
    settings = _settings(job, listed_data(data)[0], int(control_spec), precision)
    connect(address)

    cpus = max(int(ray.cluster_resources().get("CPU", 1)), 1)
    size = chunk_size or -(-job.nbatch // (_SHARDS_PER_CPU * cpus * _WHOLE_PACKS)) * _WHOLE_PACKS
    task = ray.remote(num_cpus=1, max_retries=_MOST_TRIES)(_run_shard)
    shared = ray.put(job.models) if len(job.models) == 1 else None
    pending = {}
    for start in range(0, job.nbatch, size):
        worlds = slice(start, min(start + size, job.nbatch))
        models = job.models[worlds] if shared is None else shared
        pending[task.remote(models, _shard(job, worlds), settings)] = worlds

    report = _printer() if progress is True else progress or (lambda done, total: None)
    done = 0
    try:
        while pending:
            (finished,), _ = ray.wait(list(pending))
            worlds = pending.pop(finished)
            outcome = ray.get(finished)
            if isinstance(outcome, str):
                raise api.FatalError(outcome)
            job.state[worlds], job.sensordata[worlds] = outcome
            report(done := done + worlds.stop - worlds.start, job.nbatch)
    finally:
        for abandoned in pending:
            ray.cancel(abandoned)
    return results(job, state, sensordata, skip_checks)


@dataclasses.dataclass(frozen=True)
class _Settings:
    control_spec: int
    precision: str
    alone: bool  # a shard's models could differ in fewer ways than all do, and then use lanes


def _settings(job: Job, data: api.MjData, control_spec: int, precision: str) -> _Settings:
    batch = api._Batch(job.models[0], len(job.models), 0, False, is_single(precision), [data])
    batch.set_models(job.models)
    if (reason := batch.per_world(0)).startswith("mjcb_"):
        raise ValueError(f"{reason} is set, but callbacks do not reach Ray's workers")
    return _Settings(control_spec, precision, bool(reason))


def _shard(job: Job, worlds: slice) -> Job:
    """Without its models and its outputs."""

    def part(array: Array | None) -> Any:
        return array if array is None or len(array) == 1 else array[worlds]

    return Job(
        [],
        part(job.initial_state),
        part(job.initial_warmstart),
        part(job.control),
        job.state[:0],
        job.sensordata[:0],
        worlds.stop - worlds.start,
        job.nstep,
    )


def _run_shard(models: list[api.MjModel], shard: Job, settings: _Settings) -> Any:
    """Gives the states and the readings, or the text of an error."""
    state, sensordata = (
        np.empty((shard.nbatch, *empty.shape[1:])) for empty in (shard.state, shard.sensordata)
    )
    job = dataclasses.replace(shard, models=models, state=state, sensordata=sensordata)
    data = api.MjData(models[0])
    try:
        run_job(job, [data], settings.control_spec, settings.precision, settings.alone)
    except api.FatalError as error:
        return str(error)
    return state, sensordata


def _printer() -> Progress:
    next_time, shown = time.monotonic() + 2, False

    def report(done: int, total: int) -> None:
        nonlocal next_time, shown
        if time.monotonic() >= next_time or (shown and done == total):
            end = "\r" if sys.stderr.isatty() and done < total else "\n"
            print(f"rollout: {done} of {total} worlds", end=end, file=sys.stderr, flush=True)
            next_time, shown = time.monotonic() + 1, True

    return report
