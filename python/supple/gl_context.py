"""Chooses how to get an OpenGL context, by the environment variable MUJOCO_GL."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable

from supple._context import Context
from supple._supple import FatalError

#: In the order in which they are tried. EGL comes first, as it needs no display.
_BACKENDS = ("egl", "glfw", "osmesa")
_ANY = ("", "enable", "enabled", "on", "true", "1")
_NONE = ("disable", "disabled", "off", "false", "0")


def _choice() -> str:
    return os.environ.get("MUJOCO_GL", "").strip().lower()


def names_a_backend() -> bool:
    """Whether MUJOCO_GL asks for one kind of OpenGL, so that nothing else will do."""
    return _choice() not in (*_ANY, *_NONE)


def _candidates() -> tuple[str, ...]:
    choice = _choice()
    if choice in _ANY:
        # A thread cannot switch between EGL and the GLFW windows that a script opens itself.
        has_windows = "glfw" in sys.modules and os.environ.get("DISPLAY")
        return ("glfw", "egl", "osmesa") if has_windows else _BACKENDS
    if choice in _NONE:
        raise FatalError(f"OpenGL is switched off by MUJOCO_GL={choice}")
    if choice not in (*_BACKENDS, "glx"):
        raise ValueError(f"MUJOCO_GL is '{choice}'; it must be one of {', '.join(_BACKENDS)}")
    return ("glfw" if choice == "glx" else choice,)


class GLContext(Context):
    """An OpenGL context for offscreen rendering, from the first back end that works."""

    def __init__(self, max_width: int, max_height: int) -> None:
        reasons = []
        for name in _candidates():
            try:
                backend = importlib.import_module(f"supple.{name}")
                self._context: Context = backend.GLContext(max_width, max_height)
                return
            except (OSError, RuntimeError) as error:
                reasons.append(f"{name}: {error}")
        raise FatalError(
            f"cannot make an OpenGL context ({'; '.join(reasons)}). "
            "On a server with no display, install EGL: apt install libegl1 libgl1-mesa-dri"
        )

    def make_current(self) -> None:
        self._context.make_current()

    def free(self) -> None:
        if "_context" in vars(self):
            self._context.free()

    def _note_current(self) -> Callable[[], object]:
        return self._context._note_current()
