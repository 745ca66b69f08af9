"""Makes `import mujoco` give Supple."""

from __future__ import annotations

import importlib
import importlib.abc
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

# Programs name these in annotations. All that they hold is in the package itself.
PRIVATE_PARTS = ("_structs", "_enums", "_functions", "_specs", "_constants", "_render")


class _Aliases(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Gives supple.x for mujoco.x, as the same module and not a second copy."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        package, _dot, part = name.partition(".")
        if package != "mujoco":
            return None
        if not importlib.util.find_spec(f"supple.{part}"):
            raise ModuleNotFoundError(f"Supple has no module in place of {name}", name=name)
        return ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        own = "supple" + module.__name__.removeprefix("mujoco")
        sys.modules[module.__name__] = importlib.import_module(own)


def _pass_on_to_descendants() -> None:
    """Puts a folder whose `mujoco` is Supple first on the path of each Python that starts."""
    folder = str(Path(__file__).absolute().with_name("_in_place"))
    os.environ["SUPPLE_IN_PLACE"] = folder  # for supple.pth
    others = os.environ.get("PYTHONPATH")
    if not others:
        os.environ["PYTHONPATH"] = folder
    elif others.split(os.pathsep)[0] != folder:
        os.environ["PYTHONPATH"] = folder + os.pathsep + others
    # multiprocessing and joblib give their workers this process's path. Its first entry is the
    # script's folder, which programs count on.
    if folder not in sys.path:
        sys.path.insert(1, folder)


def replace_mujoco() -> None:
    """Makes a later `import mujoco` give Supple, in this process and in all that it starts."""
    supple = sys.modules["supple"]
    if sys.modules.get("mujoco") is supple:
        return
    if "mujoco" in sys.modules:
        raise ImportError("MuJoCo is imported already: call replace_mujoco() before that")
    sys.modules["mujoco"] = supple
    for part in PRIVATE_PARTS:
        sys.modules[f"mujoco.{part}"] = supple
        setattr(supple, part, supple)
    sys.meta_path.insert(0, _Aliases())
    _pass_on_to_descendants()
