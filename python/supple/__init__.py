"""Supple: a fast physics simulator for MJCF models. `import supple as mujoco` works."""

from supple._supple import *  # noqa: F403
from supple._supple import mj_versionString
from supple.gl_context import GLContext as GLContext
from supple.renderer import Renderer as Renderer

#: The level of MuJoCo's API that is offered. Supple's own version is SUPPLE_VERSION.
__version__: str = mj_versionString()
