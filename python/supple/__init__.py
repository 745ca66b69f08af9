"""Supple: a fast physics simulator for MJCF models. `import supple as mujoco` works."""

from supple._extras import *  # noqa: F403
from supple._extras import load_on_use as _load_on_use
from supple._replace import replace_mujoco as replace_mujoco
from supple._supple import *  # noqa: F403
from supple._supple import mj_versionString
from supple.elements import *  # noqa: F403
from supple.gl_context import GLContext as GLContext
from supple.renderer import Renderer as Renderer
from supple.spec import *  # noqa: F403

#: The level of MuJoCo's API that is offered. Supple's own version is SUPPLE_VERSION.
__version__: str = mj_versionString()

# Set this way so that a type checker does not take every name for a member.
globals()["__getattr__"] = _load_on_use
