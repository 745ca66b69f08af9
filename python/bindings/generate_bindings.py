"""Writes the bindings of the public functions, enums and constants to the file named."""

from __future__ import annotations

import json
import re
import sys
from keyword import iskeyword
from pathlib import Path

from headers import NOTICE, Function, Parameter, constants, enums, functions, structs

HEADERS = ("lifecycle", "simulation", "derivatives", "utilities", "support", "shapes")
WITH_ENUMS = ("enums", "spec", "editing", "shapes", "plugin", "log", "derivatives")
HANDLES = {"mjModel": "ModelHandle&", "mjData": "DataHandle&"}
DTYPES = {
    "mjtNum": "float64",
    "double": "float64",
    "float": "float32",
    "int": "int32",
    "unsigned": "int32",
    "mjtSize": "int64",
    "mjtByte": "uint8",
    "mjtBool": "bool_",
}
# Python has classes, exceptions and hand-written forms for what these do.
LEFT_OUT = re.compile(
    r"VFS|XML|Spec$|_compile|_getError|_delete|_copy(Model|Data)|_makeData|_step$|LengthRange"
    r"|malloc$|mju_free|_strncpy|_clearHandlers"
    r"|mj_setState|History$|_read(Ctrl|Sensor)|[sS]tack|_addM$|^mjc_"
)
# Python passes these their counts, as C does.
TAKES_COUNTS = re.compile(r"mju_.*[Bb]and|mj_multiRay|mju_raySkin")
# Results that C may ask for through a pointer. Python passes a placeholder, and does not get them.
UNWANTED = {"num2"}
# Checks of ids that C cannot make, since it is not given the model.
GUARDS = {
    "mj_local2Global": 'checkId(body, d_given.model->nbody, "body");',
    "mjv_cameraFrame": "if (cam->type == mjCAMERA_FIXED) "
    'checkId(cam->fixedcamid, d_given.model->ncam, "camera");',
}


def is_array(parameter: Parameter) -> bool:
    return parameter.pointer and parameter.type in DTYPES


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
                    absent = f"!{array.name} ? 0 : " * array.optional
                    found.setdefault(count, f"{absent}{array.name}.extent({axis})")
            continue
        count, _, factor = array.size.partition(" * ")
        if count in counts and count not in found:
            found[count] = f"{array.name}.size()" + (
                f" / std::max<int64_t>({factor}, 1)" * bool(factor)
            )
    return found


def size_check(array: Parameter) -> str:
    size = array.size.replace("mj_", "api::mj_")
    size = re.sub(r"(?<![\w>])(n[a-z]*|viewport\.\w+)\b(?<!nonzeros)", r'asCount(\1, "\1")', size)
    if size == "nonzeros":
        return f"{array.name}.expectSparseRows(rownnz, rowadr);"
    if " x " in size:
        return f"{array.name}.expectShape({size.replace(' x ', ', ')});"
    return f"{array.name}.{'expectRoom' if 'viewport' in size else 'expectSize'}({size});"


def python_type(kind: str) -> str:
    if kind == "char":
        return "str"
    if kind in DTYPES or kind == "size_t":
        scalar = DTYPES.get(kind, "int")
        return "float" if "float" in scalar else "bool" if "bool" in scalar else "int"
    return "None" if kind == "void" else "M" + kind[1:]


def annotation(p: Parameter) -> str:
    if p.name in UNWANTED:
        return "object"
    if is_array(p):
        kind = "ArrayLike" if p.const else f"NDArray[numpy.{DTYPES[p.type]}]"
        return f"numpy.typing.{kind}" + " | None" * p.optional
    kind = {"char": "str | bytes", "mjtBool": "int"}.get(p.type) or python_type(p.type)
    return kind + " | None" * p.optional


def is_long(function: Function) -> bool:
    """Whether other threads run meanwhile. They must, if a hook can be called on one."""
    writes_data = any(p.type == "mjData" and not p.const for p in function.parameters)
    return writes_data or function.name.startswith(("mj_ray", "mjr_"))


def binding(function: Function) -> str:
    counts = inferred_counts(function)
    given = [p for p in function.parameters if p.name not in counts]
    declared, keywords, prepared, checked, hints = [], [], [], [], []
    for place, p in enumerate(given):
        name = p.name + "_" * iskeyword(p.name)
        has_default = all(is_array(later) and later.optional for later in given[place:])
        takes_none = p.optional or p.name in UNWANTED
        keywords.append(
            f'nb::arg("{name}")' + ".none()" * takes_none + " = nb::none()" * has_default
        )
        hints.append(f"{name}: {annotation(p)}" + " = None" * has_default)
        if p.name in UNWANTED:
            declared.append("nb::handle")
            prepared.append(f"{p.full_type} {p.name} = nullptr;")
        elif is_array(p):
            declared.append(f"nb::handle {p.name}_given")
            optional = str(p.optional).lower()
            prepared.append(
                f'Array<{p.full_type[:-1]}> {p.name}({p.name}_given, "{p.name}", {optional});'
            )
            checked.append(size_check(p))
        elif p.type == "mjtBool":
            declared.append(f"nb::handle {p.name}_given")
            prepared.append(f"const bool {p.name} = isTrue({p.name}_given);")
        elif p.type == "char":
            declared.append(f"Characters {p.name}_given")
            prepared.append(f"const char* {p.name} = {p.name}_given.start;")
        elif p.type in HANDLES:
            declared.append(f"{HANDLES[p.type]} {p.name}_given")
            prepared.append(f"auto* {p.name} = pointerTo({p.name}_given);")
        elif p.pointer and not p.optional:
            declared.append(f"{p.type}& {p.name}_given")
            prepared.append(f"auto* {p.name} = &{p.name}_given;")
        else:
            declared.append(f"{p.full_type} {p.name}")
    if any(p.type == "mjModel" for p in given):
        checked[:0] = [f"{p.name}_given.checkModel(*m);" for p in given if p.type == "mjData"]
    checked += [GUARDS.get(function.name, "")]
    checked += ["const nb::gil_scoped_release others_may_run;"] * is_long(function)
    prepared += [f"const int {name} = static_cast<int>({value});" for name, value in counts.items()]
    body = " ".join([*prepared, *checked, f"return api::{function.name}({function.arguments});"])
    result = python_type(function.result.removeprefix("const ").rstrip("*"))
    result += " | None" * ("or null" in function.doc)
    signature = f'nb::sig("def {function.name}({", ".join(hints)}) -> {result}")'
    extras = ", ".join([*keywords, signature, json.dumps(function.doc)])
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
        "  struct Row { const char *record, *name, *type; int64_t offset, length;"
        " bool pointer; };\n"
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
    for name, members in enums(*WITH_ENUMS).items():
        values = "".join(f'.value("{member}", {member})' for member in members)
        text += f'  nb::enum_<{name}>(module, "{name}", nb::is_arithmetic()){values};\n'
    for function in functions(*HEADERS):
        if not LEFT_OUT.search(function.name):
            text += binding(function)
    return text + "}\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(NOTICE + source())
