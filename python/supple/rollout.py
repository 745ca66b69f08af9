"""Open-loop trajectories of many worlds at once, with the arguments of `mujoco.rollout`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from supple import _supple as api
from supple._rollout_job import Array, Job, check_count, prepare, results
from supple._state_row import parts_of

Precision = Literal["double", "single"]
_State = api.mjtState


def rollout(
    model: api.MjModel | Sequence[api.MjModel],
    data: api.MjData | Sequence[api.MjData],
    initial_state: ArrayLike,
    control: ArrayLike | None = None,
    *,
    control_spec: int = int(_State.mjSTATE_CTRL),
    skip_checks: bool = False,
    nstep: int | None = None,
    initial_warmstart: ArrayLike | None = None,
    state: ArrayLike | None = None,
    sensordata: ArrayLike | None = None,
    chunk_size: int | None = None,
    persistent_pool: bool = False,
    precision: Precision = "double",
) -> tuple[Any, Any]:
    """Steps each world from its initial state, and gives its states and readings after each step.

    A world that raises a warning stops there, and repeats its last state. An input that is the same
    for all worlds, or for all steps, may have length 1 on that axis or leave it out. The inputs
    that `control` does not give are as after a reset, whatever `data` holds.

    Args:
        model: One model, or one for each world.
        data: One MjData for each thread. The first is left as the last world's last mj_step
            would leave it.
        initial_state: worlds x the size of mjSTATE_FULLPHYSICS.
        control: worlds x steps x the size of `control_spec`.
        control_spec: The mjtState flags of `control`, within mjSTATE_USER.
        nstep: The number of steps, if no array gives it.
        initial_warmstart: worlds x nv. Zeros by default.
        state: Where to write the states, worlds x steps x the size of mjSTATE_FULLPHYSICS.
        sensordata: Where to write the readings, worlds x steps x nsensordata.
        precision: "single" computes in floats, which is faster and less exact.
        skip_checks: Infer nothing, and make no output: one that is None is not recorded, and comes
            back as None. It needs `nstep`, and arrays of full size, which may have any shape.
        chunk_size, persistent_pool: Accepted as in MuJoCo. They change nothing.
    """
    check_count("chunk_size", chunk_size, 1)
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
    run_job(job, listed_data(data), int(control_spec), precision)
    return results(job, state, sensordata, skip_checks)


class Rollout:
    """`rollout` on a fixed number of threads. It can be used in a `with` statement."""

    def __init__(self, *, nthread: int | None = None) -> None:
        self.nthread = nthread or 0
        self._closed = False

    def __enter__(self) -> Rollout:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True

    def rollout(
        self,
        model: api.MjModel | Sequence[api.MjModel],
        data: api.MjData | Sequence[api.MjData],
        initial_state: ArrayLike,
        control: ArrayLike | None = None,
        *,
        control_spec: int = int(_State.mjSTATE_CTRL),
        skip_checks: bool = False,
        nstep: int | None = None,
        initial_warmstart: ArrayLike | None = None,
        state: ArrayLike | None = None,
        sensordata: ArrayLike | None = None,
        chunk_size: int | None = None,
        precision: Precision = "double",
    ) -> tuple[Any, Any]:
        """As the function `rollout`. `data` has one MjData for each of the threads."""
        if self._closed:
            raise RuntimeError("rollout requested after thread pool shutdown")
        if (count := len(listed_data(data))) != max(self.nthread, 1):
            raise ValueError(f"Length of data: {count} not equal to nthread: {self.nthread}")
        return rollout(
            model,
            data,
            initial_state,
            control,
            control_spec=control_spec,
            skip_checks=skip_checks,
            nstep=nstep,
            initial_warmstart=initial_warmstart,
            state=state,
            sensordata=sensordata,
            chunk_size=chunk_size,
            precision=precision,
        )


def shutdown_persistent_pool() -> None:
    """For programs written for MuJoCo. No thread outlives a rollout here."""


def is_single(precision: str) -> bool:
    if precision not in ("double", "single"):
        raise ValueError(f"precision must be 'double' or 'single', got {precision!r}")
    return precision == "single"


def run_job(
    job: Job, data: list[api.MjData], control_spec: int, precision: str, alone: bool = False
) -> None:
    """Fills the job's outputs, with a thread for each of `data`. `alone` rules out lanes."""
    single = is_single(precision)
    if job.nbatch == 0 or job.nstep == 0:
        return
    batch = batch_at_start(job, data, alone, single)
    records = [(int(_State.mjSTATE_FULLPHYSICS), job.state), ("sensordata", job.sensordata)]
    as_bytes = [(item, array.reshape(-1).view(np.uint8)) for item, array in records if array.size]
    if batch.rollout(None, job.nstep, job.control, control_spec, as_bytes, leaves_data=True):
        raise api.FatalError(batch.error(int(np.argmax(batch.status()))))


def batch_at_start(
    job: Job, data: list[api.MjData], alone: bool = False, single: bool = False
) -> api._Batch:
    """The job's worlds in their initial states, on a thread for each of `data`."""
    distinct = list({id(d): d for d in data}.values())
    batch = api._Batch(job.models[0], job.nbatch, 0, alone, single, distinct)
    if len(job.models) > 1:
        try:
            batch.set_models(job.models)
        except api.FatalError as error:
            raise ValueError(str(error)) from None
    _write_starts(batch.state(), job, data[0])
    return batch


def listed_data(data: api.MjData | Sequence[api.MjData]) -> list[api.MjData]:
    listed = [data] if isinstance(data, api.MjData) else list(data)
    if not listed:
        raise ValueError("The list of data instances is empty")
    return listed


def _write_starts(rows: Array, job: Job, data: api.MjData) -> None:
    """The rows come as zeros. `data` is working memory."""
    model, parts = job.models[0], parts_of(job.models[0])
    start = 0
    for flag, part in parts.items():
        if part.start == part.stop:
            continue
        if flag & int(_State.mjSTATE_FULLPHYSICS):
            rows[:, part] = job.initial_state[:, start : (start := start + part.stop - part.start)]
        elif flag == _State.mjSTATE_CTRL:
            api.mj_resetCtrl(model, data)
            rows[:, part] = data.ctrl
        elif flag == _State.mjSTATE_WARMSTART and job.initial_warmstart is not None:
            rows[:, part.start : part.start + model.nv] = job.initial_warmstart
        elif flag == _State.mjSTATE_EQ_ACTIVE:
            rows[:, part] = [m.eq_active0 for m in job.models]
        elif flag in (_State.mjSTATE_MOCAP_POS, _State.mjSTATE_MOCAP_QUAT):
            name = "body_pos" if flag == _State.mjSTATE_MOCAP_POS else "body_quat"
            rows[:, part] = [getattr(m, name)[m.body_mocapid >= 0].ravel() for m in job.models]
