"""The arguments of a rollout, checked against the model and each other."""

from __future__ import annotations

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
    state: Array  # output, nbatch x nstep x nstate
    sensordata: Array  # output, nbatch x nstep x nsensordata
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
) -> Job:
    """Infers the numbers of worlds and steps, and allocates the outputs that were not given."""
    models = [model] if isinstance(model, api.MjModel) else list(model)
    control_spec = int(control_spec)
    if control_spec & ~int(api.mjtState.mjSTATE_USER):
        raise ValueError("control_spec can only contain bits in mjSTATE_USER")
    if nstep is not None and (not isinstance(nstep, int | np.integer) or nstep < 0):
        raise ValueError(f"nstep must be an integer that is not negative, got {nstep!r}")
    nstate, ncontrol, nv, nsensordata = _widths(models, control_spec)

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
    nstep = _common_length("steps", {"nstep": int(nstep or 1)} | steps)

    def output(name: str, width: int) -> Array:
        shape = (nbatch, nstep, width)
        array = arrays[name] if name in arrays else np.empty(shape)
        if array.shape != shape:
            raise ValueError(f"{name} must have shape {shape}, got {array.shape}")
        if not array.flags.writeable:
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


def _array(name: str, value: Any, ndim: int, width: int) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a numpy array or float")
    if array.ndim > ndim:
        raise ValueError(f"{name} can have at most {ndim} dimensions")
    array = np.ascontiguousarray(array[(np.newaxis,) * (ndim - array.ndim) + (...,)], np.float64)
    if array.shape[-1] != width:
        raise ValueError(f"trailing dimension of {name} must be {width}, got {array.shape[-1]}")
    return array


def _common_length(what: str, lengths: dict[str, int]) -> int:
    stated = {name: length for name, length in lengths.items() if length != 1}
    if len(set(stated.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in stated.items())
        raise ValueError(f"the arguments disagree on the number of {what}: {found}")
    return next(iter(stated.values()), 1)
