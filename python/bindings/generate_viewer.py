"""Writes the bindings of the scene and rendering headers to the file named."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

from generate_bindings import binding
from headers import NOTICE, enums, functions, read, structs

HEADERS = ("scene_types", "scene", "render")
# Python has constructors and hand-written forms for what these do.
LEFT_OUT = re.compile(r"(default|make|free)(Scene|Context)|_copy|_render$|_findRect")
NUMBERS = {"int", "unsigned", "float", "mjtNum", "mjtByte", "char"}


def member_tables() -> str:
    text = ""
    for record, members in structs(*HEADERS).items():
        rows = "".join(
            f'    describe<decltype({record}::{m.name})>("{m.name}", offsetof({record}, {m.name}), '
            f"{json.dumps(m.doc)}),\n"
            for m in members
            if m.type in NUMBERS and not m.pointer
        )
        text += (
            f"template <>\nstd::span<const Member> membersOf<{record}>() {{\n"
            f"  static constexpr Member kMembers[] = {{\n{rows}  }};\n  return kMembers;\n}}\n"
        )
    return text


def source() -> str:
    text = '#include "python/bindings/arguments.h"\n#include "python/bindings/viewer.h"\n'
    text += f"namespace supple::python {{\n{member_tables()}"
    text += "void bindViewerHeaders(nb::module_& module) {\n"
    for name in re.findall(r"^#define (mj\w+) ", "".join(map(read, HEADERS)), re.M):
        text += f'  module.attr("{name}") = {name};\n'
    for name, members in enums(*HEADERS).items():
        values = "".join(f'.value("{member}", {member})' for member in members)
        text += f'  nb::enum_<{name}>(module, "{name}", nb::is_arithmetic()){values};\n'
    for function in functions(*HEADERS):
        if not LEFT_OUT.search(function.name):
            text += binding(function)
    return text + "}\n}\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(NOTICE + source())
