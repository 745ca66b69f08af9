"""The base class of a vectorized task, and the tasks that come with Supple.

`supple.vector` makes environments of them. Both need the extra: pip install "supple[gymnasium]".
"""

try:
    import gymnasium as _gymnasium  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'Supple\'s tasks need Gymnasium: pip install "supple[gymnasium]"', name=error.name
    ) from error

from supple.tasks.arm import ArmPick
from supple.tasks.humanoids import Humanoid, HumanoidStandup
from supple.tasks.locomotion import Ant, HalfCheetah, Hopper, Swimmer, Walker2d
from supple.tasks.pendulums import InvertedDoublePendulum, InvertedPendulum
from supple.tasks.quadruped import QuadrupedWalk
from supple.tasks.reaching import Pusher, Reacher
from supple.tasks.task import Generators, Task

__all__ = [
    "Ant",
    "ArmPick",
    "Generators",
    "HalfCheetah",
    "Hopper",
    "Humanoid",
    "HumanoidStandup",
    "InvertedDoublePendulum",
    "InvertedPendulum",
    "Pusher",
    "QuadrupedWalk",
    "Reacher",
    "Swimmer",
    "Task",
    "Walker2d",
]
