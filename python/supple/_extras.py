"""Folders of the package, and names that programs written for MuJoCo expect."""

from __future__ import annotations

import importlib
from pathlib import Path
from types import ModuleType

import numpy as np

from supple import _supple

__all__ = [
    "HEADERS_DIR", "MJTNUM_BYTES", "MJTNUM_DTYPE", "MODELS_DIR", "MjVisualHeadlight",
    "MjVisualRgba", "UnexpectedError",
]  # fmt: skip

#: The models that come with Supple, a folder each.
MODELS_DIR = str(Path(__file__).with_name("model"))
#: Where mujoco.h is. The headers that it includes are found from three folders up.
HEADERS_DIR = str(Path(__file__).with_name("include") / "supple/compat/mujoco")

MJTNUM_DTYPE = np.float64
MJTNUM_BYTES = np.dtype(MJTNUM_DTYPE).itemsize
MjVisualHeadlight = _supple.MjVisual.Headlight
MjVisualRgba = _supple.MjVisual.Rgba


class UnexpectedError(Exception):
    """Programs catch this beside FatalError, which is the one that Supple raises."""


def load_on_use(name: str) -> ModuleType:
    """The package's `__getattr__`. MuJoCo imports these itself, so programs use them unimported."""
    if name not in ("egl", "glfw", "osmesa", "rendering"):
        raise AttributeError(f"module 'supple' has no attribute {name!r}")
    return importlib.import_module(f"supple.{name}")
