"""OpenGL in a hidden window, through GLFW. It needs a display."""

from __future__ import annotations

import ctypes
import functools
import importlib
import importlib.util
from collections.abc import Callable
from ctypes import byref, c_char_p, c_void_p
from types import ModuleType

from supple._context import Context

_VISIBLE = 0x20004


def __getattr__(name: str) -> ModuleType:
    """Scripts get the glfw package as `from supple.glfw import glfw`."""
    if name != "glfw":
        raise AttributeError(name)
    return importlib.import_module("glfw")


@functools.cache
def _library() -> ctypes.CDLL:
    # The viewer's module leads to the GLFW that it links, which a wheel has under another name.
    window = importlib.util.find_spec("supple._window")
    glfw = ctypes.CDLL(window.origin if window else "libglfw.so.3")
    glfw.glfwCreateWindow.restype = glfw.glfwGetCurrentContext.restype = c_void_p
    return glfw


class GLContext(Context):
    """The context of a hidden window."""

    _window = c_void_p()

    def __init__(self, max_width: int, max_height: int) -> None:
        self._glfw = glfw = _library()
        if glfw.glfwInit():
            glfw.glfwDefaultWindowHints()
            glfw.glfwWindowHint(_VISIBLE, 0)
            self._window = c_void_p(glfw.glfwCreateWindow(max_width, max_height, b"", None, None))
        if not self._window:
            reason = c_char_p()
            glfw.glfwGetError(byref(reason))
            raise RuntimeError((reason.value or b"GLFW gave no window").decode(errors="replace"))

    def make_current(self) -> None:
        if not self._window:
            raise RuntimeError("the GLFW context is freed")
        self._glfw.glfwMakeContextCurrent(self._window)

    def free(self) -> None:
        if self._window:
            self._glfw.glfwDestroyWindow(self._window)
            self._window.value = None

    def _note_current(self) -> Callable[[], object]:
        window = c_void_p(self._glfw.glfwGetCurrentContext())
        return functools.partial(self._glfw.glfwMakeContextCurrent, window)
