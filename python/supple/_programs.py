"""The commands that pip installs. Each becomes the program of its name in the package."""

from __future__ import annotations

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("bin") / Path(sys.argv[0]).name
    if not program.exists():
        sys.exit(f"{program.name} needs GLFW and Dear ImGui when Supple is built")
    os.execv(program, sys.argv)
