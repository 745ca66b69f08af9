"""Says what the figures were measured on."""

from __future__ import annotations

import platform
import re
from pathlib import Path

import mujoco

info = Path("/proc/cpuinfo").read_text()
found = re.search(r"cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)", info)
processor = f"{found[3]} (family {found[1]}, model {found[2]})" if found else platform.machine()
vectors = " with AVX-512" if "avx512vl" in info else " with AVX2" if "avx2" in info else ""
print(f"The machine is an {processor}{vectors}, and the peer is MuJoCo {mujoco.__version__}.")
