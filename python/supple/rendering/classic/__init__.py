"""`supple.renderer` and `supple.gl_context`, in the place where MuJoCo has them."""

import sys

from supple import gl_context as gl_context
from supple import renderer as renderer

sys.modules[f"{__name__}.gl_context"] = gl_context
sys.modules[f"{__name__}.renderer"] = renderer
