"""The mjui_ functions, which only C has."""

import subprocess
from pathlib import Path


def test_panels(root, build, tmp_path):
    includes = [f"-I{root / folder}" for folder in (".", "engine/include", "engine/include/compat")]
    links = [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lsupple", "-l:libEGL.so.1", "-lm"]
    source, program = Path(__file__).with_name("panels.c"), tmp_path / "panels"
    subprocess.run(["cc", "-Wall", "-Werror", *includes, source, *links, "-o", program], check=True)
    subprocess.run([program], check=True)
