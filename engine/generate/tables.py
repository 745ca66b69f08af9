"""Generates the field tables, the typed views that kernels use, and the spec's ownership lists."""

from __future__ import annotations

import json

from headers import Member, structs

RECORDS = structs("model", "data")
STEP_COUNTS = {m.name for m in RECORDS["mjData"]} - {m.name for m in RECORDS["mjModel"]}
SPATIAL = {
    "Motion": {"cdof", "cdof_dot", "cvel", "cacc"},
    "Force": {"cfrc_int", "cfrc_ext"},
    "Inertia": {"cinert", "crb"},
}


def _fixed_width(member: Member) -> str:
    return "*".join(factor for factor in member.columns if not factor.startswith("n")) or "1"


def _row(record: str, member: Member) -> str:
    parts = [
        f'.name = "{member.name}"',
        f".doc = {json.dumps(member.doc)}",
        f".type = kFieldType<{member.type}>",
        f".offset = offsetof({record}, {member.name})",
        f".element_size = {1 if member.type == 'void' else f'sizeof({member.type})'}",
    ]
    if member.rows:
        per_step = member.rows in STEP_COUNTS
        # Arrays listed after the contacts move at every step, whatever sets their size.
        members = RECORDS[record]
        moves = any(m.name == "contact" for m in members[: members.index(member) + 1])
        parts += [
            f".storage = Storage::{'kArena' if moves else 'kBuffer'}",
            f".width = {_fixed_width(member)}",
            f".{'step_rows = &mjData' if per_step else 'model_rows = &mjModel'}::{member.rows}",
        ]
        parts += [f".model_columns = &mjModel::{f}" for f in member.columns if f.startswith("n")]
        parts += [".fill = std::byte{0xFF}"] * member.doc.endswith("else -1")
    elif member.length:
        parts += [".storage = Storage::kInPlace", f".width = {member.length}"]
    return "      {" + ", ".join(parts) + "},\n"


def field_tables() -> str:
    text = '#include "engine/data/field.h"\n\nnamespace supple {\n'
    for record, members in RECORDS.items():
        rows = "".join(_row(record, member) for member in members)
        text += (
            f"template <>\nstd::span<const Field> fieldsOf<{record}>() {{\n"
            f"  static constexpr Field kFields[] = {{\n{rows}  }};\n  return kFields;\n}}\n"
        )
    return text + "}\n"


def _view_type(member: Member, scalar: str) -> str:
    element = scalar if member.type == "mjtNum" else member.type
    width = "*".join(member.columns)
    if width in ("", "1") or any(factor.startswith("n") for factor in member.columns):
        return element
    if member.type == "mjtNum":
        for spatial, names in SPATIAL.items():
            if member.name in names:
                return f"{spatial}<{scalar}>"
        if width == "3" and not member.name.endswith("friction"):
            return f"Vec3<{scalar}>"
        if width == "4" and member.name.endswith("quat"):
            return f"Quat<{scalar}>"
        if width == "9":
            return f"Mat3<{scalar}>"
    return f"std::array<{element}, {width}>"


def _declaration(m: Member, scalar: str) -> str:
    return f"  {_view_type(m, scalar)}{'*' * m.pointer} {m.name}{m.length and f'[{m.length}]'};\n"


def _view(record: str, scalar: str) -> str:
    return "".join(_declaration(member, scalar) for member in RECORDS[record])


def views() -> str:
    offsets = "".join(f"    offsetof(Data<T>, {m.name}),\n" for m in RECORDS["mjData"])
    return (
        "#pragma once\n#include <supple/data.h>\n#include <array>\n"
        '#include "engine/math/spatial/spatial.h"\n'
        f"namespace supple {{\nstruct Model {{\n{_view('mjModel', 'double')}}};\n"
        f"template <class T>\nstruct Data {{\n{_view('mjData', 'T')}}};\n"
        f"template <class T>\nconstexpr size_t kDataOffsets[] = {{\n{offsets}}};\n}}\n"
    )


def parameters() -> str:
    """Parameters<T> has every mjtNum of mjModel by its name, and forEachParameter visits them."""
    members, visits = "", ""
    for inner, record in {"opt": "mjOption", "stat": "mjStatistic", "": "mjModel"}.items():
        reals = [m for m in RECORDS[record] if m.type == "mjtNum"]
        own = "".join(_declaration(m, "T") for m in reals)
        members += f"  struct {{\n{own}  }} {inner};\n" if inner else own
        names = (f"{inner}.{m.name}".lstrip(".") for m in reals)
        visits += "".join(f'  visit("{name}", p.{name});\n' for name in names)
    return (
        '#pragma once\n#include "generated/views.h"\nnamespace supple {\n'
        f"template <class T>\nstruct Parameters {{\n{members}}};\n"
        "template <class T, class Visit>\n"
        f"void forEachParameter(Parameters<T>& p, Visit visit) {{\n{visits}}}\n}}\n"
    )


def owned_members() -> str:
    """For each spec struct, the pointers to the strings and vectors that it owns."""
    specs = structs("spec")

    def owned(record: str, path: str) -> list[str]:
        found = []
        for member in specs.get(record, []):
            if member.pointer and member.type != "mjsElement":
                found.append(path + member.name)
            elif not member.pointer:
                found += owned(member.type, f"{path}{member.name}.")
        return found

    text = "#pragma once\n#include <supple/spec.h>\nnamespace supple {\n"
    for record in specs:
        if visits := " ".join(f"visit({pointer});" for pointer in owned(record, "s.")):
            text += f"void forEachOwnedMember({record}& s, auto visit) {{ {visits} }}\n"
    return text + "}\n"
