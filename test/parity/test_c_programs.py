"""C programs compile against either library without a change, and report the same."""

import subprocess
from pathlib import Path

import mujoco
import pytest

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.c"))


def report(source, folder, includes, library, *arguments):
    folder.mkdir()
    flags = ["-std=c11", "-Wall", "-Wpedantic", "-Werror", *(f"-I{path}" for path in includes)]
    links = [library, f"-Wl,-rpath,{library.parent}", "-l:libEGL.so.1", "-lm"]
    subprocess.run(["cc", *flags, source, *links, "-o", folder / "program"], check=True)
    text = subprocess.check_output([folder / "program", *arguments], cwd=folder, text=True)
    return text.splitlines()


def agree(*lines):
    try:
        ours, theirs = ([*map(float, line.partition("\t")[2].split())] for line in lines)
    except ValueError:
        return lines[0] == lines[1]
    return ours == pytest.approx(theirs, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_the_same_report(source, root, build, tmp_path):
    wheel, headers = Path(mujoco.__file__).parent, root / "engine/include"
    library = next(wheel.glob("libmujoco.so*"))
    theirs = report(source, tmp_path / "theirs", [wheel / "include"], library, wheel / "plugin")
    ours = report(
        source, tmp_path / "ours", [headers, headers / "compat"], build / "lib/libsupple.so"
    )
    assert len(ours) == len(theirs) > 40
    assert [(a, b) for a, b in zip(ours, theirs, strict=True) if not agree(a, b)] == []


@pytest.mark.parametrize("language", ["-xc -std=c11", "-xc++ -std=c++17"])
def test_each_header_compiles_alone(language, root):
    headers = root / "engine/include"
    flags = [*language.split(), "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    chosen = headers.glob("supple/*.h" if language.endswith("c11") else "supple/supple.h")
    subprocess.run(["cc", *flags, f"-I{headers}", *chosen], check=True)
