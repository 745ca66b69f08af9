"""What `import mujoco` finds in the descendants of a process that has called replace_mujoco."""

import sys
from pathlib import Path

# The process may have another working folder or another path than the one that found Supple.
if (_packages := str(Path(__file__).parents[2])) not in sys.path:
    sys.path.append(_packages)

import supple

del sys.modules[__name__]
supple.replace_mujoco()
