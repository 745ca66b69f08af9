"""The arguments of a rollout, checked against the model and each other."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from supple import _supple as api

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Job:
    """Inputs are contiguous doubles. Where worlds or steps share one, that axis has length 1."""

    models: list[api.MjModel]  # one, or one per world
    initial_state: Array  # worlds x nstate
    initial_warmstart: Array | None  # worlds x nv
    control: Array | None  # worlds x steps x ncontrol
    state: Array  # output, nbatch x nstep x nstate; of no width if it is not wanted
    sensordata: Array  # output, nbatch x nstep x nsensordata; likewise
    nbatch: int
    nstep: int


def prepare(
    model: api.MjModel | Sequence[api.MjModel],
    initial_state: ArrayLike,
    control: ArrayLike | None,
    control_spec: int,
    nstep: int | None,
    initial_warmstart: ArrayLike | None,
    state: ArrayLike | None,
    sensordata: ArrayLike | None,
    skip_checks: bool,
    outputs_are_given: bool = False,
) -> Job:
    """Infers the numbers of worlds and steps, and allocates the outputs that were not given.

    With `skip_checks` it does neither, and only the sizes of the arrays count, not their shapes.
    With `outputs_are_given`, those two arrays are only read, and are not made if they are missing.
    """
    models = [model] if isinstance(model, api.MjModel) else list(model)
    control_spec = int(control_spec)
    if control_spec & ~int(api.mjtState.mjSTATE_USER):
        raise ValueError("control_spec can only contain bits in mjSTATE_USER")
    check_count("nstep", nstep, 0)
    if skip_checks:
        if nstep is None:
            raise ValueError("skip_checks needs nstep")
        nbatch = len(_array("initial_state", initial_state, 2, None))
        if len(models) > nbatch:  # threads may share one list, and each take a part of the states
            models = models[: max(nbatch, 1)]
    nstate, ncontrol, nv, nsensordata = _widths(models, control_spec)
    if skip_checks:
        initial_warmstart = _reshaped("initial_warmstart", initial_warmstart, (nbatch, nv))
        control = _reshaped("control", control, (nbatch, nstep, ncontrol))
        state = _reshaped("state", state, (nbatch, nstep, nstate))
        sensordata = _reshaped("sensordata", sensordata, (nbatch, nstep, nsensordata))

    arrays = {
        name: _array(name, value, ndim, width)
        for name, value, ndim, width in [
            ("initial_state", initial_state, 2, nstate),
            ("initial_warmstart", initial_warmstart, 2, nv),
            ("control", control, 3, ncontrol),
            ("state", state, 3, nstate),
            ("sensordata", sensordata, 3, nsensordata),
        ]
        if value is not None or name == "initial_state"
    }
    worlds = {name: len(array) for name, array in arrays.items()}
    steps = {name: array.shape[1] for name, array in arrays.items() if array.ndim == 3}
    nbatch = _common_length("worlds", worlds | {"model": len(models)})
    inferred = _common_length("steps", steps)
    nstep = inferred if nstep is None else int(nstep)
    if inferred not in (1, nstep):
        raise ValueError(f"nstep is {nstep}, but the arrays have {inferred} steps")

    def output(name: str, width: int) -> Array:
        shape = (
            nbatch,
            nstep,
            0 if (skip_checks or outputs_are_given) and name not in arrays else width,
        )
        array = arrays[name] if name in arrays else np.empty(shape)
        if array.shape != shape:
            raise ValueError(f"{name} must have shape {shape}, got {array.shape}")
        if not (array.flags.writeable or outputs_are_given):
            raise ValueError(f"{name} is read-only")
        return array

    return Job(
        models,
        arrays["initial_state"],
        arrays.get("initial_warmstart"),
        arrays.get("control"),
        output("state", nstate),
        output("sensordata", nsensordata),
        nbatch,
        nstep,
    )


def check_count(name: str, count: object, least: int) -> None:
    """A count may be None."""
    whole = isinstance(count, int | np.integer) and not isinstance(count, bool)
    if count is not None and not (whole and count >= least):  # type: ignore[operator]
        raise ValueError(f"{name} must be an integer of at least {least}, got {count!r}")


def results(job: Job, state: Any, sensordata: Any, skip_checks: bool) -> tuple[Any, Any]:
    """What a rollout returns, given the outputs that it was passed."""
    for given, filled in (state, job.state), (sensordata, job.sensordata):
        # The job has a copy of an array that is strided, or not of doubles.
        if isinstance(given, np.ndarray) and not np.may_share_memory(given, filled):
            given[...] = filled.reshape(given.shape)
    return (state, sensordata) if skip_checks else (job.state, job.sensordata)


def _widths(models: list[api.MjModel], control_spec: int) -> tuple[int, int, int, int]:
    if not models:
        raise ValueError("model is an empty sequence")
    physics = int(api.mjtState.mjSTATE_FULLPHYSICS)
    widths = {
        (api.mj_stateSize(m, physics), api.mj_stateSize(m, control_spec), m.nv, m.nsensordata)
        for m in {id(m): m for m in models}.values()
    }
    if len(widths) > 1:
        raise ValueError("models are not compatible: their states, controls or sensors differ")
    return widths.pop()


def _reshaped(name: str, value: Any, shape: tuple[Any, ...]) -> Array | None:
    if value is None:
        return None
    if np.size(value) != math.prod(shape):
        raise ValueError(f"{name} must have {math.prod(shape)} entries, got {np.size(value)}")
    return np.reshape(value, shape)


def _array(name: str, value: Any, ndim: int, width: int | None) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a numpy array or float")
    if array.ndim > ndim:
        raise ValueError(f"{name} can have at most {ndim} dimensions")
    array = np.ascontiguousarray(array[(np.newaxis,) * (ndim - array.ndim) + (...,)], np.float64)
    if width not in (None, array.shape[-1]):
        raise ValueError(f"trailing dimension of {name} must be {width}, got {array.shape[-1]}")
    return array


def _common_length(what: str, lengths: dict[str, int]) -> int:
    stated = {name: length for name, length in lengths.items() if length != 1}
    if len(set(stated.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in stated.items())
        raise ValueError(f"the arguments disagree on the number of {what}: {found}")
    return next(iter(stated.values()), 1)
