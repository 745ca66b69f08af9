"""Generates <mujoco/mjxmacro.h>: the fields of the model and the data, as lists of macro calls."""

from __future__ import annotations

from collections.abc import Iterable

from headers import Member
from tables import RECORDS, STEP_COUNTS

INTRODUCTION = """\
// Lists of the fields of mjModel and mjData. Define X, and XVEC for the lists that have it, then
// name a list. It has macros alone, so it may be included inside a function.
//
//   arrays of the model and the data   X(type, name, rows, columns)
//   options and visual settings        X(type, name, 1) and XVEC(type, name, length)
//   statistics                         X(name, 1) and XVEC(name, length)
//   sizes of the model                 X(name)
//   scalars of the data                X(type, name)
//
// Redefine MJ_M and MJ_D to reach a size through your model or data. XNV, by default X, stands for
// the arrays of the data that are too large to copy for drawing.
#ifndef SUPPLE_MJXMACRO_H_
#define SUPPLE_MJXMACRO_H_

#define MJ_M(n) n
#define MJ_D(n) n
#define XNV X
"""
# The shorter lists, each of the arrays whose names start so.
MODEL_GROUPS = {
    "BODY": ("body_",),
    "JOINT": ("jnt_",),
    "DOF": ("dof_",),
    "TREE": ("tree_",),
    "GEOM": ("geom_",),
    "SITE": ("site_",),
    "CAMERA": ("cam_",),
    "LIGHT": ("light_",),
    "FLEX": ("flex", "efmC_"),
    "MESH": ("mesh_",),
    "SKIN": ("skin_",),
    "HFIELD": ("hfield_",),
    "TEXTURE": ("tex_",),
    "MATERIAL": ("mat_",),
    "PAIR": ("pair_",),
    "EXCLUDE": ("exclude_",),
    "EQUALITY": ("eq_",),
    "TENDON": ("tendon_", "ten_"),
    "ACTUATOR": ("actuator_",),
    "SENSOR": ("sensor_",),
}
SOLVER_MATRICES = ("efc_J", "efc_Y", "efc_AR")


def _macro(name: str, rows: Iterable[str]) -> str:
    return "\n" + " \\\n  ".join([f"#define {name}", *rows]) + "\n"


def _array(member: Member, rows: str) -> str:
    call = "XNV" if member.name.startswith(SOLVER_MATRICES) else "X"
    columns = "*".join(f"MJ_M({f})" if f.startswith("n") else f for f in member.columns)
    return f"{call}({member.type}, {member.name}, {rows}, {columns})"


def _settings(record: str, typed: bool = True) -> list[str]:
    return [
        f"{'XVEC' if m.length else 'X'}({f'{m.type}, ' * typed}{m.name}, {m.length or 1})"
        for m in RECORDS[record]
    ]


def _model() -> str:
    members = RECORDS["mjModel"]
    arrays = [m for m in members if m.rows]
    widths = sorted({f for m in arrays for f in m.columns if f.startswith("n")})
    text = _macro("MJOPTION_FIELDS", _settings("mjOption"))
    text += _macro("MJSTATISTIC_FIELDS", _settings("mjStatistic", typed=False))
    for record in RECORDS:
        if part := record.partition("mjVisual::")[2].rstrip(")"):
            text += _macro(f"MJVISUAL_{part.upper()}_FIELDS", _settings(record))
    sizes = [m for m in members if m.type == "mjtSize" and not m.pointer]
    text += _macro("MJMODEL_SIZES", (f"X({m.name})" for m in sizes))
    text += _macro("MJMODEL_POINTERS_PREAMBLE(m)", (f"int {n} = (m)->{n};" for n in widths))
    text += _macro("MJMODEL_POINTERS", (_array(m, m.rows) for m in arrays))
    for group, prefixes in MODEL_GROUPS.items():
        chosen = (_array(m, m.rows) for m in arrays if m.name.startswith(prefixes))
        text += _macro(f"MJMODEL_POINTERS_{group}", chosen)
    return text


def _arena_group(name: str) -> str:
    if name == "contact":
        return "CONTACT"
    if name.startswith(("efc_Y", "efc_AR")):
        return "DUAL"
    if name.startswith("efm_"):
        return "EFM"
    return "SOLVER" if name.startswith(("efc_", "tendon_")) and "island" not in name else "ISLAND"


def _data() -> str:
    members = RECORDS["mjData"]
    arrays = [m for m in members if m.rows]
    first_moving = [m.name for m in arrays].index("contact")
    text = _macro("MJDATA_POINTERS", (_array(m, m.rows) for m in arrays[:first_moving]))

    groups: dict[str, list[str]] = {}
    for m in arrays[first_moving:]:
        rows = f"{'MJ_D' if m.rows in STEP_COUNTS else 'MJ_M'}({m.rows})"
        groups.setdefault(f"MJDATA_ARENA_POINTERS_{_arena_group(m.name)}", []).append(
            _array(m, rows)
        )
    text += "".join(_macro(name, calls) for name, calls in groups.items())
    text += _macro("MJDATA_ARENA_POINTERS", groups)

    scalars = [m for m in members if not m.pointer and not m.length and m.name != "signature"]
    text += _macro("MJDATA_SCALAR", (f"X({m.type}, {m.name})" for m in scalars))
    shapes = [(m, [*m.length.split(" * "), "1"]) for m in members if m.length]
    vectors = (f"X({m.type}, {m.name}, {shape[0]}, {shape[1]})" for m, shape in shapes)
    return text + _macro("MJDATA_VECTOR", vectors)


def header() -> str:
    return f"{INTRODUCTION}{_model()}{_data()}\n#endif  // SUPPLE_MJXMACRO_H_\n"
