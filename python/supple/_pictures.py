"""The kinds of picture, and the cameras that take them."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from supple import _supple as api

#: The type of each kind's entries, and the shape of a pixel.
KINDS: dict[str, tuple[type, tuple[int, ...]]] = {
    "rgb": (np.uint8, (3,)),
    "depth": (np.float32, ()),
    "segmentation": (np.int32, (2,)),
}


def check_size(height: int, width: int) -> None:
    if operator.index(height) < 1 or operator.index(width) < 1:
        raise ValueError(f"an image cannot be {width} pixels wide and {height} high")


def room_for(kind: str, lead: tuple[int, ...], given: NDArray[Any] | None = None) -> NDArray[Any]:
    """An array to draw in, whose shape is `lead` and then that of a pixel."""
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(map(repr, KINDS))}, got {kind!r}")
    dtype, pixel = KINDS[kind]
    shape = (*lead, *pixel)
    if given is None:
        return np.empty(shape, dtype)
    fits = isinstance(given, np.ndarray) and given.shape == shape and given.dtype == np.dtype(dtype)
    if not fits or not given.flags.carray:
        raise ValueError(
            f"out for {kind!r} must be a contiguous, writable {np.dtype(dtype)} array of {shape}"
        )
    return given


def camera_of(model: api.MjModel, key: int | str | api.MjvCamera) -> api.MjvCamera:
    """`key` may be a name or an id, with -1 for the free camera."""
    if isinstance(key, api.MjvCamera):
        return key
    camera = api.MjvCamera()
    api.mjv_defaultFreeCamera(model, camera)
    if key == -1:
        return camera
    kind = api.mjtObj.mjOBJ_CAMERA
    index = api.mj_name2id(model, kind, key) if isinstance(key, str) else key
    if not 0 <= index < model.ncam:
        raise ValueError(f"the model has no camera {key!r}")
    camera.type, camera.fixedcamid = api.mjtCamera.mjCAMERA_FIXED, index
    return camera
