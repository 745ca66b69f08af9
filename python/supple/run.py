"""Runs a program with Supple in place of MuJoCo: python -m supple.run (SCRIPT | -m MODULE) ..."""

from __future__ import annotations

import os
import runpy
import sys

from supple import replace_mujoco


def main(arguments: list[str]) -> None:
    as_module = arguments[:1] == ["-m"]
    if len(arguments) <= as_module or arguments[0] in ("-h", "--help"):
        sys.exit(__doc__)
    replace_mujoco()
    sys.argv = arguments[as_module:]
    if as_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    elif not os.path.exists(sys.argv[0]):
        sys.exit(f"there is no script '{sys.argv[0]}'")
    else:
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1:])
