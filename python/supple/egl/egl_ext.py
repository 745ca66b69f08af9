"""PyOpenGL's EGL with the device extensions, for libraries that make their own contexts."""

import ctypes
from typing import Any

from OpenGL import EGL
from OpenGL.EGL import *  # noqa: F403

from supple.egl import _devices, _library

EGL_PLATFORM_DEVICE_EXT = 0x313F

eglGetPlatformDisplayEXT = ctypes.CFUNCTYPE(
    EGL.EGLDisplay, EGL.EGLenum, ctypes.c_void_p, ctypes.POINTER(EGL.EGLint)
)(_library().eglGetProcAddress(b"eglGetPlatformDisplayEXT"))


def eglQueryDevicesEXT(max_devices: int = 10) -> list[Any]:  # type: ignore[no-redef]
    return _devices()[:max_devices]
