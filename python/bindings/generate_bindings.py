"""Writes the bindings of the public functions, enums and constants to the file named."""

from __future__ import annotations

import json
import re
import sys
from keyword import iskeyword
from pathlib import Path

from headers import NOTICE, Function, Parameter, constants, enums, functions, structs

HEADERS = ("lifecycle", "simulation", "derivatives", "utilities", "support", "shapes")
HANDLES = {"mjModel": "ModelHandle&", "mjData": "DataHandle&"}
NUMBERS = {"mjtNum", "int", "mjtByte", "float", "double"}
# Python has classes, exceptions and hand-written forms for what these do.
LEFT_OUT = re.compile(
    r"VFS|XML|Spec$|_compile|_getError|_delete|_copy(Model|Data)|_makeData|_step$|LengthRange"
    r"|malloc$|mju_free|_strncpy|_clearHandlers"
    r"|History$|_readSensor|[sS]tack|_addM$|_local2Global|^mjc_"
)
# Python passes these their counts, as C does.
TAKES_COUNTS = re.compile(r"mju_.*[Bb]and|mj_multiRay|mju_raySkin")
# Results that C may ask for through a pointer. Python passes a placeholder, and does not get them.
UNWANTED = {"num2"}


def is_array(parameter: Parameter) -> bool:
    return parameter.pointer and parameter.type in NUMBERS


def inferred_counts(function: Function) -> dict[str, str]:
    """C++ for the counts that C takes as arguments, and Python reads from an array's size."""
    counts = {p.name for p in function.parameters if p.type == "int" and not p.pointer}
    found: dict[str, str] = {}
    if TAKES_COUNTS.match(function.name):
        return found
    for array in function.parameters:
        if " x " in array.size:
            for axis, count in enumerate(array.size.split(" x ")):
                if count in counts:
                    found.setdefault(count, f"{array.name}.extent({axis})")
            continue
        count, _, factor = array.size.partition(" * ")
        if count in counts and count not in found:
            found[count] = f"{array.name}.size()" + (
                f" / std::max<long>({factor}, 1)" * bool(factor)
            )
    return found


def size_check(array: Parameter) -> str:
    size = array.size.replace("mj_", "api::mj_")
    if size == "nonzeros":
        return f"{array.name}.expectSparseRows(rownnz, rowadr);"
    if " x " in size:
        return f"{array.name}.expectShape({size.replace(' x ', ', ')});"
    return f"{array.name}.expectSize({size});"


def binding(function: Function) -> str:
    counts = inferred_counts(function)
    declared, keywords, prepared, checked = [], [], [], []
    for p in function.parameters:
        if p.name in counts:
            continue
        keyword = f'nb::arg("{p.name}{"_" * iskeyword(p.name)}")'
        if p.name in UNWANTED:
            declared.append("nb::handle")
            prepared.append(f"{p.full_type} {p.name} = nullptr;")
            keyword += ".none()"
        elif is_array(p):
            declared.append(f"nb::handle {p.name}_given")
            optional = str(p.optional).lower()
            prepared.append(
                f'Array<{p.full_type[:-1]}> {p.name}({p.name}_given, "{p.name}", {optional});'
            )
            checked.append(size_check(p))
            if p.optional:
                keyword += ".none()" + " = nb::none()" * (p is function.parameters[-1])
        elif p.type in HANDLES:
            declared.append(f"{HANDLES[p.type]} {p.name}_given")
            prepared.append(f"auto* {p.name} = pointerTo({p.name}_given);")
        elif p.pointer and p.type != "char" and p.optional:
            declared.append(f"{p.full_type} {p.name}")
            keyword += ".none()"
        elif p.pointer and p.type != "char":
            declared.append(f"{p.type}& {p.name}_given")
            prepared.append(f"auto* {p.name} = &{p.name}_given;")
        else:
            declared.append(f"{p.full_type} {p.name}")
        keywords.append(keyword)
    if any(p.type == "mjModel" for p in function.parameters):
        given = [p.name for p in function.parameters if p.type == "mjData"]
        checked[:0] = [f"{name}_given.checkModel(*m);" for name in given]
    prepared += [f"const int {name} = static_cast<int>({value});" for name, value in counts.items()]
    body = " ".join([*prepared, *checked, f"return api::{function.name}({function.arguments});"])
    extras = ", ".join([*keywords, json.dumps(function.doc)])
    return f'  module.def("{function.name}", []({", ".join(declared)}) {{ {body} }}, {extras});\n'


def spec_members() -> str:
    rows = "".join(
        f'  {{"{record}", "{m.name}", "{m.type}", offsetof({record}, {m.name}), {m.length or 0}, '
        f"{str(m.pointer).lower()}}},\n"
        for record, members in structs("spec", "editing").items()
        for m in members
        if m.type != "mjsElement"
    )
    return (
        "nanobind::list supple::python::specMembers() {\n"
        "  struct Row { const char *record, *name, *type; long offset, length; bool pointer; };\n"
        f"  static constexpr Row kRows[] = {{\n{rows}}};\n  nb::list rows;\n"
        "  for (const auto& [a, b, c, d, e, f] : kRows)\n"
        "    rows.append(nb::make_tuple(a, b, c, d, e, f));\n"
        "  return rows;\n}\n"
    )


def source() -> str:
    text = '#include "python/bindings/arguments.h"\n#include "python/bindings/module.h"\n'
    text += '#include "generated/tools.h"\n' + spec_members()
    text += "void supple::python::bindHeaders(nb::module_& module) {\n"
    for name in constants():
        text += f'  module.attr("{name}") = {name};\n'
    for name, members in enums("enums", "spec", "editing", "shapes", "plugin", "log").items():
        values = "".join(f'.value("{member}", {member})' for member in members)
        text += f'  nb::enum_<{name}>(module, "{name}", nb::is_arithmetic()){values};\n'
    for function in functions(*HEADERS):
        if not LEFT_OUT.search(function.name):
            text += binding(function)
    return text + "}\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(NOTICE + source())
