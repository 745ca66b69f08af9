"""OpenGL on the CPU, with no display, through OSMesa."""

from __future__ import annotations

import ctypes
import ctypes.util
import functools
from collections.abc import Callable
from ctypes import byref, c_int, c_void_p

from supple._context import Context

_RGBA, _UNSIGNED_BYTE = 0x1908, 0x1401
_DEPTH_BITS, _STENCIL_BITS = 24, 8


@functools.cache
def _library() -> ctypes.CDLL:
    osmesa = ctypes.CDLL(ctypes.util.find_library("OSMesa") or "libOSMesa.so.8")
    osmesa.OSMesaCreateContextExt.restype = osmesa.OSMesaGetCurrentContext.restype = c_void_p
    return osmesa


class GLContext(Context):
    """A context whose window is a buffer in memory."""

    _context = c_void_p()

    def __init__(self, max_width: int, max_height: int) -> None:
        self._osmesa = _library()
        self._size = max_width, max_height
        self._pixels = ctypes.create_string_buffer(4 * max_width * max_height)
        create = self._osmesa.OSMesaCreateContextExt
        self._context = c_void_p(create(_RGBA, _DEPTH_BITS, _STENCIL_BITS, 0, None))
        if not self._context:
            raise RuntimeError("OSMesa has no OpenGL context to give")

    def make_current(self) -> None:
        activate = self._osmesa.OSMesaMakeCurrent
        if not (
            self._context and activate(self._context, self._pixels, _UNSIGNED_BYTE, *self._size)
        ):
            raise RuntimeError("the OSMesa context is freed, or too large")

    def free(self) -> None:
        if not self._context:
            return
        if self._osmesa.OSMesaGetCurrentContext() == self._context.value:
            self._osmesa.OSMesaMakeCurrent(None, None, _UNSIGNED_BYTE, 0, 0)
        self._osmesa.OSMesaDestroyContext(self._context)
        self._context.value = None

    def _note_current(self) -> Callable[[], object]:
        context = c_void_p(self._osmesa.OSMesaGetCurrentContext())
        width, height, kind, pixels = c_int(), c_int(), c_int(), c_void_p()
        if context:
            self._osmesa.OSMesaGetColorBuffer(context, *map(byref, (width, height, kind, pixels)))
        activate = self._osmesa.OSMesaMakeCurrent
        return functools.partial(activate, context, pixels, _UNSIGNED_BYTE, width, height)
