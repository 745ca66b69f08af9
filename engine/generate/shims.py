"""Generates the path of a call: C shim -> supple::api -> table of one instruction set -> kernel.

supple::api has C's signatures but throws. supple::kernel takes the typed views instead.
"""

from __future__ import annotations

from headers import Function, Parameter, functions

ALL = functions("lifecycle", "simulation", "derivatives", "utilities", "scene", "render", "shapes")
# These have a header of their own, so that a change to them does not rebuild the engine.
TOOLS = functions("storage", "editing", "support", "resources", "batch")
DISPATCHED = functions("simulation", "derivatives", "shapes")
SLOTS = [f.name for f in DISPATCHED] + ["newLanes", "newLaneGradients", "compileModel"]
SLOTS += ["drawScenery"]
VIEWS = {"mjModel": "Model", "mjData": "Data<double>"}


def _kernel_signature(function: Function) -> str:
    def declare(p: Parameter) -> str:
        kind = f"{'const ' * p.const}{VIEWS[p.type]}&" if p.type in VIEWS else p.full_type
        return f"{kind} {p.name}"

    return ", ".join(map(declare, function.parameters))


def _declarations(listed: list[Function], headers: str) -> str:
    includes = "".join(f"#include <supple/{header}.h>\n" for header in headers.split())
    body = "".join(f"{f.result} {f.name}({f.signature});\n" for f in listed)
    return f"#pragma once\n{includes}namespace supple::api {{\n{body}}}\n"


def api_header() -> str:
    headers = "callbacks derivatives lifecycle plugin render scene shapes simulation utilities"
    return _declarations(ALL, headers)


def tools_header() -> str:
    return _declarations(TOOLS, "supple")


def kernel_header() -> str:
    body = "".join(f"{f.result} {f.name}({_kernel_signature(f)});\n" for f in DISPATCHED)
    body += "Lanes* newLanes(const BatchPlan& plan, bool single);\n"
    body += "LaneGradients* newLaneGradients(const BatchPlan& plan, int control_spec,\n"
    body += "    std::span<const ModelField* const> fields);\n"
    body += "void compileModel(Model& m, Data<double>& d);\n"
    body += "void drawScenery(const camera::Scenery& scenery, const camera::Film& film);\n"
    slots = "".join(f"  decltype(&kernel::{name}) {name};\n" for name in SLOTS)
    return (
        '#pragma once\n#include <supple/shapes.h>\n#include <span>\n#include "engine/data/view.h"\n'
        "namespace supple {\nclass Lanes;\nclass LaneGradients;\n"
        "struct BatchPlan;\nstruct ModelField;\n}\n"
        "namespace supple::camera {\nstruct Scenery;\nstruct Film;\n}\n"
        f"namespace supple::kernel {{\n{body}struct Table {{\n{slots}}};\n}}\n"
    )


def kernel_table() -> str:
    entries = "".join(f"    supple::kernel::{name},\n" for name in SLOTS)
    return (
        '#include "generated/kernel.h"\n'
        f'extern "C" const supple::kernel::Table SUPPLE_KERNEL_TABLE = {{\n{entries}}};\n'
    )


def dispatchers() -> str:
    text = '#include "engine/api/dispatch.h"\n#include "generated/api.h"\nnamespace supple::api {\n'
    for f in DISPATCHED:
        passed = ", ".join(f"view({p.name})" if p.type in VIEWS else p.name for p in f.parameters)
        text += f"{f.result} {f.name}({f.signature}) {{ return kernels().{f.name}({passed}); }}\n"
    return text + "}\n"


def c_shims() -> str:
    text = '#include "engine/api/guard.h"\n#include "generated/api.h"\n'
    text += '#include "generated/tools.h"\n'
    for f in ALL + TOOLS:
        call = f"[&] {{ return supple::api::{f.name}({f.arguments}); }}"
        text += f"{f.result} {f.name}({f.signature}) {{ return supple::guard({call}); }}\n"
    return text
