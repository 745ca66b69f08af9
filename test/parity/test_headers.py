"""Our headers declare all that MuJoCo's do, with the same values, types and shapes."""

import re
import subprocess
from pathlib import Path

import mujoco
import pytest
import supple
from mujoco.introspect import enums, structs

THEIRS = Path(mujoco.__file__).parent / "include/mujoco"
# docs/c.md gives the reasons.
LEFT_OUT = re.compile(
    r"mjui|mjUI|mjrf|mjtButton|mjtEvent|mjtItem|mjtSection|mjr(Pixel|Vertex|Index|Mesh)|mjPreContact"
    r"|mjp_\w+(De|En)coder|mjsAuthored|authored|hasImplicitPluginElem|mj__"
    r"|mjrContext\.(shadow[FT]|mat_|base|range|nskin|skin)"
)


@pytest.fixture
def compiles(root):
    def check(lines, at_least):
        assert len(lines) >= at_least
        headers = root / "engine/include"
        includes = "mujoco/mujoco.h", "mujoco/mjbatch.h", "type_traits"
        source = "\n".join([*(f"#include <{name}>" for name in includes), *lines])
        flags = ["-xc++", "-std=c++17", "-fsyntax-only", f"-I{headers}", f"-I{headers}/compat"]
        result = subprocess.run(["c++", *flags, "-"], input=source, text=True, capture_output=True)
        assert re.findall("error: .*", result.stderr) == [] and result.returncode == 0

    return check


def text_of(*headers):
    return re.sub("//.*", "", "".join((THEIRS / name).read_text() for name in headers))


def members():
    for name, record in structs.STRUCTS.items():
        for field in record.fields:
            if not LEFT_OUT.match(name) and not LEFT_OUT.search(f"{name}.{field.name}"):
                yield name, field


def test_values(compiles):
    values = {
        name: value
        for kind, enum in enums.ENUMS.items()
        if not LEFT_OUT.match(kind)
        for name, value in enum.values.items()
    }
    headers = "mujoco.h", "mjtype.h", "mjmodel.h", "mjvisualize.h", "mjrender.h"
    values |= dict(re.findall(r"#define (mj[A-Z_]+) +([\d.Ee+-]+)\s", text_of(*headers)))
    compiles(
        [f'static_assert({name} == {value}, "{name}");' for name, value in values.items()], 450
    )


def test_our_own_values_lie_far_above():
    for kind, enum in enums.ENUMS.items():
        for name, value in getattr(getattr(supple, kind, None), "__members__", {}).items():
            assert name in enum.values or int(value) > 8 * max(enum.values.values()), name


def test_functions(compiles):
    declared = re.findall(r"MJAPI ([\w *]+?)(\w+)(\([^;()]*\));", text_of("mujoco.h", "mjbatch.h"))
    compiles(
        [
            f'static_assert(std::is_same_v<decltype({name}), {result}{parameters}>, "{name}");'
            for result, name, parameters in declared
            if not LEFT_OUT.match(name)
        ],
        500,
    )


def test_members(compiles):
    def assertions(owner, field):
        path = f"{owner}::{field.name}" if "::" not in owner else f"{owner}.{field.name}"
        if hasattr(field.type, "fields"):
            return [line for inner in field.type.fields for line in assertions(path, inner)]
        return [f'static_assert(std::is_same_v<decltype({path}), {field.type}>, "{path}");']

    compiles([line for owner, field in members() for line in assertions(owner, field)], 1400)


def test_shapes(root):
    def size(factors):
        return sorted(str(getattr(supple, f, f)) for f in "*".join(factors).split("*") if f != "1")

    text = "".join((root / f"engine/include/supple/{n}.h").read_text() for n in ("model", "data"))
    found = re.findall(r"\* (\w+); +//(?:.|\n +//)*?\((n\w*) x[\s/]+(\S+)\)\n", text)
    ours = {name: size(shape) for name, *shape in found}
    theirs = {
        field.name: size(map(str, field.array_extent))
        for owner, field in members()
        if owner in ("mjModel", "mjData") and field.array_extent
    }
    assert len(theirs) > 650
    assert {name: ours.get(name) for name in theirs} == theirs
