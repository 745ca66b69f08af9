"""OpenGL with no display, through EGL. MUJOCO_EGL_DEVICE_ID chooses the graphics card."""

from __future__ import annotations

import ctypes
import functools
import os
from collections.abc import Callable
from ctypes import byref, c_int, c_ssize_t, c_void_p

from supple._context import Context

_PLATFORM_DEVICE, _PLATFORM_SURFACELESS = 0x313F, 0x31DD
_SURFACE_TYPE, _PBUFFER, _RENDERABLE_TYPE, _OPENGL_BIT = 0x3033, 1, 0x3040, 8
_OPENGL_API, _END = 0x30A2, 0x3038
_DRAW, _READ, _CUDA_DEVICE = 0x3059, 0x305A, 0x323A


@functools.cache
def _library() -> ctypes.CDLL:
    egl = ctypes.CDLL("libEGL.so.1")
    current = ("GetCurrentContext", "GetCurrentDisplay", "GetCurrentSurface")
    for name in ("GetProcAddress", "GetPlatformDisplay", "CreateContext", *current):
        getattr(egl, f"egl{name}").restype = c_void_p
    return egl


def _devices() -> list[int | None]:
    address = _library().eglGetProcAddress(b"eglQueryDevicesEXT")
    devices, count = (c_void_p * 64)(), c_int()
    if address:
        query = ctypes.CFUNCTYPE(c_int, c_int, c_void_p, c_void_p)(address)
        query(len(devices), devices, byref(count))
    return list(devices[: count.value])


def _cuda_number(device: int | None) -> int | None:
    """None for a device that CUDA does not see."""
    address, number = _library().eglGetProcAddress(b"eglQueryDeviceAttribEXT"), c_ssize_t()
    query = ctypes.CFUNCTYPE(c_int, c_void_p, c_int, c_void_p)(address or 0)
    return number.value if address and query(device, _CUDA_DEVICE, byref(number)) else None


def _candidates(device_id: str | None) -> list[int | None]:
    """The cards that CUDA sees come first, so that a program draws on the one that it trains on."""
    numbers = {device: _cuda_number(device) for device in _devices()}
    devices = sorted(numbers, key=lambda device: (numbers[device] is None, numbers[device] or 0))
    if device_id is None:
        return devices
    if not (device_id.isdecimal() and int(device_id) < len(devices)):
        raise RuntimeError(
            f"MUJOCO_EGL_DEVICE_ID is '{device_id}', but EGL has {len(devices)} devices, from 0"
        )
    # CUDA numbers the cards of this list from 0. A greater id is one of the list's own.
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").replace(" ", "").split(",")
    seen = sum(number is not None for number in numbers.values())
    is_listed = int(device_id) >= seen and device_id in visible[:seen]
    return [devices[visible.index(device_id) if is_listed else int(device_id)]]


@functools.cache
def _display(device_id: str | None) -> c_void_p:
    places = [(_PLATFORM_DEVICE, device) for device in _candidates(device_id)]
    if device_id is None:
        places.append((_PLATFORM_SURFACELESS, None))
    for platform, device in places:
        display = c_void_p(_library().eglGetPlatformDisplay(platform, c_void_p(device), None))
        if display and _library().eglInitialize(display, None, None):
            return display
    raise RuntimeError("no EGL device could be started")


class GLContext(Context):
    """A context with no surface. The sizes are not needed."""

    _context = c_void_p()

    def __init__(self, max_width: int, max_height: int) -> None:
        self._egl = egl = _library()
        self._display = _display(os.environ.get("MUJOCO_EGL_DEVICE_ID"))
        wanted = (c_int * 5)(_SURFACE_TYPE, _PBUFFER, _RENDERABLE_TYPE, _OPENGL_BIT, _END)
        config, count = c_void_p(), c_int()
        egl.eglBindAPI(_OPENGL_API)
        egl.eglChooseConfig(self._display, wanted, byref(config), 1, byref(count))
        if count.value:
            self._context = c_void_p(egl.eglCreateContext(self._display, config, None, None))
        if not self._context:
            raise RuntimeError(f"EGL has no OpenGL context to give (error {egl.eglGetError():#x})")

    def make_current(self) -> None:
        self._egl.eglBindAPI(_OPENGL_API)
        if not (
            self._context and self._egl.eglMakeCurrent(self._display, None, None, self._context)
        ):
            raise RuntimeError("the EGL context is freed, or is current on another thread")

    def free(self) -> None:
        if not self._context:
            return
        if self._egl.eglGetCurrentContext() == self._context.value:
            self._egl.eglMakeCurrent(self._display, None, None, None)
        self._egl.eglDestroyContext(self._display, self._context)
        self._context.value = None

    def _note_current(self) -> Callable[[], object]:
        egl = self._egl
        display = c_void_p(egl.eglGetCurrentDisplay() or self._display.value)
        surfaces = [c_void_p(egl.eglGetCurrentSurface(role)) for role in (_DRAW, _READ)]
        context = c_void_p(egl.eglGetCurrentContext())
        return functools.partial(egl.eglMakeCurrent, display, *surfaces, context)
