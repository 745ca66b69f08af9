"""OpenGL with no display, through EGL. MUJOCO_EGL_DEVICE_ID chooses the graphics card."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import byref, c_int, c_void_p

_PLATFORM_DEVICE, _PLATFORM_SURFACELESS = 0x313F, 0x31DD
_SURFACE_TYPE, _PBUFFER, _RENDERABLE_TYPE, _OPENGL_BIT = 0x3033, 1, 0x3040, 8
_OPENGL_API, _END = 0x30A2, 0x3038


@functools.cache
def _library() -> ctypes.CDLL:
    egl = ctypes.CDLL("libEGL.so.1")
    for name in ("GetProcAddress", "GetPlatformDisplay", "CreateContext", "GetCurrentContext"):
        getattr(egl, f"egl{name}").restype = c_void_p
    return egl


def _devices() -> list[int | None]:
    address = _library().eglGetProcAddress(b"eglQueryDevicesEXT")
    devices, count = (c_void_p * 64)(), c_int()
    if address:
        query = ctypes.CFUNCTYPE(c_int, c_int, c_void_p, c_void_p)(address)
        query(len(devices), devices, byref(count))
    return list(devices[: count.value])


@functools.cache
def _display(device_id: str | None) -> c_void_p:
    places = [(_PLATFORM_DEVICE, device) for device in _devices()]
    if device_id is None:
        places.append((_PLATFORM_SURFACELESS, None))
    elif device_id.isdecimal() and int(device_id) < len(places):
        places = [places[int(device_id)]]
    else:
        raise RuntimeError(
            f"MUJOCO_EGL_DEVICE_ID is '{device_id}', but EGL has {len(places)} devices, from 0"
        )
    for platform, device in places:
        display = c_void_p(_library().eglGetPlatformDisplay(platform, c_void_p(device), None))
        if display and _library().eglInitialize(display, None, None):
            return display
    raise RuntimeError("no EGL device could be started")


class GLContext:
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

    def __del__(self) -> None:
        self.free()
